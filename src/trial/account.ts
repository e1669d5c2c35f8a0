import { relative } from "node:path";
import { alertKey } from "../ledger/events.ts";
import { type Ledger, withLedger } from "../ledger/ledger.ts";
import { locateLedger } from "../ledger/location.ts";
import { repositoryName } from "../ledger/repository-name.ts";
import { readStanding, rolledBack, type Standing } from "../ledger/standing.ts";
import { appendTrial, type TrialContext } from "../ledger/trial-entries.ts";
import type { Alert } from "../model/alert.ts";
import { InputError, messageOf } from "../model/errors.ts";
import type { Fix } from "../model/fix.ts";
import { conclude, type Trial } from "./conclude.ts";
import type { Accounting, Settings } from "./options.ts";
import { describeEnvironment } from "./provenance.ts";
import { readCode } from "./read-code.ts";
import type { Submission } from "./submission.ts";

type Run<Result> = (submission: Submission, settings: Settings) => Promise<Result>;

/** Runs a trial under what the ledger has decided, and appends it however it ends. */
export async function onAccount<Result extends Trial & { recordFile: string }>(
  submission: Submission,
  options: Settings & Accounting,
  run: Run<Result>,
): Promise<Result> {
  if (options.ledger === false) return run(submission, options);
  const { repository, fix, alerts } = submission;
  const [location, name] = await Promise.all([
    locateLedger({ ledger: options.ledger, stateDir: repository.stateDir }, "write"),
    options.repositoryName ?? repositoryName(repository),
  ]);
  // Once checked out, such a fix would choose its own repair rates, or where the ledger is written.
  if (fix && brings(fix, relative(repository.root, location))) {
    const note = "The fix changes the ledger's own file, so the ledger was neither read nor written.";
    return run({ ...submission, notes: [...submission.notes, note] }, options);
  }

  return withLedger(location, async (ledger) => {
    const { rates } = await admit(ledger, name, alerts);
    const settings = { ...options, repairRates: options.repairRates ?? rates };
    const { fixer, tier, pullRequest: pull_request, provisional } = options;
    const context = { repository: name, fixer, tier, pull_request, provisional, patch_lines: linesChanged(fix) };
    const started = performance.now();
    const result = await run(submission, settings).catch(async (error: unknown) => {
      // The cause matters more to the caller than a failure to record it.
      await appendBreakdown(ledger, submission, settings, context).catch(() => {});
      throw error;
    });
    const seconds = (performance.now() - started) / 1000;
    await appendTrial(ledger, result.record, { ...context, seconds, run: options.run }).catch((error: unknown) => {
      throw new InputError(`${messageOf(error)} The trial is kept: fixtrial report ${result.recordFile}`);
    });
    return result;
  });
}

/** What binds a new attempt at these alerts. After a rollback there may be none. */
export async function admit(ledger: Ledger, repository: string, alerts: Alert[]): Promise<Standing> {
  const standing = await readStanding(ledger);
  const { rollback } = standing;
  if (rollback && alerts.some(({ id }) => rollback.body.alerts.includes(alertKey(repository, id)))) {
    throw rolledBack(rollback, "its alerts take no new attempts (--no-ledger tries a fix off the record)");
  }
  return standing;
}

/** Judged on the diff alone, a trial that did not run is an infrastructure failure unless the diff rejects it. */
async function appendBreakdown(
  ledger: Ledger,
  submission: Submission,
  settings: Settings,
  context: TrialContext,
): Promise<void> {
  const [observations, environment] = await Promise.all([readCode(submission, "verify"), describeEnvironment(null)]);
  const { record } = await conclude(submission, { observations, environment, introductions: [] }, settings);
  await appendTrial(ledger, record, context);
}

function brings({ changes }: Fix, file: string): boolean {
  return changes.some(
    ({ headPath }) => headPath !== null && (file.startsWith(`${headPath}/`) || headPath.startsWith(file)),
  );
}

function linesChanged(fix: Fix | null): number | undefined {
  return fix?.changes
    .flatMap(({ hunks }) => hunks)
    .reduce((sum, { added, removed }) => sum + added.length + removed.length, 0);
}
