import type { Place } from "../model/alert.ts";
import type { FileChange } from "../model/fix.ts";
import { countWhile } from "../model/groups.ts";

export type Side = "base" | "head";

export interface FollowedLine extends Place {
  /** `kept`: outside every hunk. `moved`: the same text, elsewhere or indented anew. `edited`: the likeliest rewrite. */
  how: "kept" | "moved" | "edited";
}

interface Line extends Place {
  text: string;
}

/** A hunk, seen from the side on which the search starts. */
interface Run {
  start: number;
  gone: string[];
  /** The first line after the hunk, on the other side. */
  after: number;
  arrived: Line[];
}

interface Direction {
  files: Map<string, { target: string | null; runs: Run[] }>;
  arrivedByText: Map<string, Line[]>;
}

/** The share of words that a rewrite has in common with the line: less is asked of one in the same hunk. */
const ALIKE_IN_HUNK = 0.3;
const ALIKE_IN_FILE = 0.6;
/** Keeps the search for a rewrite linear in files that were rewritten whole. */
const NEARBY = 200;

const directions = { base: new WeakMap<FileChange[], Direction>(), head: new WeakMap<FileChange[], Direction>() };

/** Where a line of one side (by default base) is on the other, or undefined when it has no counterpart there. */
export function followLine(
  { changes }: { changes: FileChange[] },
  place: Place,
  from: Side = "base",
): FollowedLine | undefined {
  const direction = directions[from].get(changes) ?? directionOf(changes, from);
  directions[from].set(changes, direction);
  const { target, runs } = direction.files.get(place.file) ?? { target: place.file, runs: [] };

  const index = countWhile(runs, ({ start }) => start <= place.line) - 1;
  const run = runs[index];
  const offset = place.line - (run?.start ?? 0);
  const text = run?.gone[offset]?.trim();
  if (!run || text === undefined) {
    const line = run ? run.after + offset - run.gone.length : place.line;
    return target === null ? undefined : { file: target, line, how: "kept" };
  }

  const expected = run.after - run.arrived.length + offset;
  const nearest = (lines: Line[]): Line[] =>
    lines.toSorted((a, b) => Math.abs(a.line - expected) - Math.abs(b.line - expected));
  const inHunk = nearest(
    run.arrived.slice(Math.max(0, Math.min(offset, run.arrived.length) - NEARBY), offset + NEARBY),
  );
  const inFile = (): Line[] =>
    nearest(runs.slice(Math.max(0, index - 10), index + 10).flatMap(({ arrived }) => arrived.slice(0, NEARBY)));
  // A line such as `}` or `return;` turns up everywhere, and says nothing about where code went.
  const copies = wordsOf(text).size > 1 ? (direction.arrivedByText.get(text) ?? []).slice(0, NEARBY) : [];

  const moved =
    inHunk.find((line) => line.text === text) ?? nearest(copies.filter(({ file }) => file === target))[0] ?? copies[0];
  if (moved) return { file: moved.file, line: moved.line, how: "moved" };
  const oneForOne = run.gone.length === run.arrived.length ? run.arrived[offset] : undefined;
  const edited = mostAlike(text, inHunk, ALIKE_IN_HUNK) ?? mostAlike(text, inFile(), ALIKE_IN_FILE) ?? oneForOne;
  return edited && { file: edited.file, line: edited.line, how: "edited" };
}

function directionOf(changes: FileChange[], from: Side): Direction {
  const direction: Direction = { files: new Map(), arrivedByText: new Map() };
  for (const { basePath, headPath, hunks } of changes) {
    const [source, target] = from === "base" ? [basePath, headPath] : [headPath, basePath];
    const runs = hunks.map(({ baseStart, headStart, removed, added }): Run => {
      const [start, gone, first, texts] =
        from === "base" ? [baseStart, removed, headStart, added] : [headStart, added, baseStart, removed];
      const arrived = texts.map((text, offset) => ({ file: target ?? "", line: first + offset, text: text.trim() }));
      return { start, gone, after: first + texts.length, arrived };
    });
    if (source !== null) direction.files.set(source, { target, runs });
    for (const line of runs.flatMap(({ arrived }) => arrived)) {
      const copies = direction.arrivedByText.get(line.text) ?? [];
      direction.arrivedByText.set(line.text, copies);
      copies.push(line);
    }
  }
  return direction;
}

/** What a line calls identifies it better than the variables that it shares with its neighbours, so calls count twice. */
export function wordsOf(text: string): Set<string> {
  return new Set([...(text.match(/[\p{L}\d_$]+/gu) ?? []), ...(text.match(/(?<![\w$])[\w$]+\(/g) ?? [])]);
}

function mostAlike(text: string, lines: Line[], least: number): Line | undefined {
  const words = wordsOf(text);
  let best: { line?: Line; likeness: number } = { likeness: least };
  for (const line of lines) {
    const others = wordsOf(line.text);
    const likeness = (2 * [...others].filter((word) => words.has(word)).length) / (words.size + others.size);
    if (likeness > best.likeness) best = { line, likeness };
  }
  return best.line;
}
