import { conclude, type Trial } from "./conclude.ts";
import type { TrialOptions } from "./options.ts";
import { describeEnvironment } from "./provenance.ts";
import { readCode } from "./read-code.ts";
import { readSubmission } from "./submission.ts";

/** Judges a fix by reading it. No project code runs, and the record is not stored. */
export async function triage(options: TrialOptions): Promise<Trial> {
  const submission = await readSubmission(options);
  const observations = await readCode(submission, "triage");
  return conclude(
    submission,
    { observations, environment: await describeEnvironment(null), introductions: [] },
    options,
  );
}
