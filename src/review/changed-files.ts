import type { Side } from "../git/follow-line.ts";
import type { FileChange, Fix, Snapshot } from "../model/fix.ts";
import { remembered } from "../syntax/remembered.ts";
import { readSource, type Source } from "../syntax/source.ts";

/** A line that the fix removes from base or adds on head. */
export interface ChangedLine {
  file: string;
  line: number;
  side: Side;
  text: string;
}

export interface ChangedFile extends FileChange {
  /** The path on head, or on base when the file is deleted. */
  path: string;
  base: Source | undefined;
  head: Source | undefined;
  removed: ChangedLine[];
  added: ChangedLine[];
}

/** Longer lines are minified or data, and would make patterns slow. */
const MAX_LINE = 4000;

const files = new WeakMap<Fix, Map<FileChange, Promise<ChangedFile>>>();

export function changedFilesOf(fix: Fix): Promise<ChangedFile[]> {
  return Promise.all(fix.changes.map((change) => remembered(files, fix, change, () => readChange(fix, change))));
}

async function readChange(fix: Fix, change: FileChange): Promise<ChangedFile> {
  const path = change.headPath ?? change.basePath ?? "";
  const read = (snapshot: Snapshot, file: string | null): Promise<Source | undefined> | undefined =>
    file && change.type !== "binary" ? readSource(snapshot, file) : undefined;
  const [base, head] = await Promise.all([read(fix.base, change.basePath), read(fix.head, change.headPath)]);
  const linesOf = (side: Side, file: string, start: number, texts: string[]): ChangedLine[] =>
    texts.map((text, index) => ({
      file,
      line: start + index,
      side,
      text: text.slice(0, MAX_LINE).replace(/^\uFEFF|\r$/g, ""),
    }));
  return {
    ...change,
    path,
    base,
    head,
    removed: change.hunks.flatMap((hunk) => linesOf("base", change.basePath ?? path, hunk.baseStart, hunk.removed)),
    added: change.hunks.flatMap((hunk) => linesOf("head", path, hunk.headStart, hunk.added)),
  };
}

/** Where to point at a finding about a whole file. */
export function firstChangeOf(file: ChangedFile): Omit<ChangedLine, "text"> {
  const { line, side } = file.added[0] ?? file.removed[0] ?? { line: 1, side: file.headPath ? "head" : "base" };
  return { file: side === "base" ? (file.basePath ?? file.path) : file.path, line, side };
}
