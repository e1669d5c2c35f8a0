import { eventsOf } from "../../model/trace.ts";
import { type Input, isShown } from "../inputs/input.ts";
import { settingsBeside } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Explorer } from "../search/explorer.ts";
import type { Approach } from "./approach.ts";

/** The approaches, with those that only repeat an earlier one marked and put last. */
export async function withRepeatsLast(approaches: Approach[], target: Target, explorer: Explorer): Promise<Approach[]> {
  const coverage = explorer.coverageOf(target);
  if (approaches.length < 2 || !coverage.seesHead || target.probing.breakers || target.probing.slotless)
    return approaches;
  const courses = new Map<Input, string>();
  for (const [input, ordinary] of new Map(approaches.map((each) => [each.input, each.ordinary]))) {
    const head = await explorer.harnesses.head.play(input, input.action, { detailed: true });
    const stack = eventsOf(ordinary, "line").find((event) => event.stack)?.stack;
    const blocks = [ordinary, head].map((trace) => eventsOf(trace, "block").map(({ id }) => id));
    // Without a stack, nothing shows that two inputs go one way.
    if (stack) courses.set(input, JSON.stringify([stack, blocks, input.readBack.length, input.internal]));
  }
  const known = new Set<string>();
  const marked = approaches.map((approach) => {
    const { input, slot, aim, seen } = approach;
    const key = JSON.stringify([
      courses.get(input),
      slot.place,
      slot.name || slot.at.slice(-2),
      typeof aim.sample,
      isShown(input) ? settingsBeside(input.action, slot) : "",
      seen,
    ]);
    return { ...approach, isRepeat: courses.has(input) && known.size === known.add(key).size };
  });
  return marked.toSorted((a, b) => Number(a.isRepeat) - Number(b.isRepeat));
}
