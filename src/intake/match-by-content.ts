import { basename } from "node:path/posix";
import { wordsOf } from "../git/follow-line.ts";
import { countWhile, groupBy } from "../model/groups.ts";
import { keyFrom, type KeyOf, type Pairing } from "./pairing.ts";
import { pathsIn } from "./repository-paths.ts";
import { ruleKeyOf, type Scan, type ScanResult } from "./scan.ts";

/** How far an edited line may lie from where its neighbours suggest, and how many of its words it must otherwise keep. */
const NEAR_LINES = 10;
const KEPT_WORDS = 0.75;

/**
 * Pairs results when there is no diff to go by. Without evidence that they differ, a result that went and one of the
 * same rule that came in the same stretch of a file are one alert: guessing otherwise would close it.
 */
export function pairByContent(pairing: Pairing, earlier: Scan, later: Scan): void {
  pairing.round(({ lineHash, path, columns, message }) => keyFrom(lineHash, path, columns, message));
  pairing.round(({ snippet, path, message }) => keyFrom(snippet, path, message));
  pairing.round(({ snippet, lineHash, path }) => keyFrom(snippet || lineHash, path));
  const neighbours = neighboursOf(pairing);

  // Code that left a file or came to one. A file that both scans report on keeps its own edited results first.
  const [before, after] = [pathsIn(earlier), pathsIn(later)];
  const content: KeyOf = ({ snippet, lineHash }) => keyFrom(snippet || lineHash);
  const left = (result: ScanResult): boolean => !after.has(result.path);
  const came = (result: ScanResult): boolean => !before.has(result.path);
  pairing.round(
    (result) => (left(result) ? content(result) : undefined),
    (result) => (came(result) ? content(result) : undefined),
  );
  const renames = new Map([
    ...renamesByLayout(pairing.earlier.filter(left), pairing.later.filter(came)),
    ...[...pairing.pairs].filter(([a, b]) => left(a) && came(b)).map(([a, b]) => [a.path, b.path] as const),
  ]);

  const isEditOf = (a: ScanResult, b: ScanResult): boolean => {
    if (!a.snippet || !b.snippet) return true;
    if (Math.abs((a.line ?? 0) + neighbours.above(a, 0).shift - (b.line ?? 0)) <= NEAR_LINES) return true;
    const [words, others] = [wordsOf(a.snippet), wordsOf(b.snippet)];
    return [...words].filter((word) => others.has(word)).length >= KEPT_WORDS * words.size;
  };
  const details: ((result: ScanResult) => string)[] = [
    ({ message, columns }) => `${message}\0${columns}`,
    ({ message }) => message,
    () => "",
  ];
  for (const detail of details) {
    pairing.round(
      (result) =>
        keyFrom(`/${renames.get(result.path) ?? result.path}`, neighbours.above(result, 0).count, detail(result)),
      (result) => keyFrom(`/${result.path}`, neighbours.above(result, 1).count, detail(result)),
      isEditOf,
    );
  }
  pairing.round(content);
}

interface Neighbours {
  /** How many paired results lie above this one in its file, and how far the nearest of them moved. Side 0 is the earlier scan. */
  above(result: ScanResult, side: 0 | 1): { count: number; shift: number };
}

function neighboursOf({ pairs }: Pairing): Neighbours {
  const byFile = groupBy(pairs, ([{ path }]) => path);
  const sorted = ([0, 1] as const).map(
    (side) =>
      new Map(
        [...byFile].map(([path, inFile]) => [
          path,
          inFile
            .map((pair) => ({ line: pair[side].line ?? 0, shift: (pair[1].line ?? 0) - (pair[0].line ?? 0) }))
            .toSorted((a, b) => a.line - b.line),
        ]),
      ),
  );
  return {
    above({ path, line }, side) {
      const marks = sorted[side]?.get(path) ?? [];
      const count = countWhile(marks, (mark) => mark.line < (line ?? 0));
      return { count, shift: marks[count - 1]?.shift ?? 0 };
    },
  };
}

/** A file is renamed when its results reappear, spaced alike, in a file that had none. One result alone needs the same name or line. */
function renamesByLayout(gone: ScanResult[], arrived: ScanResult[]): [string, string][] {
  const layoutsOf = (results: ScanResult[]): [string, string][] =>
    [...groupBy(results, ({ path }) => path)].flatMap(([path, inFile]) => {
      const top = inFile.reduce((least, { line }) => Math.min(least, line ?? 0), Infinity);
      const layout = inFile
        .map((result) =>
          [(result.line ?? 0) - top, ruleKeyOf(result), result.columns, result.message, result.snippet].join("\0"),
        )
        .toSorted()
        .join("\n");
      return (inFile.length > 1 ? [""] : [basename(path), top]).map((hint): [string, string] => [
        `${hint}\n${layout}`,
        path,
      ]);
    });
  const targets = groupBy(layoutsOf(arrived), ([layout]) => layout);
  const renames = new Map<string, string>();
  for (const [layout, path] of layoutsOf(gone)) {
    const target = renames.has(path) ? undefined : targets.get(layout)?.pop()?.[1];
    if (target !== undefined) renames.set(path, target);
  }
  return [...renames];
}
