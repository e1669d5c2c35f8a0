import type { Objection } from "../model/attempt.ts";
import { FAILURE_CLASSES, type FailureClass } from "../model/failure.ts";

/** What one stage concludes. `passed` is null when the stage did not run or could not tell. */
export interface Ruling {
  passed: boolean | null;
  objections: Objection[];
}

export const NOT_RUN: Ruling = { passed: null, objections: [] };

/** One stage's ruling on several packages. It passes only where each does. */
export function together(rulings: Ruling[]): Ruling {
  const results = rulings.map(({ passed }) => passed);
  const passed = results.includes(false) ? false : results.length === 0 || results.includes(null) ? null : true;
  return { passed, objections: rulings.flatMap(({ objections }) => objections) };
}

/** Only for what an input with both outputs, a failed command or a line of the diff shows. */
export function failure(failure_class: FailureClass, reason: string, next_step: string): Objection {
  return { failure_class, demonstrated: true, reason, next_step };
}

/** The evaluation could not complete. */
export function breakdown(reason: string, next_step: string): Objection {
  return { failure_class: "infrastructure", demonstrated: false, reason, next_step };
}

/** Something that a person has to weigh. */
export function doubt(reason: string, next_step: string): Objection {
  return { failure_class: "review_ambiguity", demonstrated: false, reason, next_step };
}

/** Failures come before doubts, and each in the order of the classes, so the first objection is the primary one. */
export function byPrecedence(a: Objection, b: Objection): number {
  return (
    Number(b.demonstrated) - Number(a.demonstrated) ||
    FAILURE_CLASSES.indexOf(a.failure_class) - FAILURE_CLASSES.indexOf(b.failure_class)
  );
}
