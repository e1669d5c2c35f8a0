import { distinct } from "../../weaknesses/grammar/text.ts";
import type { Labs } from "../lab/lab.ts";
import type { Target } from "../plan.ts";
import { reaches } from "../reach/explorer.ts";
import { type Approach, type Shot, shoot } from "./approach.ts";
import { type Variant, variantsFor } from "./variants.ts";

export interface Exposure {
  approach: Approach;
  probe: Variant;
  shot: Shot;
}

/** Every slot gets the likeliest probes. The rest follow only while nothing is exposed. */
const FIRST_PROBES = 40;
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
  const [files, linksIn] = [distinct(markers.flatMap((some) => some.files)), markers.flatMap((some) => some.linksIn)];
  for (const lab of [base, head]) lab.prepare({ op: "plant", files, linksIn });
  for (const [from, to] of [
    [0, FIRST_PROBES],
    [FIRST_PROBES, Infinity],
  ]) {
    for (const approach of approaches) {
      // What was sent for another alert may have ended the login that this one needs.
      if (from === 0 && base.used && !reaches(await base.play(approach.seed), target)) await base.restart();
      const fatal = new Set<string>();
      for (const probe of (await variantsFor(approach.aim, target.probing)).slice(from, to)) {
        if (exposures.length >= enough || spent >= MAX_PROBES || base.restarts - restartsBefore > MAX_RESTARTS)
          return exposures;
        if (fatal.has(probe.kind)) continue;
        let shot = await shoot(probe, approach, target, base);
        if (
          !shot.effect &&
          !target.probing.slotless &&
          shot.outcomes.some(({ replies }) => replies[0]?.status === 429)
        ) {
          await base.restart();
          shot = await shoot(probe, approach, target, base);
        }
        spent += shot.outcomes.length;
        if (shot.effect && !shot.effect.doubtful && shot.outcomes.some((outcome) => reaches(outcome, target))) {
          exposures.push({ approach, probe, shot });
          // What the probe stored would show up as the effect of the next one.
          if (approach.seed.readBack.length > 0) await base.restart();
          break;
        }
        if (probe.kind !== "plain" && shot.outcomes.some(({ ending }) => ending === "died" || ending === "stalled"))
          fatal.add(probe.kind);
      }
    }
    if (exposures.length > 0) break;
  }
  return exposures;
}
