import type { Place } from "../../model/alert.ts";
import type { Adopted } from "../../review/conventions/adopted.ts";

export interface Citation {
  file: string;
  /** The first and the last. Null when the whole file is cited. */
  lines: [number, number] | null;
}

/** Something that an agent takes to be true of a repository. */
export interface Fact {
  text: string;
  /** What stands around it: its subject and reason, or its heading. */
  context: string;
  /** In an instruction file, the line that leads into its list, or its table's header. */
  lead?: string;
  citations: Citation[];
  /** The globs that it applies to. Empty for the whole repository. */
  scope: string[];
  /** An agent's store lets facts expire. An instruction file keeps them. */
  keptIn: "store" | "instructions";
  /** Where it was read. */
  source: Place & { lastLine: number };
  adopted?: Adopted;
}

/** Text that is copied from a page often has no-break spaces. */
export function withPlainSpaces(text: string): string {
  return text.replace(/\p{Zs}/gu, " ");
}

const CITED = /(?<![\w./@-])([\w./@-]{1,300}\.\w{1,5})`?(?::|#L|,? \(?lines? )(\d{1,7})(?:(?:-L?|–| to )(\d{1,7}))?/g;
const FILE = /^[^\s:]+\.\w{1,5}$/;

/** `src/a.js:3-9`, `src/a.js#L3-L9` and `src/a.js lines 3 to 9`. A host with its port is no citation. */
export function citationsIn(text: string): Citation[] {
  return [...text.replace(/\w+:\/\/\S+/g, "").matchAll(CITED)]
    .filter(([, file = ""]) => file.includes("/") || /\.([cm]?[jt]sx?|py|go|java)$/.test(file))
    .map(([, file = "", first, last = first]) => citationOf(file, [Number(first), Number(last)]));
}

/** A list that holds only citations, where a bare path is one too. */
export function citationsListed(list: string): Citation[] {
  return list.split(/[,;] */).flatMap((item) => {
    const path = item.replaceAll("`", "").trim();
    return FILE.test(path) ? citationOf(path, null) : citationsIn(item);
  });
}

export function citationOf(path: string, lines: Citation["lines"]): Citation {
  const file = path.replaceAll("\\", "/").replace(/^\.?\//, "");
  return { file, lines: lines && [Math.max(1, Math.min(...lines)), Math.max(1, ...lines)] };
}
