import { distinct } from "../../weaknesses/grammar/text.ts";
import type { Lab } from "../harness/lab.ts";
import { Labs } from "../harness/labs.ts";
import type { Target } from "../plan.ts";
import { reaches } from "../search/progress.ts";
import { type Approach, type Shot, shoot } from "./approach.ts";
import { type Variant, variantsFor } from "./variants.ts";
import { volley } from "./volley.ts";

export interface Exposure {
  approach: Approach;
  probe: Variant;
  shot: Shot;
}

/** Every slot gets the likeliest probes. The rest follow only while nothing is exposed. */
export const FIRST_PROBES = 40;
const MAX_PROBES = 2500;
const MAX_RESTARTS = 12;

/** Finds, for as many approaches as it can, one probe that has the effect on base by way of the line. */
export async function expose(
  approaches: Approach[],
  target: Target,
  { base, head }: Labs,
  enough = Infinity,
): Promise<Exposure[]> {
  const exposures: Exposure[] = [];
  const restartsBefore = base.restarts;
  let spent = 0;
  const markers = approaches.flatMap(({ aim }) => target.probing.markers?.(aim) ?? []);
  // A file that an ordinary input is given cannot also be a marker.
  const supplied = new Set(approaches.flatMap(({ seed }) => Object.keys(seed.action.files ?? {})));
  const files = distinct(markers.flatMap((some) => some.files)).filter(({ path }) => !supplied.has(path));
  const linksIn = markers.flatMap((some) => some.linksIn);
  for (const lab of [base, head]) lab.prepare({ op: "plant", files, linksIn });
  for (const [from, to] of [
    [0, FIRST_PROBES],
    [FIRST_PROBES, Infinity],
  ]) {
    for (const approach of approaches) {
      // What was sent for another alert may have ended the login that this one needs.
      if (from === 0 && base.used && !reaches(await base.play(approach.seed), target)) await base.restart();
      let pending = (await variantsFor(approach.aim, target.probing)).slice(from, to);
      while (pending.length > 0) {
        if (exposures.length >= enough || spent >= MAX_PROBES || base.restarts - restartsBefore > MAX_RESTARTS)
          return exposures;
        const { exposure, rest, plays } = await untilEventful(
          pending.slice(0, MAX_PROBES - spent),
          approach,
          target,
          base,
        );
        spent += plays;
        pending = rest;
        if (!exposure) continue;
        exposures.push(exposure);
        // What the probe stored would show up as the effect of the next one.
        if (approach.seed.readBack.length > 0) await base.restart();
      }
    }
    // A sibling is only asked whether it is open too.
    if (exposures.length > 0 || enough === 1) break;
  }
  return exposures;
}

/** Shoots up to the first probe that exposes base or restarts it. After a crash, the rest lacks probes of that kind. */
async function untilEventful(
  probes: Variant[],
  approach: Approach,
  target: Target,
  base: Lab,
): Promise<{ exposure?: Exposure; rest: Variant[]; plays: number }> {
  let plays = 0;
  for await (const [probe, first] of volley(probes, approach, target, base)) {
    const isLimited =
      !first.effect && !target.probing.slotless && first.outcomes.some(({ replies }) => replies[0]?.status === 429);
    if (isLimited) await base.restart();
    const shot = isLimited ? await shoot(probe, approach, target, base) : first;
    plays += shot.outcomes.length;
    if (shot.effect && !shot.effect.doubtful && shot.outcomes.some((outcome) => reaches(outcome, target)))
      return { exposure: { approach, probe, shot }, rest: [], plays };
    const isFatal = shot.outcomes.some(({ ending }) => ending === "died" || ending === "stalled");
    if (!isFatal && !isLimited) continue;
    const later = probes.slice(probes.indexOf(probe) + 1);
    return { rest: later.filter(({ kind }) => !isFatal || kind === "plain" || kind !== probe.kind), plays };
  }
  return { rest: [], plays };
}
