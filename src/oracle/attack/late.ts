import type { Trace } from "../../model/trace.ts";
import type { Harness } from "../harness/harness.ts";
import type { Target } from "../plan.ts";
import { type Approach, sendProbe } from "./approach.ts";
import type { Variant } from "./variants.ts";

export interface Sent {
  approach: Approach;
  variant: Variant;
}

/** Sensors bring timers forward. Work in a queue or a thread has to be waited for. */
const DEFERS =
  /setTimeout|setInterval|queue|Thread|Timer|Executor|\bgo (func|\w+\()|create_task|BackgroundTask|sleep\(/i;

/** How long to watch on after one slot's probes, after the last of all, and after one that is suspected. */
export function lingerMsFor({ scene }: Target): Record<"between" | "atEnd" | "suspect", number> {
  return DEFERS.test(scene.added)
    ? { between: 10, atEnd: 1000, suspect: 1000 }
    : { between: 1, atEnd: 10, suspect: 60 };
}

/** Whether something happened that can also come after a reply, from work that the reply did not wait for. */
export function leavesTraces({ touched, markerRan, contacts }: Trace): boolean {
  return touched.length > 0 || markerRan || contacts.some(({ listener }) => listener === "forbidden");
}

/** Halves the probes until one is left, watching on after each half. That one may be innocent too. */
export async function likeliestCause(probes: Sent[], target: Target, head: Harness): Promise<Sent | undefined> {
  if (probes.length <= 1) return probes[0];
  const earlier = probes.slice(0, probes.length >> 1);
  let isAmongEarlier = false;
  for (const sent of earlier) {
    const lingerMs = sent === earlier.at(-1) ? lingerMsFor(target).suspect : 0;
    const { effect } = await sendProbe(sent.variant, sent.approach, target, head, { lingerMs });
    isAmongEarlier ||= effect !== undefined;
  }
  return likeliestCause(isAmongEarlier ? earlier : probes.slice(earlier.length), target, head);
}
