import { eventsOf, type Trace } from "../../model/trace.ts";
import { withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "./arrival.ts";
import { asksOf } from "./asks.ts";
import type { Explorer } from "./explorer.ts";

// A stand-in has every setting, so the branch that a program takes by default shows only once one is unset.

/** The arrival under each unset setting that brings its value to the line through another block. */
export async function withSettingsUnset(arrival: Arrival, target: Target, explorer: Explorer): Promise<Arrival[]> {
  const { input, slot, form } = arrival;
  const feeding = explorer.coverageOf(target).feeding.map(({ id }) => id);
  const missedBy = (trace: Trace): number[] =>
    feeding.filter((id) => !eventsOf(trace, "block").some((block) => block.id === id));
  if (!explorer.standsAlone || !arrival.seen || feeding.length < 2) return [];
  const usual = await explorer.play(input, withValue(input.action, slot, form), { detailed: true });
  let missed = missedBy(usual);
  const found: Arrival[] = [];
  for (const ask of asksOf(input.action, usual)) {
    if (missed.length === 0) break;
    if (ask.slot.place !== "stand-in" || !/text|value/.test(ask.kind)) continue;
    const action = withValue(input.action, ask.slot, null);
    const marked = await explorer.play(input, withValue(action, slot, form), { detailed: true });
    const left = missedBy(marked).filter((id) => missed.includes(id));
    const handed = JSON.stringify([eventsOf(marked, "line"), eventsOf(marked, "file")]);
    if (left.length === missed.length || !handed.includes(target.scene.mark)) continue;
    missed = left;
    const ordinary = await explorer.play(input, action);
    found.push({ ...arrival, input: { ...input, action, standing: "guessed" }, marked, ordinary });
  }
  return found;
}
