import { digestOf } from "../../model/digest.ts";
import { escapeRegExp } from "../../model/patterns.ts";
import { all, type Call, type Routine } from "../../syntax/outline.ts";
import type { Source } from "../../syntax/source.ts";
import { codeOf, tokensOf } from "../../syntax/tokens.ts";
import type { Codebase, Located } from "../flow/codebase.ts";

const CALLED = String.raw`\s*(\?\.)?[(<]`;
const DEFINED = String.raw`${CALLED}|\s*(:[^=\n]{0,200})?[=:]\s*(async\b|function\b|lambda\b|[(<]|[\w$]+\s*=>)`;

/** Spares parsing the files in which a name is only a variable or a word. */
function spelling(name: string, after: string): (source: Source) => boolean {
  const pattern = new RegExp(`(?<![\\w$])${escapeRegExp(name)}(${after})`);
  return ({ text }) => text.includes(name) && pattern.test(text);
}

export function definitionsNamed(codebase: Codebase, name: string): Located<Routine>[] {
  return codebase.sources
    .filter(spelling(name, DEFINED))
    .flatMap((source) => all(source, "routines").flatMap((at) => (at.name === name && at.body ? { source, at } : [])));
}

/** `name` may carry its receiver, as in `shlex.quote`. */
export function callsNamed({ sources }: Pick<Codebase, "sources">, name: string): Located<Call>[] {
  return sources
    .filter(spelling(name, CALLED))
    .flatMap((source) =>
      all(source, "calls").flatMap((at) => (`.${at.callee}`.endsWith(`.${name}`) ? { source, at } : [])),
    );
}

export function tokensIn({ source, at }: Located<Routine>): string[] {
  return tokensOf(codeOf(source).slice(at.start, at.end));
}

/** The same for as long as the code is, wherever it moves and however it is formatted. */
export function digestOfHelper(definition: Located<Routine>): string {
  return digestOf(tokensIn(definition)).slice(0, 16);
}
