import { InputError } from "../../model/errors.ts";
import { diffCommits } from "../diff.ts";
import type { Repository } from "../repository.ts";
import { type Footprint, footprintsOf } from "./footprint.ts";
import { type Commit, DAY, dateOf, readLog } from "./log.ts";
import { namedRevert, type Revisit, type Rework, reworkBy } from "./rework.ts";

/** For how long a fix's lines are followed. After that only a message can show a revert. */
const WATCHED = 90 * DAY;

export interface Later extends Rework {
  commit: string;
  subject: string;
  date: string;
}

/**
 * What happened to each commit on the way to `tip`: a revert if there was one, else the first correction, else the
 * first edit. A commit whose lines still stand has no entry. All are full hashes; a merge stands for what it brought
 * in. The history is walked once, however many commits are asked about.
 */
export async function whatHappenedLater(
  repository: Repository,
  hashes: string[],
  tip: string,
): Promise<Map<string, Later>> {
  const outcomes = new Map<string, Later>();
  if (hashes.length === 0) return outcomes;
  const input = `${hashes.join("\n")}\n`;
  const fixes = await readLog(repository, ["--no-walk", "--raw", "--diff-merges=first-parent", "--stdin"], { input });
  const history = await commitsTouching(repository, fixes, tip);

  for (const fix of fixes) {
    const later = await laterFor(repository, fix, descendants(fix, history));
    if (later) outcomes.set(fix.hash, later);
  }
  return outcomes;
}

/** Oldest first, with parents rewritten to skip the commits that touch none of the fixes' files. */
async function commitsTouching(repository: Repository, fixes: Commit[], tip: string): Promise<Commit[]> {
  const paths = new Set(
    fixes.flatMap(({ files }) => files.map(({ path }) => path)).filter((path) => !path.includes("\n")),
  );
  if (paths.size === 0) return [];
  // A week's margin allows for committers' clocks.
  const since = Math.max(0, Math.min(...fixes.map(({ time }) => time)) - 7 * DAY);
  const walk = ["--topo-order", "--reverse", "--full-history", "--parents", `--max-age=${since}`];
  return readLog(repository, [...walk, "--raw", "--full-diff", "--diff-merges=off", "--stdin"], {
    input: `${[tip, "--", ...paths].join("\n")}\n`,
    env: { GIT_LITERAL_PATHSPECS: "1" },
  });
}

function descendants(fix: Commit, history: Commit[]): Commit[] {
  const line = new Set([fix.hash]);
  return history.filter(({ hash, parents }) => parents.some((parent) => line.has(parent)) && line.add(hash));
}

async function laterFor(repository: Repository, fix: Commit, commits: Commit[]): Promise<Later | undefined> {
  const by = (commit: Commit, rework: Rework): Later => ({
    ...rework,
    commit: commit.hash,
    subject: commit.subject,
    date: dateOf(commit),
  });
  const revert = namedRevert(fix, commits);
  const named = revert && by(revert, { kind: "reverted", evidence: "its message says that it reverts the fix" });
  const [parent] = fix.parents;
  const changes = parent ? await unlessMissing(diffCommits(repository, parent, fix.hash)) : undefined;
  const footprints = footprintsOf(changes ?? []);

  let edit: Later | undefined;
  for (const commit of commits) {
    if (commit === revert) break;
    if (commit.time - fix.time > WATCHED) continue;
    const revisits = await unlessMissing(revisitsBy(repository, commit, footprints));
    const rework = revisits?.length ? reworkBy(fix, commit, revisits, footprints.size) : undefined;
    if (rework?.kind === "edited") edit ??= by(commit, rework);
    else if (rework) return rework.kind === "corrected" && named ? named : by(commit, rework);
  }
  return named ?? edit;
}

async function revisitsBy(
  repository: Repository,
  { files }: Commit,
  footprints: Map<string, Footprint>,
): Promise<Revisit[]> {
  const read = async (id: string | undefined): Promise<string> => (id ? (await repository.blob(id)).toString() : "");
  const revisits: Revisit[] = [];
  for (const { path, before, after } of files) {
    const footprint = footprints.get(path);
    const renamed = after === undefined && files.some((file) => file.after === before);
    if (footprint && !renamed) revisits.push({ footprint, before: await read(before), after: await read(after) });
  }
  return revisits;
}

/** A clone may lack large files. Nothing can be said of a change to one. */
function unlessMissing<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    if (error instanceof InputError) return undefined;
    throw error;
  });
}
