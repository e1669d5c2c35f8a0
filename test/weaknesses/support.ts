import { describe, test } from "vitest";
import { flawedProject } from "../languages/support.ts";

/** A rule, the text on its line, and what each kind of fix puts there. */
type Fixes = [rule: string, at: string, sound: string, incomplete: string, overcorrected: string, question?: RegExp];

/** Three trials of one fixture, each with one kind of fix for all its flaws. */
export function threeFixes(fixture: string, file: string, fixes: Fixes[], options = { skipChecks: true }) {
  const flaws = fixes.map(([rule, at, sound, incomplete, overcorrected, question]) => {
    return { rule, file, at, sound, incomplete, overcorrected, question, mayBeHeld: true };
  });
  describe(`${fixture}: ${flaws.map(({ rule }) => rule).join(", ")}`.slice(0, 80), () => {
    const trial = flawedProject(fixture, flaws, options);
    test.each(["sound", "incomplete", "overcorrected"] as const)("%s fixes", (kind) => trial(kind));
  });
}
