import type { Snapshot } from "../model/fix.ts";
import { type Language, languageOf } from "../model/language.ts";
import { parse, type SyntaxNode } from "./parse.ts";
import { remembered } from "./remembered.ts";

/** Larger files and longer lines are generated or bundled, and would take seconds to walk. */
const MAX_PARSED_CHARACTERS = 600_000;
const MAX_PARSED_LINE = 50_000;

/** One revision of a file. It is parsed when its tree is first asked for. */
export interface Source {
  file: string;
  language: Language | undefined;
  text: string;
  lines: string[];
  tree(): SyntaxNode | undefined;
}

const sources = new WeakMap<Snapshot, Map<string, Promise<Source | undefined>>>();

export function readSource(snapshot: Snapshot, file: string): Promise<Source | undefined> {
  return remembered(sources, snapshot, file, async () => {
    const text = await snapshot.read(file);
    return text === undefined ? undefined : sourceOf(file, text);
  });
}

export function sourceOf(file: string, saved: string): Source {
  const text = saved.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const lines = text.split("\n");
  const isParsed = text.length <= MAX_PARSED_CHARACTERS && lines.every((line) => line.length <= MAX_PARSED_LINE);
  let tree: SyntaxNode | undefined;
  return {
    file,
    language: languageOf(file),
    text,
    lines,
    tree: () => (tree ??= isParsed ? parse(file, text) : undefined),
  };
}
