import { type Autofix, findAutofixes } from "../git/history/autofixes.ts";
import { type Later, whatHappenedLater } from "../git/history/later.ts";
import { dateOf } from "../git/history/log.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import { fixBetween } from "../git/resolve-fix.ts";
import { InputError } from "../model/errors.ts";
import type { History, PastFix } from "../model/history.ts";
import { alertsOfPastFix } from "./history-alerts.ts";
import type { NamedFix, Settings } from "./options.ts";
import { triage } from "./triage.ts";

export interface HistoryOptions extends Pick<NamedFix, "repo" | "stateDir">, Pick<Settings, "sandbox" | "progress"> {
  /** The revision whose ancestors are searched. Defaults to `HEAD`. */
  rev?: string;
  /** Try only this many of the newest fixes. */
  limit?: number;
  /** Also run each fix's code under the oracle. */
  verify?: boolean;
}

type Judgment = Pick<PastFix, "verdict" | "reason" | "attempts" | "record">;

/** Finds a repository's past autofix commits, judges each, and says what became of it. */
export async function history(options: HistoryOptions = {}): Promise<History> {
  const repository = await openRepository(options.repo ?? ".", options.stateDir);
  const revision = await repository.commit(options.rev ?? "HEAD");
  const found = await findAutofixes(repository, revision);
  const autofixes = found.slice(0, options.limit);
  const alone = autofixes.filter(({ bundled }) => !bundled).map(({ commit }) => commit.hash);
  const outcomes = await whatHappenedLater(repository, alone, revision);

  const fixes: PastFix[] = [];
  for (const autofix of autofixes) {
    const { commit, alert } = autofix;
    options.progress?.(`Fix ${fixes.length + 1} of ${autofixes.length}: ${commit.hash.slice(0, 10)}`);
    fixes.push({
      commit: commit.hash,
      subject: commit.subject,
      date: dateOf(commit),
      alert,
      ...(await judge(repository, autofix, options)),
      ...fate(outcomes.get(commit.hash)),
    });
  }
  return { revision, shallow: repository.shallow, found: found.length, fixes };
}

async function judge(
  repository: Repository,
  { commit, alert, bundled }: Autofix,
  options: HistoryOptions,
): Promise<Judgment> {
  const untried = (reason: string): Judgment => ({ verdict: "needs_review", reason, attempts: [], record: null });
  const [parent] = commit.parents;
  if (bundled) return untried("The fix was squashed together with other work, so its own change cannot be told apart.");
  if (!parent) return untried("The commit before the fix is not in this clone.");

  try {
    const fix = await fixBetween(repository, parent, commit.hash, commit.message);
    if (fix.changes.length === 0) return untried("The commit is empty.");
    const alerts = await alertsOfPastFix(fix, alert);
    if (alerts.length === 0) return untried("The commit changes no existing line, so there is no place for its alert.");
    const request = { repository, fix, alerts, sandbox: options.sandbox };
    const trial = options.verify
      ? await import("./verify.ts").then(({ verify }) => verify(request))
      : { ...(await triage(request)), recordFile: null };
    const reason = trial.attempts.find(({ verdict }) => verdict === trial.verdict)?.reason ?? "";
    return { verdict: trial.verdict, reason, attempts: trial.attempts, record: trial.recordFile };
  } catch (error) {
    // One old revision that cannot be read must not hide the others.
    if (error instanceof InputError) return untried(error.message);
    throw error;
  }
}

function fate(later: Later | undefined): Pick<PastFix, "later" | "later_by"> {
  if (!later || later.kind === "edited") return { later: null, later_by: null };
  const { kind, ...by } = later;
  return { later: kind, later_by: by };
}
