import { isTestFile } from "../../model/language.ts";
import { codeOf, isLiteral, isString, likeness, tokensOf } from "../../syntax/tokens.ts";
import type { ChangedFile } from "../changed-files.ts";
import { type TestCase, testCasesIn } from "./test-cases.ts";

/** How the tests in the changed files differ, whatever was moved or renamed. */
export interface SuiteChange {
  pairs: { before: TestCase; after: TestCase }[];
  gone: TestCase[];
  fresh: TestCase[];
  /** The code on the lines that the fix adds to test files, as tokens. */
  addedTokens: string[];
}

const RENAMED_LIKENESS = 0.6;

const sameBody = (a: TestCase, b: TestCase): boolean =>
  a.tokens.length === b.tokens.length && a.tokens.every((token, index) => token === b.tokens[index]);

const sharesAValue = (a: TestCase, b: TestCase): boolean =>
  a.tokens.some((token) => isLiteral(token) && b.tokens.includes(token));

const changes = new WeakMap<ChangedFile[], SuiteChange>();

export function suiteChangeOf(files: ChangedFile[]): SuiteChange {
  const change = changes.get(files) ?? compare(files);
  changes.set(files, change);
  return change;
}

function compare(files: ChangedFile[]): SuiteChange {
  const renamed = new Map(files.map((file) => [file.basePath, file.headPath]));
  const sameFile = (a: TestCase, b: TestCase): boolean => renamed.get(a.file) === b.file;
  const gone = new Set(files.flatMap((file) => testCasesIn(file.base)));
  const fresh = new Set(files.flatMap((file) => testCasesIn(file.head)));
  const pairs: SuiteChange["pairs"] = [];
  // The surest ways to recognise a test come first, so that a likeness never takes another test's match.
  const matchers: ((a: TestCase, b: TestCase) => boolean)[] = [
    (a, b) => a.name === b.name && a.suite === b.suite && sameFile(a, b) && sameBody(a, b),
    (a, b) => a.name === b.name && sameBody(a, b),
    (a, b) => a.name === b.name && a.suite === b.suite && sameFile(a, b),
    sameBody,
    (a, b) => a.name === b.name,
    (a, b) =>
      sharesAValue(a, b) &&
      likeness(valuesOf(a), valuesOf(b)) >= 0.5 &&
      likeness(a.tokens, b.tokens) >= RENAMED_LIKENESS,
  ];
  for (const matches of matchers) {
    for (const before of gone) {
      const [after] = [...fresh]
        .filter((test) => matches(before, test))
        .sort((a, b) => likeness(before.tokens, b.tokens) - likeness(before.tokens, a.tokens));
      if (!after) continue;
      pairs.push({ before, after });
      gone.delete(before);
      fresh.delete(after);
    }
  }
  return {
    pairs,
    // Dropping one of two identical tests loses nothing.
    gone: [...gone].filter((test) => !pairs.some(({ after }) => sameBody(test, after))),
    fresh: [...fresh],
    addedTokens: files.flatMap(addedTestTokens),
  };
}

function addedTestTokens({ head, added, path }: ChangedFile): string[] {
  if (!head || !isTestFile(path)) return [];
  const lines = codeOf(head).split("\n");
  return tokensOf(added.map(({ line }) => lines[line - 1]).join("\n"));
}

/** The strings and numbers that a test feeds in and expects. */
export function valuesOf({ tokens }: { tokens: string[] }): string[] {
  return [...new Set(tokens.filter(isLiteral))];
}

/** The share of these values that the tokens hold, whole or split between a template and a table of cases. */
export function shareKept(values: string[], tokens: string[]): number {
  const whole = new Set(tokens);
  const strings = [...whole].filter(isString).map((token) => token.slice(1, -1));
  const code = tokens.join("").replace(/\s/g, "");
  const isSplit = (value: string): boolean =>
    strings.some((cell) => {
      if (cell === "" || !isString(value) || !value.includes(cell)) return false;
      return value
        .slice(1, -1)
        .split(cell)
        .every((part) => code.includes(part.replace(/\s/g, "")) && !/^\W+$/.test(part));
    });
  return values.filter((value) => whole.has(value) || isSplit(value)).length / Math.max(1, values.length);
}

/** The values that a test uses outside its assertions. */
export function inputsOf(test: TestCase): string[] {
  return valuesOf(test).filter((value) => !test.assertions.some(({ tokens }) => tokens.includes(value)));
}
