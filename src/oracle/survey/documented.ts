import { parseJson } from "../../model/json.ts";
import { quotedStrings } from "./literals.ts";
import type { Texts } from "./project.ts";

export function objectsIn(text: string): string[] {
  const objects: string[] = [];
  for (let start = text.indexOf("{"); start >= 0; start = text.indexOf("{", start + 1)) {
    const ends = [...text.slice(start).matchAll(/\}/g)].map(({ index }) => text.slice(start, start + index + 1));
    const whole = ends.find((candidate) => parseJson(candidate) !== undefined);
    if (!whole) continue;
    objects.push(whole);
    start += whole.length - 1;
  }
  return objects;
}

export function shellWords(command: string): string[] {
  return [...command.matchAll(/'[^']*'|"(?:[^"\\]|\\.)*"|[^\s\\]+/g)].map(([word]) =>
    word.startsWith('"') ? (quotedStrings(word)[0]?.text ?? "") : word.replace(/^'|'$/g, ""),
  );
}

/** Short code spans and quotations, which may be example values. */
export function documentedValues(texts: Iterable<string>): string[] {
  return [...texts].flatMap((text) =>
    [...text.replace(/```.*?```/gs, "").matchAll(/`([^`\n]{1,80})`|["“]([^"”\n`]{2,80})["”]/g)].map(
      (match) => match[1] ?? match[2] ?? "",
    ),
  );
}

export function codeBlocks(docs: Texts): string[] {
  return [...docs.values()].flatMap((text) =>
    [...text.matchAll(/```[^\n]*\n(.*?)```|((?:^(?: {4}|\t)[^\n]*\n)+)/gms)].map((match) =>
      (match[1] ?? match[2] ?? "").slice(0, 5000),
    ),
  );
}

export function codeSpans(text: string): string[] {
  return [...text.replace(/```.*?```/gs, "").matchAll(/`([^`\n]+)`/g)].map(([, span = ""]) => span);
}

/** Each item of a list, and each row of a table, is a paragraph of its own. */
export function paragraphsOf(docs: Texts): string[] {
  return [...docs.values()].flatMap((text) => text.split(/\n\s*\n|\n(?=\s*[-*|] )/));
}
