import { all } from "./outline.ts";
import type { Source } from "./source.ts";

const TOKEN = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`$]*`|[\p{L}\p{N}_$]+|\S/gu;

const uncommented = new WeakMap<Source, string>();

/** The text with its comments blanked, so that every offset and line stays in place. */
export function codeOf(source: Source): string {
  let code = uncommented.get(source);
  if (code !== undefined) return code;
  code = "";
  for (const { start, end } of all(source, "comments")) {
    code += source.text.slice(code.length, start) + source.text.slice(start, end).replace(/[^\n]/g, " ");
  }
  code += source.text.slice(code.length);
  uncommented.set(source, code);
  return code;
}

/** Tokens as a formatter leaves them alone: one kind of quote, no semicolons, no trailing commas. */
export function tokensOf(code: string): string[] {
  const tokens = (code.match(TOKEN) ?? []).filter((token) => token !== ";");
  return tokens
    .filter((token, index) => token !== "," || !/^[)\]}]$/.test(tokens[index + 1] ?? ""))
    .map((token) => (isString(token) ? `"${token.slice(1, -1).replace(/\\(["'`])/g, "$1")}"` : token));
}

export function isString(token: string): boolean {
  return token.length > 1 && /^["'`]/.test(token);
}

export function isLiteral(token: string): boolean {
  return isString(token) || /^\d/.test(token);
}

export function wordsOf(code: string): Set<string> {
  return new Set(code.match(/[A-Za-z_$][\w$]*/g));
}

/** The share of the distinct items of two lists that both have. */
export function likeness(left: string[], right: string[]): number {
  const distinct = new Set(right);
  const shared = [...new Set(left)].filter((item) => distinct.has(item)).length;
  return shared / Math.max(1, new Set([...left, ...right]).size);
}
