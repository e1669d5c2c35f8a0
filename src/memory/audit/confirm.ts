// Tries the places that break a fact, with the unit harness, so that the project need not install or start.
import type { Place } from "../../model/alert.ts";
import { InputError } from "../../model/errors.ts";
import { grouped } from "../../model/groups.ts";
import { languageOf } from "../../model/language.ts";
import { at } from "../../model/wording.ts";
import { placeOf } from "../../review/conventions/coverage.ts";
import { alertAt } from "../../trial/history-alerts.ts";
import type { Branch } from "../branch.ts";
import type { Breach } from "../checks/check.ts";
import { observe } from "./probe.ts";

export interface Exception extends Place {
  /** What is there, in a few words. */
  detail: string;
  /** Where the input enters, or else the place itself. */
  input: Place;
  /** What guards it instead, if anything. */
  guard: string | null;
  /** An input that showed the weakness there, and its effect. Null when none did, or none was tried. */
  confirmed: string | null;
}

/** Gives one exception for each breach, in their order. */
export type Confirm = (breaches: Breach[]) => Promise<Exception[]>;

/** Each place takes some seconds, and a few are enough to show that a fact is broken. */
const MAX_PLACES = 3;

/** Several facts often have the same places, which are tried once. */
export function confirmer(branch: Branch, mayRun: boolean): Confirm {
  const results = new Map<string, string | null>();
  const keyOf = (breach: Breach): string => `${breach.weakness?.id} ${at(breach)}`;
  return async (breaches) => {
    const chosen = mayRun ? breaches.filter(({ weakness }) => weakness?.probing).slice(0, MAX_PLACES) : [];
    const untried = chosen.filter((breach) => !results.has(keyOf(breach)));
    for (const group of grouped(untried, ({ file }) => languageOf(file) ?? "")) {
      const effects = await effectsAt(branch, group);
      for (const [index, breach] of group.entries()) results.set(keyOf(breach), effects[index] ?? null);
    }
    return breaches.map((breach) => ({
      ...placeOf(breach),
      detail: breach.detail,
      input: breach.input ?? placeOf(breach),
      guard: breach.guard ?? null,
      confirmed: results.get(keyOf(breach)) ?? null,
    }));
  };
}

async function effectsAt(branch: Branch, breaches: Breach[]): Promise<(string | undefined)[]> {
  try {
    const alerts = breaches.map((breach) => alertAt(breach, breach.weakness));
    const observations = await observe(branch, alerts, { changes: [], skipChecks: true });
    return observations.map((seen) => seen?.open.map(({ input, detail }) => `${input}: ${detail}`)[0]);
  } catch (error) {
    // A machine without a sandbox can still read the code.
    if (error instanceof InputError) return [];
    throw error;
  }
}
