import { parseJson } from "../../model/json.ts";
import { quotedStrings } from "../../syntax/literals.ts";
import type { Texts } from "./texts.ts";

/** The JSON objects in a text, without those inside them. */
export function objectsIn(text: string): string[] {
  const objects: string[] = [];
  let end = 0;
  for (const { index } of text.matchAll(/\{(?=\s*("[^"\n]*"\s*:|\}))/g)) {
    const candidate = index < end ? "" : balanced(text.slice(index));
    if (candidate === "" || parseJson(candidate) === undefined) continue;
    objects.push(candidate);
    end = index + candidate.length;
  }
  return objects;
}

/** Up to the brace that closes the first one, or empty. */
function balanced(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\\n]|\\.)*"|[{}]/g)) {
    if (token === "{") depth += 1;
    if (token === "}" && --depth === 0) return text.slice(0, index + 1);
  }
  return "";
}

export function shellWords(command: string): string[] {
  return [...command.matchAll(/'[^']*'|"(?:[^"\\]|\\.)*"|[^\s\\]+/g)].map(([word]) =>
    word.startsWith('"') ? (quotedStrings(word)[0]?.text ?? "") : word.replace(/^'|'$/g, ""),
  );
}

/** Short code spans and quotations, which may be example values. */
export function documentedValues(texts: Iterable<string>): string[] {
  return [...texts].flatMap((text) =>
    [...asShown(text).matchAll(/`([^`\n]{1,80})`|["“]([^"”\n`]{2,80})["”]/g)].map(
      (match) => match[1] ?? match[2] ?? "",
    ),
  );
}

export function codeBlocks(docs: Texts): string[] {
  return [...docs.values()].flatMap(blocksIn);
}

export function blocksIn(text: string): string[] {
  return [...text.matchAll(/```[^\n]*\n(.*?)```|((?:^(?: {4}|\t)[^\n]*\n)+)/gms)].map((match) =>
    (match[1] ?? match[2] ?? "").slice(0, 5000),
  );
}

export function codeSpans(text: string): string[] {
  return [...asShown(text).matchAll(/`([^`\n]+)`/g)].map(([, span = ""]) => span);
}

/** Each item of a list, and each row of a table, is a paragraph of its own. */
export function paragraphsOf(docs: Texts): string[] {
  return [...docs.values()].flatMap((text) => text.split(/\n\s*\n|\n(?=\s*[-*|] )/));
}

export interface Passage {
  text: string;
  /** What introduces its list or table, and so says what it is about. */
  lead: string;
  /** The paragraph, list or table before its own. */
  before: string;
}

/** The same, each with what stands before it. */
export function passagesOf(docs: Texts): Passage[] {
  return [...docs.values()].flatMap((whole) =>
    whole.split(/\n\s*\n/).flatMap((block, index, blocks) => {
      const [first = "", ...items] = block.split(/\n(?=\s*[-*|] )/);
      const before = blocks[index - 1] ?? "";
      const isList = /^\s*[-*|] /.test(first);
      return [first, ...items].map((text, at) => ({ text, before, lead: isList ? before : at > 0 ? first : "" }));
    }),
  );
}

/** The prose, where a bar in a table's cell is written with a backslash and shown without. */
function asShown(text: string): string {
  return text.replace(/```.*?```/gs, "").replace(/^\s*\|.*/gm, (row) => row.replaceAll("\\|", "|"));
}
