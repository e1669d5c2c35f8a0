import { readLog } from "../../git/history/log.ts";
import type { Repository } from "../../git/repository.ts";
import type { Tracked } from "../../ledger/tracked.ts";

export interface Landing {
  tracked: Tracked;
  /** The full hash of the commit that holds the fix on the default branch. */
  commit: string;
  /** When it got there, if the ledger had no merge yet. */
  discoveredAt: string | undefined;
}

/** The attempts whose recorded merge commit, or own commit, is part of `tip`. A squashed fix needs the former. */
export async function findLandings(repository: Repository, attempts: Tracked[], tip: string): Promise<Landing[]> {
  const newestFirst = (await repository.git(["rev-list", "--topo-order", tip, "--"])).split("\n");
  const age = new Map(newestFirst.map((commit, index) => [commit, index]));
  const onBranch = async (named: string | undefined): Promise<string | undefined> => {
    if (named === undefined || !/^[0-9a-f]{7,64}$/.test(named)) return undefined;
    const commit = named.length < 40 ? await repository.findCommit(named) : named;
    return commit && age.has(commit) ? commit : undefined;
  };

  // Every push to a branch is an attempt, and all are ancestors of the merge. Only the last one was merged.
  const latest = new Map<string, Landing>();
  const landings: Landing[] = [];
  for (const tracked of attempts) {
    const { attempt, merge } = tracked;
    const commit = (await onBranch(merge?.body.commit)) ?? (await onBranch(attempt.head_revision));
    if (!commit || (!merge && (!attempt.outcome.generated || attempt.provisional))) continue;
    const landing = await landingOf(repository, commit, tip);
    const at = new Date(Math.max(landing.time * 1000, Date.parse(tracked.at))).toISOString();
    const found = { tracked, commit, discoveredAt: merge ? undefined : at };
    if (merge) landings.push(found);
    const key = `${tracked.alert} ${landing.hash === commit ? attempt.base_revision : landing.hash}`;
    const rival = latest.get(key);
    const isNewer = !rival || (age.get(commit) ?? 0) <= (age.get(rival.commit) ?? 0);
    if (merge || (isNewer && !rival?.tracked.merge)) latest.set(key, found);
  }
  return [...landings, ...[...latest.values()].filter(({ discoveredAt }) => discoveredAt)];
}

/** The commit itself when the branch was moved onto it, or else the merge that brought it in. */
async function landingOf(repository: Repository, commit: string, tip: string): Promise<{ hash: string; time: number }> {
  const range = `${commit}..${tip}`;
  const [mainline, descendants] = await Promise.all([
    readLog(repository, ["--first-parent", range, "--"]),
    repository.git(["rev-list", "--ancestry-path", range, "--"]),
  ]);
  const after = new Set(descendants.split("\n"));
  const first = mainline.findLast(({ hash }) => after.has(hash));
  if (first && first.parents[0] !== commit) return first;
  const [own] = await readLog(repository, ["--no-walk", commit, "--"]);
  return { hash: commit, time: own?.time ?? 0 };
}
