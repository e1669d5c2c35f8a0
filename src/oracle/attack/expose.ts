import { distinct } from "../../weaknesses/grammar/text.ts";
import type { Harness } from "../harness/harness.ts";
import { Harnesses } from "../harness/harnesses.ts";
import type { Target } from "../plan.ts";
import { reaches } from "../search/progress.ts";
import { type Approach, type ProbeResult, sendProbe } from "./approach.ts";
import { halves, harmlessInSecond, mayShare } from "./share.ts";
import { type Variant, variantsFor } from "./variants.ts";
import { sendAhead } from "./send-ahead.ts";

export interface Exposure {
  approach: Approach;
  probe: Variant;
  probed: ProbeResult;
}

/** Every slot gets the likeliest probes. The rest follow only while nothing is exposed. */
export const FIRST_PROBES = 40;
/** What a slot gets after many others, and a sibling's. */
const FEW_PROBES = 10;
const MAX_PROBES = 1600;
/** How many slots get every probe while nothing is exposed. */
const MAX_IN_FULL = 4;
const MAX_RESTARTS = 12;
const WORTH_SECOND_BASE = 200;

/** Finds, for as many approaches as it can, one probe that has the effect on base by way of the line. */
export async function expose(
  approaches: Approach[],
  target: Target,
  harnesses: Harnesses,
  enough = Infinity,
): Promise<Exposure[]> {
  const { base, head } = harnesses;
  const exposures: Exposure[] = [];
  const restartsBefore = base.restarts;
  let spent = 0;
  const markers = approaches.flatMap(({ aim }) => target.probing.markers?.(aim) ?? []);
  // A file that an ordinary input is given cannot also be a marker.
  const supplied = new Set(approaches.flatMap(({ input }) => Object.keys(input.action.files ?? {})));
  const files = distinct(markers.flatMap((some) => some.files)).filter(({ path }) => !supplied.has(path));
  const linksIn = markers.flatMap((some) => some.linksIn);
  for (const harness of [base, head]) harness.prepare({ op: "plant", files, linksIn });
  for (const [from, to] of [
    [0, FIRST_PROBES],
    [FIRST_PROBES, Infinity],
  ]) {
    const turn = from === 0 ? approaches : worthAll(approaches, target);
    for (const [index, approach] of turn.entries()) {
      // Two entries can run the same code on other settings, so a repeat is tried as long as nothing is exposed.
      if (approach.isRepeat && exposures.length > 0) continue;
      // What was sent for another alert may have ended the login that this one needs. No ordinary input runs a handler of errors.
      const mayHaveLapsed = from === 0 && base.used && !target.probing.breakers;
      if (mayHaveLapsed && !reaches(await base.play(approach.input), target)) await base.restart();
      let pending = (await variantsFor(approach.aim, target.probing)).slice(
        from,
        (index < MAX_IN_FULL * 2 && enough > 1 && !approach.isRepeat) || from !== 0 ? to : FEW_PROBES,
      );
      // One rare probe has shown the weakness, and head gets them all anyway.
      if (from !== 0 && exposures.length > 0) break;
      while (pending.length > 0) {
        if (exposures.length >= enough || spent >= MAX_PROBES || base.restarts - restartsBefore > MAX_RESTARTS)
          return exposures;
        const some = pending.slice(0, MAX_PROBES - spent);
        const second = some.length >= WORTH_SECOND_BASE && mayShare(target) ? harnesses.secondOf("base") : undefined;
        const { exposure, rest, plays } = await untilEventfulInTwo(some, approach, target, base, second);
        spent += plays;
        pending = rest;
        if (!exposure) continue;
        exposures.push(exposure);
        // What the probe stored would show up as the effect of the next one.
        if (approach.input.readBack.length > 0) await base.restart();
      }
    }
    // A sibling is only asked whether it is open too.
    if (exposures.length > 0 || enough === 1) break;
  }
  return exposures;
}

/** The rarer probes go where the mark was seen to arrive, unless it could not be seen anywhere. */
function worthAll(approaches: Approach[], { probing }: Target): Approach[] {
  const different = approaches.filter(({ isRepeat }) => !isRepeat);
  const seen = different.filter((approach) => approach.seen);
  return probing.decoded ? different : (seen.length > 0 ? seen : different).slice(0, MAX_IN_FULL);
}

/** Has a second process for the later probes, which seldom expose base where the first ones did not. */
async function untilEventfulInTwo(
  probes: Variant[],
  approach: Approach,
  target: Target,
  base: Harness,
  second: Harness | undefined,
): ReturnType<typeof untilEventful> {
  if (!second) return untilEventful(probes, approach, target, base);
  const [own, shared] = halves(probes);
  const unneeded = new AbortController();
  const [first, harmless] = await Promise.all([
    untilEventful(own, approach, target, base).then((result) => (result.exposure && unneeded.abort(), result)),
    harmlessInSecond(shared, approach, undefined, target, second, unneeded.signal),
  ]);
  if (first.exposure || !harmless) await second.reset();
  if (first.exposure) return first;
  for (const trace of harmless?.flatMap(({ traces }) => traces) ?? []) base.adopt(trace);
  if (harmless) return { ...first, plays: first.plays + shared.length };
  const later = await untilEventful([...first.rest, ...shared], approach, target, base);
  return { ...later, plays: first.plays + later.plays };
}

/** Sends up to the first probe that exposes base or restarts it. After a crash, the rest lacks probes of that kind. */
async function untilEventful(
  probes: Variant[],
  approach: Approach,
  target: Target,
  base: Harness,
): Promise<{ exposure?: Exposure; rest: Variant[]; plays: number }> {
  let plays = 0;
  for await (const [probe, first] of sendAhead(probes, approach, target, base)) {
    const isLimited =
      !first.effect && !target.probing.slotless && first.traces.some(({ replies }) => replies[0]?.status === 429);
    if (isLimited) await base.restart();
    const probed = isLimited ? await sendProbe(probe, approach, target, base) : first;
    plays += probed.traces.length;
    if (probed.effect && !probed.effect.doubtful && probed.traces.some((trace) => reaches(trace, target)))
      return { exposure: { approach, probe, probed }, rest: [], plays };
    const isFatal = probed.traces.some(({ ending }) => ending === "died" || ending === "stalled");
    if (!isFatal && !isLimited) continue;
    const later = probes.slice(probes.indexOf(probe) + 1);
    return { rest: later.filter(({ kind }) => !isFatal || kind === "plain" || kind !== probe.kind), plays };
  }
  return { rest: [], plays };
}
