import { diffCommits } from "../git/diff.ts";
import { followLine } from "../git/follow-line.ts";
import type { Repository } from "../git/repository.ts";
import { InputError } from "../model/errors.ts";
import { placeScan } from "./repository-paths.ts";
import type { Scan, ScanResult } from "./scan.ts";

/**
 * GitHub's alerts belong to the newest scanned commit, which is seldom the one that a fix started from. This gives the
 * results of that commit the lines that their code has on base, and drops those whose code base does not have.
 */
export async function carryOver(scan: Scan, repository: Repository, base: string): Promise<Scan> {
  const revision = (scan.results.find(({ state }) => state === "open") ?? scan.results[0])?.revision;
  const scanned = revision && revision !== base ? await repository.findCommit(revision) : undefined;
  if (scanned === undefined || scanned === base) return scan;

  const [changes, files] = await Promise.all([
    diffCommits(repository, scanned, base),
    repository.snapshot(scanned).files(),
  ]);
  const onBase = (path: string, line: number | null): ScanResult["flow"] => {
    const followed = followLine({ changes }, { file: path, line: line ?? 1 });
    return followed ? [{ path: followed.file, line: followed.line }] : [];
  };
  const placed = placeScan(scan, files);
  const results = placed.results.flatMap((result) => {
    if (result.revision !== revision) return [result];
    const flow = result.flow.flatMap(({ path, line }) => onBase(path, line));
    return onBase(result.path, result.line).map((sink) => ({ ...result, ...sink, flow, revision: base }));
  });
  if (results.length > 0) return { ...placed, results };
  throw new InputError(
    `The scan is of ${scanned.slice(0, 10)}, and the code that it flags is not in the base revision ${base.slice(0, 10)}. Give the scanned revision as --base.`,
  );
}
