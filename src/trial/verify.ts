import { makeStateFolder } from "../git/state-folder.ts";
import { storeRecord } from "../record/store.ts";
import { onAccount } from "./account.ts";
import { conclude, type Trial } from "./conclude.ts";
import { type Accounting, randomSeed, type Settings, type TrialOptions } from "./options.ts";
import { describeEnvironment, findIntroductions } from "./provenance.ts";
import { readCode } from "./read-code.ts";
import { runCode } from "./run-code.ts";
import { readSubmission, type Submission } from "./submission.ts";

export interface Verification extends Trial {
  recordFile: string;
}

/** Reads a fix, runs the code before and after it, stores the record, and appends the attempts to the ledger. */
export async function verify(options: TrialOptions & Accounting): Promise<Verification> {
  const ledger = options.ledger || process.env.FIXTRIAL_LEDGER;
  // A ledger that is kept in the working tree is no part of the fix.
  const submission = await readSubmission(
    ledger && !("fix" in options) ? { ...options, leftOut: [...(options.leftOut ?? []), ledger] } : options,
  );
  // Made first, so that a folder that cannot be written does not cost a whole trial.
  const folder = makeStateFolder(submission.repository.stateDir, "records");
  return onAccount(submission, options, async (admitted, settings) => {
    const trial = await runTrial(admitted, settings);
    return { ...trial, recordFile: await storeRecord(trial.record, folder) };
  });
}

/** A diff that is already rejected still runs, so that its other classes and outcomes are known. */
export async function runTrial(submission: Submission, given: Settings): Promise<Trial> {
  const settings = { ...given, seed: given.seed ?? randomSeed() };
  const { repository, base, alerts } = submission;
  const read = await readCode(submission, "verify");
  const [{ observations, sandbox }, introductions] = await Promise.all([
    runCode(submission, read, settings),
    findIntroductions(repository, base.revision, alerts),
  ]);
  return conclude(
    submission,
    { observations, introductions, environment: await describeEnvironment(sandbox) },
    settings,
  );
}
