import * as z from "zod";

/** One command of the project's own, as it ran in the sandbox. */
export const Step = z.object({
  /** `absent`: the project has no such step. `unavailable`: the machine could not run it, through no fault of the code. */
  status: z.enum(["passed", "failed", "timed_out", "absent", "unavailable"]),
  command: z.string().nullable(),
  /** The end of the output when the step did not pass, or what is missing and how to get it. */
  detail: z.string(),
  /** Where the step departed from what the project asks for, such as a package that was left out. */
  notes: z.array(z.string()).optional(),
});
export type Step = z.infer<typeof Step>;

/** Whether later steps can follow this one. */
export function succeeded(step: Step | null): boolean {
  return step?.status === "passed" || step?.status === "absent";
}

export function withNotes<Noted extends Step>(step: Noted, notes: string[]): Noted {
  return notes.length > 0 ? { ...step, notes: [...new Set([...(step.notes ?? []), ...notes])] } : step;
}

export const TestCase = z.object({
  name: z.string(),
  file: z.string().nullable(),
  status: z.enum(["passed", "failed", "skipped"]),
  message: z.string(),
});
export type TestCase = z.infer<typeof TestCase>;

/** `cases` is empty when the runner gives no results per case. */
export const TestRun = Step.extend({ cases: z.array(TestCase) });
export type TestRun = z.infer<typeof TestRun>;

/** A step is null when an earlier one stopped it from running. */
export const RevisionChecks = z.object({
  install: Step,
  build: Step.nullable(),
  /** Whether the changed source files parse and their imports resolve. */
  load: Step.nullable(),
  /** Every run, in order. There is more than one when a failure had to be told from a flake. */
  tests: z.array(TestRun),
});
export type RevisionChecks = z.infer<typeof RevisionChecks>;

export const Checks = z.object({
  ecosystem: z.string(),
  base: RevisionChecks,
  head: RevisionChecks,
  /** The fix's new tests that also pass on the unfixed code, and so do not guard it. */
  new_tests_passing_on_base: z.array(z.string()),
  /** Type errors that only head has, where the project has no type check that base passes. */
  new_type_errors: z.array(z.string()).optional(),
});
export type Checks = z.infer<typeof Checks>;

export function notesOf({ base, head }: Checks): string[] {
  const steps = [base, head].flatMap(({ install, build, tests }) => [install, build, ...tests]);
  return [...new Set(steps.flatMap((step) => step?.notes ?? []))];
}
