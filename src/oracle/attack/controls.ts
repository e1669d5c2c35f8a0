import type { Action } from "../../model/action.ts";
import type { Outcome } from "../../model/outcome.ts";
import { keyOf } from "../inputs/keys.ts";
import type { Seed } from "../inputs/seed.ts";
import { worked } from "../preserve/answers.ts";
import type { Use } from "../preserve/use.ts";
import { asksForLogin } from "../discover/visitor.ts";
import type { Approach } from "./approach.ts";

/** Plays an ordinary input on head. */
export type Play = (seed: Seed, action: Action) => Promise<Outcome>;

const MAX_CONTROLS = 12;

/** A redirect to the login page is no success, unless it was the answer all along. */
export function stillWorks({ seed }: Use, outcome: Outcome): boolean {
  return worked(outcome) && (!asksForLogin(outcome.replies[0]) || asksForLogin(seed.reply));
}

/** One that goes the approach's way if there is one, and that works twice: making a named thing works only once. */
export async function controlFor({ seed }: Approach, controls: Use[], play: Play): Promise<Use | undefined> {
  const nearest = controls.toSorted((a, b) => Number(b.seed === seed) - Number(a.seed === seed));
  for (const control of nearest.slice(0, MAX_CONTROLS)) {
    const works = async (): Promise<boolean> => stillWorks(control, await play(control.seed, control.action));
    if ((await works()) && (await works())) return control;
  }
  return nearest[0];
}

/** Head may refuse an input for a guessed value in another field, and then every probe in it would seem blocked. */
export async function onWorkingInput(approach: Approach, controls: Use[], play: Play): Promise<Approach> {
  const { seed } = approach;
  const working = controls.find(({ action }) => keyOf(action) === keyOf(seed.action));
  if (!working || controls.some(({ action }) => action === seed.action) || worked(await play(seed, seed.action)))
    return approach;
  return { ...approach, seed: { ...seed, action: working.action } };
}
