import type { Action } from "../../model/action.ts";
import { asksForLogin, type Trace } from "../../model/trace.ts";
import { keyOf } from "../inputs/keys.ts";
import type { Input } from "../inputs/input.ts";
import { worked } from "../preserve/answers.ts";
import type { Use } from "../preserve/use.ts";
import type { Approach } from "./approach.ts";

/** Plays an ordinary input on head. */
export type Play = (input: Input, action: Action) => Promise<Trace>;

const MAX_CONTROLS = 12;

/** A redirect to the login page is no success, unless it was the answer all along. */
export function stillWorks({ input }: Use, trace: Trace): boolean {
  return worked(trace) && (!asksForLogin(trace.replies[0]) || asksForLogin(input.reply));
}

/** One that goes the approach's way if there is one, and that works twice: making a named thing works only once. */
export async function controlFor({ input }: Approach, controls: Use[], play: Play): Promise<Use | undefined> {
  const nearest = controls.toSorted((a, b) => Number(b.input === input) - Number(a.input === input));
  for (const control of nearest.slice(0, MAX_CONTROLS)) {
    const works = async (): Promise<boolean> => stillWorks(control, await play(control.input, control.action));
    if ((await works()) && (await works())) return control;
  }
  return nearest[0];
}

/** Head may refuse an input for a guessed value in another field, and then every probe in it would seem blocked. */
export async function onWorkingInput(approach: Approach, controls: Use[], play: Play): Promise<Approach> {
  const { input } = approach;
  const working = controls.find(({ action }) => keyOf(action) === keyOf(input.action));
  if (!working || controls.some(({ action }) => action === input.action)) return approach;
  const trace = await play(input, input.action);
  // An input that ends alike on base was not refused by the fix, and may be the only one for its branch.
  if (worked(trace) || trace.replies[0]?.status === approach.ordinary.replies[0]?.status) return approach;
  return { ...approach, input: { ...input, action: working.action } };
}
