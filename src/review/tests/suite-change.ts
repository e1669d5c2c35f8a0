import type { Place } from "../../model/alert.ts";
import { groupBy } from "../../model/groups.ts";
import { isTestFile } from "../../model/language.ts";
import { counted } from "../../model/wording.ts";
import type { Source } from "../../syntax/source.ts";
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
  /** Whether so many tests change that their bodies are not compared. */
  isPastLimit: boolean;
  /** The places on base from which on the tests are not compared. */
  uncompared: (Place & { reason: string })[];
}

const RENAMED_LIKENESS = 0.6;
// These keep a triage within its time.
const MAX_EDITED_TESTS = 500;
const MAX_COMPARISONS = 20_000;
const MAX_ASSERTION_PAIRS = 250_000;
const MAX_NAMESAKES = 50;

const changes = new WeakMap<ChangedFile[], SuiteChange>();

export function suiteChangeOf(files: ChangedFile[]): SuiteChange {
  const change = changes.get(files) ?? compare(files);
  changes.set(files, change);
  return change;
}

function compare(files: ChangedFile[]): SuiteChange {
  const tests = files.filter(({ path, basePath }) => isTestFile(path) || isTestFile(basePath ?? ""));
  const oversized = tests.filter(({ base, head }) => isOversized(base) || isOversized(head));
  const readable = tests.filter((file) => !oversized.includes(file));
  const gone = new Set(readable.flatMap((file) => testCasesIn(file.base)));
  const fresh = new Set(readable.flatMap((file) => testCasesIn(file.head)));
  const pairs: SuiteChange["pairs"] = [];
  const pairWith = (candidatesFor: (before: TestCase) => TestCase[]): void => {
    for (const before of gone) {
      const [after] = candidatesFor(before)
        .filter((test) => fresh.has(test))
        .slice(0, MAX_NAMESAKES)
        .sort((a, b) => likeness(before.tokens, b.tokens) - likeness(before.tokens, a.tokens));
      if (!after) continue;
      pairs.push({ before, after });
      gone.delete(before);
      fresh.delete(after);
    }
  };

  const renamed = new Map(files.map((file) => [file.basePath, file.path]));
  const place = ({ file, suite, name }: TestCase): string => [renamed.get(file) ?? file, suite, name].join("\n");
  // The surest ways to recognise a test come first, so that a likeness never takes another test's match.
  const keys: ((test: TestCase) => string)[] = [
    (test) => place(test) + bodyOf(test),
    (test) => test.name + bodyOf(test),
    place,
    bodyOf,
    (test) => test.name,
  ];
  for (const keyOf of keys) {
    const byKey = groupBy([...fresh], keyOf);
    pairWith((before) => byKey.get(keyOf(before)) ?? []);
  }
  const edited = pairs.filter(({ before, after }) => bodyOf(before) !== bodyOf(after)).map(({ before }) => before);
  const assertionPairs = edited.reduce((sum, { assertions }) => sum + assertions.length ** 2, 0);
  if (
    edited.length > MAX_EDITED_TESTS ||
    assertionPairs > MAX_ASSERTION_PAIRS ||
    gone.size * fresh.size > MAX_COMPARISONS
  ) {
    const changed = [...edited, ...gone];
    const reason = `The changes to ${counted(changed.length, "test")} are too large to compare.`;
    const uncompared = changed.slice(0, 1).map(({ file, line }) => ({ file, line, reason }));
    return { pairs, gone: [], fresh: [...fresh], addedTokens: [], isPastLimit: true, uncompared };
  }
  pairWith((before) => [...fresh].filter((test) => isAlike(before, test)));

  const keptBodies = new Set(pairs.map(({ after }) => bodyOf(after)));
  return {
    pairs,
    // Dropping one of two identical tests loses nothing.
    gone: [...gone].filter((test) => !keptBodies.has(bodyOf(test))),
    fresh: [...fresh],
    addedTokens: readable.flatMap(addedTestTokens),
    isPastLimit: false,
    uncompared: oversized.flatMap(({ basePath: file, hunks: [hunk] }) =>
      file && hunk ? { file, line: Math.max(1, hunk.baseStart), reason: `${file} is too large to compare.` } : [],
    ),
  };
}

function isOversized(source: Source | undefined): boolean {
  return !!source?.language && !source.tree();
}

function bodyOf({ tokens }: TestCase): string {
  return tokens.join(" ");
}

function isAlike(a: TestCase, b: TestCase): boolean {
  return likeness(valuesOf(a), valuesOf(b)) >= 0.5 && likeness(a.tokens, b.tokens) >= RENAMED_LIKENESS;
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
