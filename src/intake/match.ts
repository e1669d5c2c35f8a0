import { basename } from "node:path/posix";
import { type FollowedLine, followLine, type Side } from "../git/follow-line.ts";
import type { Fix } from "../model/fix.ts";
import { groupBy } from "../model/groups.ts";
import { blindSpotsOf } from "./blind-spots.ts";
import { pairByContent } from "./match-by-content.ts";
import { keyFrom, type KeyOf, Pairing } from "./pairing.ts";
import { pathsIn, withPaths } from "./repository-paths.ts";
import { ABSOLUTE_PATH, familyOf, type Scan, type ScanResult } from "./scan.ts";

/** What became of a result of the earlier scan. */
export type Fate =
  | { status: "closed" }
  | { status: "open"; now: ScanResult }
  /** Not reported again, but the later scan does not show that it is gone. The reason follows "because". */
  | { status: "inconclusive"; reason: string };

export interface ScanMatch {
  /** In the earlier scan's order. A result that it lists as already gone has none. */
  fates: Map<ScanResult, Fate>;
  new: ScanResult[];
}

type Changes = Pick<Fix, "changes">;

/** Semgrep skips these without a word, and does not list what it read. */
const SEMGREP_SKIPS =
  /(^|\/)(tests?|testsuite|vendor|build|dist|node_modules|\.venv|\.env|\.tox|\.npm|\.yarn)\/|\.min\.js$|_test\.go$/;
const IGNORE_FILE = /^\.(semgrepignore|dcignore|snyk)$/;

/** Follows each result of one scan into a later one. With a fix, both scans must have the repository's paths. */
export function matchScans(earlier: Scan, reported: Scan, fix?: Changes): ScanMatch {
  const later = fix ? reported : inRootOf(earlier, reported);
  const present = ({ results }: Scan): ScanResult[] => results.filter(({ state }) => state !== "gone");
  const pairing = new Pairing(present(earlier), present(later));
  pairing.round(({ number }) => keyFrom(number));
  if (fix) pairByDiff(pairing, fix);
  else pairByContent(pairing, earlier, later);

  const fixedOnGitHub = new Set(later.results.filter(({ state }) => state === "gone").map(({ number }) => number));
  const doubtAbout = doubtsOf(earlier, later, fix);
  const fateOf = (result: ScanResult): Fate => {
    const now = pairing.pairs.get(result);
    if (now) return { status: "open", now };
    const reason = result.number !== null && fixedOnGitHub.has(result.number) ? undefined : doubtAbout(result);
    return reason === undefined ? { status: "closed" } : { status: "inconclusive", reason };
  };
  return { fates: new Map(present(earlier).map((result) => [result, fateOf(result)])), new: pairing.later };
}

function pairByDiff(pairing: Pairing, fix: Changes): void {
  const [forward, back] = [follower(fix, "base"), follower(fix, "head")];
  const headPathOf = headPaths(fix);
  const details: KeyOf[] = [({ message, columns }) => `${message}\0${columns}`, ({ message }) => message, () => ""];
  for (const detail of details) {
    pairing.round(
      (result) => keyFrom(forward(result)?.line, forward(result)?.file ?? "", detail(result) ?? ""),
      (result) => keyFrom(result.line ?? 1, result.path, detail(result) ?? ""),
    );
  }
  // A line that was rewritten past recognition: the same rule on a changed line of the same file, then on the same code anywhere.
  const changed =
    (follow: typeof forward, keyOf: KeyOf): KeyOf =>
    (result) =>
      follow(result)?.how === "kept" ? undefined : keyOf(result);
  pairing.round(
    changed(forward, ({ path }) => headPathOf(path) ?? undefined),
    changed(back, ({ path }) => path),
  );
  const content: KeyOf = ({ snippet, lineHash }) => keyFrom(snippet || lineHash);
  pairing.round(changed(forward, content), changed(back, content));
}

function follower(fix: Changes, from: Side): (result: ScanResult) => FollowedLine | undefined {
  const known = new Map<ScanResult, FollowedLine | undefined>();
  return (result) => {
    if (!known.has(result)) known.set(result, followLine(fix, { file: result.path, line: result.line ?? 1 }, from));
    return known.get(result);
  };
}

/** Null for a deleted file. */
function headPaths({ changes }: Changes): (path: string) => string | null {
  const changed = new Map(changes.map(({ basePath, headPath }) => [basePath, headPath]));
  return (path) => (changed.has(path) ? (changed.get(path) ?? null) : path);
}

/** Why a result's absence from the later scan does not close it. */
function doubtsOf(
  earlier: Scan,
  later: Scan,
  fix: Changes = { changes: [] },
): (result: ScanResult) => string | undefined {
  const blindSpotAt = blindSpotsOf(later);
  const headPathOf = headPaths(fix);
  const hiddenIn = ({ coverage }: Scan, path: string): number =>
    coverage.reduce((sum, { hidden }) => sum + (hidden.get(path) ?? 0), 0);
  const ignoreFile = fix.changes.map(({ headPath }) => headPath ?? "").find((path) => IGNORE_FILE.test(basename(path)));

  const doubtAt = (result: ScanResult, path: string | null): string | undefined => {
    const blindSpot = blindSpotAt({ tool: result.tool, rule: result.rule, path });
    if (blindSpot !== undefined || path === null) return blindSpot;
    if (hiddenIn(later, path) > hiddenIn(earlier, result.path))
      return `a new comment hides a finding in ${path} from it`;
    if (familyOf(result.tool) === "semgrep" && SEMGREP_SKIPS.test(path) && !SEMGREP_SKIPS.test(result.path))
      return `it skips ${path}, where the code went`;
    return ignoreFile && `the fix changes ${ignoreFile}, which tells it what to skip`;
  };
  return (result) => {
    const moved = followLine(fix, { file: result.path, line: result.line ?? 1 })?.file;
    return doubtAt(result, headPathOf(result.path)) ?? (moved === undefined ? undefined : doubtAt(result, moved));
  };
}

/** Scans that give absolute paths were often made in different folders: this moves the later into the earlier's. */
function inRootOf(earlier: Scan, later: Scan): Scan {
  const [before, after] = [pathsIn(earlier), pathsIn(later)];
  if ([...after].some((path) => before.has(path))) return later;
  const namesakes = groupBy(before, (path) => basename(path));
  const moves = [...after]
    .slice(0, 200)
    .flatMap((path) => (namesakes.get(basename(path)) ?? []).slice(0, 50).map((other) => rootsOf(path, other)));
  const votes = groupBy(
    moves.filter((roots) => roots.some((root) => ABSOLUTE_PATH.test(root))),
    (roots) => roots.join("\0"),
  );
  const [from, to] =
    [...votes.values()].toSorted((a, b) => b.length - a.length || String(a[0]).length - String(b[0]).length)[0]?.[0] ??
    [];
  return from === undefined
    ? later
    : withPaths(later, (path) => (path && path.startsWith(from) ? to + path.slice(from.length) : path));
}

/** What is left of two paths without the folders and name that they end in alike. */
function rootsOf(a: string, b: string): [string, string] {
  const [left, right] = [a.split(/(?<=\/)/), b.split(/(?<=\/)/)];
  while (left.length > 0 && left.at(-1) === right.at(-1)) {
    left.pop();
    right.pop();
  }
  return [left.join(""), right.join("")];
}
