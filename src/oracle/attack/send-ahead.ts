import { CRASHED } from "../../model/trace.ts";
import type { Probe } from "../../weaknesses/probing.ts";
import type { Harness } from "../harness/harness.ts";
import type { Target } from "../plan.ts";
import { type Approach, needsTurns, type ProbeResult, sendProbe } from "./approach.ts";

const MAX_AHEAD = 32;
/** The statuses with which a service says to slow down. */
export const SWALLOWED = new Set([429, 503]);

/**
 * Sends probes in order. The program still takes one at a time, but the next ones wait beside it instead of making a
 * round trip each. What was sent behind a crash or a limit is sent again, and the caller then has the harness to itself.
 */
export async function* sendAhead<Given extends Probe>(
  probes: Given[],
  approach: Approach,
  target: Target,
  harness: Harness,
  firstAhead = 1,
): AsyncGenerator<[Given, ProbeResult]> {
  const inTurns = needsTurns(approach);
  const goesAlone = ({ attempt }: Probe): boolean => inTurns || attempt !== undefined;
  const flying: Promise<ProbeResult>[] = [];
  const land = (): Promise<unknown> => Promise.allSettled(flying.splice(0));
  let ahead = Math.max(1, firstAhead);
  try {
    for (const [index, probe] of probes.entries()) {
      for (const next of probes.slice(index + flying.length, index + ahead)) {
        if (flying.length > 0 && (goesAlone(probe) || goesAlone(next))) break;
        flying.push(sendProbe(next, approach, target, harness));
      }
      const probed = await (flying.shift() as Promise<ProbeResult>);
      ahead = isUneventful(probed) ? Math.min(ahead + 1, MAX_AHEAD) : 1;
      if (ahead === 1) await land();
      yield [probe, probed];
    }
  } finally {
    await land();
  }
}

export function isUneventful({ traces }: ProbeResult): boolean {
  return traces.every(
    ({ ending, replies }) =>
      /answered|dropped/.test(ending) && replies.every(({ status }) => status !== CRASHED && !SWALLOWED.has(status)),
  );
}
