import { followLine } from "../../git/follow-line.ts";
import type { Commit } from "../../git/history/log.ts";
import { fixBetween } from "../../git/resolve-fix.ts";
import type { Alert } from "../../model/alert.ts";
import type { Verdict } from "../../model/attempt.ts";
import { InputError } from "../../model/errors.ts";
import type { Fix } from "../../model/fix.ts";
import { languageOf } from "../../model/language.ts";
import { at } from "../../model/wording.ts";
import { coverageOf } from "../../review/conventions/coverage.ts";
import { GUARDABLE } from "../../review/conventions/subjects.ts";
import { Codebase } from "../../review/flow/codebase.ts";
import { alertAt } from "../../trial/history-alerts.ts";
import { verify } from "../../trial/verify.ts";
import type { Branch } from "../branch.ts";

export interface Reverified {
  verdict: Verdict;
  reason: string;
  record: string | null;
}

const MAX_FILES_READ = 200;

/** Tries a past fix again, off the ledger, at the sinks that it sent through one of the helpers. */
export async function reverify(
  { repository, options }: Branch,
  commit: Commit,
  helpers: string[],
): Promise<Reverified> {
  const untried = (reason: string): Reverified => ({ verdict: "needs_review", reason, record: null });
  const [parent] = commit.parents;
  if (!parent) return untried("There is no commit before it to compare with.");
  try {
    const fix = await fixBetween(repository, parent, commit.hash, commit.message);
    const alerts = await alertsGuardedBy(fix, helpers);
    if (alerts.length === 0)
      return untried("It guards no sink that was there before it, so there is nothing to compare.");
    const { sandbox, progress } = options;
    const { verdict, attempts, recordFile } = await verify({
      repository,
      fix,
      alerts,
      sandbox,
      progress,
      ledger: false,
    });
    const worst = attempts.find((attempt) => attempt.verdict === verdict);
    return { verdict, reason: worst?.reason ?? "", record: recordFile };
  } catch (error) {
    if (error instanceof InputError) return untried(error.message);
    throw error;
  }
}

async function alertsGuardedBy(fix: Fix, guards: string[]): Promise<Alert[]> {
  const changed = fix.changes.flatMap(({ basePath }) => (basePath && languageOf(basePath) ? basePath : []));
  const base = await Codebase.around(fix.base, changed, MAX_FILES_READ);
  const head = await base.after(fix.head, fix.changes);
  return GUARDABLE.flatMap((weakness) => {
    const convention = { weakness, guards, language: undefined, scope: [] };
    const { followed } = coverageOf(head, convention);
    const earlier = new Set(followed.length > 0 ? coverageOf(base, convention).followed.map(at) : []);
    return followed
      .flatMap((use) => followLine(fix, use, "head") ?? [])
      .filter((place) => !earlier.has(at(place)))
      .map((place) => alertAt(place, weakness));
  });
}
