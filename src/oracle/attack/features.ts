import { stringsIn } from "../../weaknesses/grammar/text.ts";
import type { Harnesses } from "../harness/harnesses.ts";
import { isShown } from "../inputs/input.ts";
import { valueAt } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Explorer } from "../search/explorer.ts";
import { type Approach, sendProbe } from "./approach.ts";

// A library that calls whatever address it is given may be doing just what it is for.

/** The arguments that hold a whole address or path, and in which the fix lets even the plainest probe through. */
export async function unguardedArguments(
  approaches: Approach[],
  target: Target,
  { head }: Harnesses,
): Promise<Set<Approach>> {
  const unguarded = new Set<Approach>();
  for (const approach of approaches.filter(({ aim }) => target.probing.mayBeFeature?.(aim))) {
    const [plainest] = await target.probing.probes(approach.aim);
    if (plainest && (await sendProbe(plainest, approach, target, head)).effect) unguarded.add(approach);
  }
  return unguarded;
}

/** Whether the docs or the tests put a loopback address in this slot. */
export function isShownOnLoopback({ slot }: Approach, { tried }: Explorer): boolean {
  const shown = tried.flatMap(({ input }) => (isShown(input) ? stringsIn(valueAt(input.action, slot)) : []));
  return shown.some((text) => /^\w+:\/\/(localhost|127\.0\.0\.1)\b/.test(text));
}
