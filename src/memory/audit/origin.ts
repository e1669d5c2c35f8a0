// Where a fact came from, and what became of the fix that taught it.
import { type Commit, DAY, dateOf } from "../../git/history/log.ts";
import { isRejected, stanceOf } from "../../ledger/tracked.ts";
import { isTestFile } from "../../model/language.ts";
import { callsNamed, definitionsNamed, digestOfHelper } from "../../review/conventions/helpers.ts";
import { Codebase } from "../../review/flow/codebase.ts";
import type { Branch } from "../branch.ts";
import { briefly, commitsBehind, commitsNaming, unlessIncomplete } from "../past.ts";
import { isCommit, type TriedFix } from "../recollection.ts";
import type { Tie } from "./tie.ts";

export interface Expiry {
  period_days: number;
  /** Counted from the newest commit that follows the fact, since no file says when the agent last used it. */
  estimated_date: string;
  /** Whether commits have kept following it at shorter intervals than the period. */
  renewed_by_use: boolean;
}

const MAX_BLAMED = 30;

/** The commits that put the guard where it stands today, oldest first. Empty where history is cut short. */
export async function supportOf(
  { repository, snapshot, codebase }: Branch,
  { convention, coverage }: Tie,
): Promise<Commit[]> {
  if (repository.shallow) return [];
  const files = new Set(
    coverage.followed.flatMap(({ file, inflows }) => [file, ...inflows.map(({ origin }) => origin.file)]),
  );
  const isOwn = convention.guards.some((name) => definitionsNamed(codebase, name).length > 0);
  const calls = convention.guards
    .flatMap((name) => callsNamed(codebase, name))
    .map(({ source, at }) => ({ file: source.file, line: at.line }))
    .filter(({ file }) => isOwn || files.has(file));
  const places = calls.length > 0 ? calls : coverage.followed;
  return unlessIncomplete(commitsBehind(repository, snapshot.revision, places.slice(0, MAX_BLAMED)));
}

export function expiryOf(support: Commit[], days: number, now = Date.now() / 1000): Expiry | null {
  const [newest, before] = support.toReversed();
  if (!newest) return null;
  const time = newest.time + days * DAY;
  return {
    period_days: days,
    estimated_date: dateOf({ ...newest, time }).slice(0, 10),
    renewed_by_use: before !== undefined && newest.time - before.time < days * DAY && time > now,
  };
}

/** Why the ledger discredits a helper. A fix that failed says nothing of a helper that has been rewritten since. */
export async function discreditOf(branch: Branch, helper: string): Promise<string | undefined> {
  const { repository, snapshot, codebase, recollection } = branch;
  const definitions = definitionsNamed(codebase, helper);
  const digests = definitions.map(digestOfHelper);
  const retraction = recollection.retractions.findLast(
    ({ body }) =>
      body.helper === helper && (body.digest === null ? digests.length === 0 : digests.includes(body.digest)),
  );
  if (retraction) return `It was rolled back on ${retraction.at.slice(0, 10)}, and ${helper} has not changed since.`;
  if (!recollection.fixes.some(faultOf)) return undefined;

  const lines = definitions.flatMap(({ source, at }) =>
    Array.from({ length: at.lastLine - at.line + 1 }, (_, offset) => ({ file: source.file, line: at.line + offset })),
  );
  const writer = (await unlessIncomplete(commitsBehind(repository, snapshot.revision, lines))).at(-1);
  const teachers = recollection.fixes.filter(
    (fix) => digests.includes(fix.review?.convention?.helper_digest ?? "") || (writer && isCommit(fix, writer.hash)),
  );
  // A fix may be rejected for its tests and come back with the same helper.
  const isRedeemed = teachers.some((fix) => fix.attempt.verdict === "accepted" && !faultOf(fix));
  const culprit = teachers.find((fix) => fix.escaped) ?? (isRedeemed ? undefined : teachers.find(faultOf));
  return culprit && `It comes from a fix that ${faultOf(culprit)} (attempt ${culprit.attempt.attempt_id}).`;
}

/** Why a helper is not on the branch: it was removed, or the fix that wrote it never arrived. */
export async function absenceOf(
  branch: Branch,
  helper: string,
): Promise<{ merged: boolean; reason: string } | undefined> {
  const { repository, snapshot, recollection } = branch;
  // A library's function, or one that only tests have, was never the product's helper.
  const newest = async (side: "before" | "after", ...range: string[]): Promise<Commit | undefined> => {
    for (const commit of await unlessIncomplete(
      commitsNaming(repository, [helper], ["--raw", "--max-count=10", ...range]),
    )) {
      const revision = side === "before" ? commit.parents[0] : commit.hash;
      const files = commit.files.map(({ path }) => path).filter((path) => !isTestFile(path));
      const codebase = revision && (await Codebase.around(repository.snapshot(revision), files, 0));
      if (codebase && definitionsNamed(codebase, helper).length > 0) return commit;
    }
    return undefined;
  };
  const removal = await newest("before", snapshot.revision);
  if (removal) return { merged: true, reason: `${helper} is gone since ${briefly(removal)}.` };
  if (repository.shallow) return undefined;

  const tried = recollection.fixes.findLast((fix) => fix.review?.helper === helper && !fix.merge && faultOf(fix));
  if (tried)
    return {
      merged: false,
      reason: `It comes from a fix that ${faultOf(tried)} (attempt ${tried.attempt.attempt_id}).`,
    };
  // What the checked-out branch holds was merged, though later than an older revision under audit.
  const elsewhere = await newest(
    "after",
    "--branches",
    "--remotes",
    "--glob=refs/pull",
    "--not",
    snapshot.revision,
    "HEAD",
  );
  return elsewhere && { merged: false, reason: `${helper} comes from ${briefly(elsewhere)}, which is not merged.` };
}

function faultOf(fix: TriedFix): string | undefined {
  if (fix.escaped) return "escaped after its merge";
  if (isRejected(fix.attempt)) return "was rejected";
  return stanceOf(fix) === "rejected" ? "a reviewer rejected" : undefined;
}
