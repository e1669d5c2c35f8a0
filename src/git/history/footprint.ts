import type { FileChange } from "../../model/fix.ts";
import { isTestFile } from "../../model/language.ts";

/** What a fix did to one file, in a form that reformatting leaves alone. */
export interface Footprint {
  /** The essence of each run of added lines. */
  added: string[];
  removed: string[];
  /** By how much the fix lengthened the file's essence. */
  growth: number;
}

/** What a later commit did to a fix's lines in one file. */
export type Effect = "kept" | "changed" | "undone";

const COMMENT = /^[ \t]*(\/\/|#|\/\*|\*).*|\s(\/\/|#)\s.*/gm;
const IMPORT = /^[ \t]*(import\s|from\s+\S+\s+import\s|using\s+[\w.]+;).*/gm;
const MANIFEST =
  /(^|\/)(package(-lock)?\.json|[\w-]+[.-]lock(\.yaml)?|go\.(mod|sum)|requirements[^/]*\.txt|pyproject\.toml|pom\.xml)$/;
/** Anything shorter, such as `else`, turns up all over a file. */
const TELLING_LENGTH = 8;

/** Code without what formatters, comments and sorted imports change. */
export function essenceOf(code: string): string {
  return code
    .replace(COMMENT, "")
    .replace(IMPORT, "")
    .replace(/[\s"'`,;(){}]+/g, "");
}

/** The files that hold the fix proper. Tests and manifests only accompany it, unless it is nothing else. */
export function fixedFiles(changes: FileChange[]): FileChange[] {
  const code = changes.filter((change) => !isTestFile(pathOf(change)) && !MANIFEST.test(pathOf(change)));
  return code.length > 0 ? code : changes;
}

function pathOf({ headPath, basePath }: FileChange): string {
  return headPath ?? basePath ?? "";
}

/** By path. */
export function footprintsOf(changes: FileChange[]): Map<string, Footprint> {
  const footprints = fixedFiles(changes).map((change): [string, Footprint] => {
    const { hunks } = change;
    const added = hunks.map((hunk) => essenceOf(hunk.added.join("\n")));
    const removed = hunks.map((hunk) => essenceOf(hunk.removed.join("\n")));
    const telling = (runs: string[]): string[] => runs.filter((run) => run.length >= TELLING_LENGTH);
    const growth = added.join("").length - removed.join("").length;
    return [pathOf(change), { added: telling(added), removed: telling(removed), growth }];
  });
  return new Map(footprints);
}

/** Compares by text and not by position, so that code which only moves counts as kept. */
export function effectOn({ added, removed, growth }: Footprint, beforeText: string, afterText: string): Effect {
  const [before, after] = [essenceOf(beforeText), essenceOf(afterText)];
  const gain = (run: string): number => after.split(run).length - before.split(run).length;
  const lost = added.filter((run) => gain(run) < 0);
  // Code that is like the replaced code may be added anywhere, so its return counts only as an exact reversal.
  const reversed = before.length - after.length === growth && removed.every((run) => after.includes(run));
  const returned = removed.length > 0 && removed.every((run) => gain(run) > 0);
  if (reversed && (returned || (lost.length > 0 && lost.length === added.length))) return "undone";
  return lost.length > 0 ? "changed" : "kept";
}

/** The lines that one text has and the other lacks, wherever they stand. */
export function differingLines(before: string, after: string): { gone: string[]; come: string[] } {
  const balance = new Map<string, number>();
  for (const [text, step] of [
    [before, -1],
    [after, 1],
  ] as const) {
    for (const line of text.split("\n").map(essenceOf)) balance.set(line, (balance.get(line) ?? 0) + step);
  }
  const lines = (sign: number): string[] =>
    [...balance].flatMap(([line, count]) => (line && count * sign > 0 ? [line] : []));
  return { gone: lines(-1), come: lines(1) };
}
