import { posix as path } from "node:path";
import { grouped } from "../model/groups.ts";

/** A test framework, and how a project runs one file with it. Paths start at the package's folder. */
export interface Framework {
  name: "node:test" | "Jest" | "Vitest" | "Mocha" | "pytest";
  dialect: Dialect;
  /** For a name such as `path-traversal-files`. */
  fileFor(name: string): string;
  commandFor(file: string): string;
}

/** A named piece of a test file, which is written only when something else in the file uses its name. */
export type Snippets = Record<string, string>;

export interface Sheet {
  file: string;
  comment: string[];
  title: string;
  /** Statements that run once, before the tests. */
  setup: string[];
  tests: { title: string; body: string[] }[];
  /** The project's modules that the statements use, by the name that they have there. */
  modules: Map<string, string>;
  mark: string;
}

/** How one language writes what every emitted test does. Arguments and results are source text. */
export interface Dialect extends Phrases {
  write(sheet: Sheet): string;
}

/** The part of a dialect that is the same in every project. */
export interface Phrases {
  /** A helper's name, given in camel case. */
  named(name: string): string;
  constant(value: boolean | null): string;
  /** Undefined where the language has no such value. */
  special: Partial<Record<"undefined" | "callback", string>> & { stringable?(text: string): string };
  key(text: string): string;
  declare(name: string, value: string): string;
  awaited(value: string): string;
  /** A function without a name, which the `attempt` helper calls. */
  deferred(body: string): string;
  construct(callee: string, values: string): string;
  member(owner: string, name: string): string;
  refute(condition: string, message: string): string;
  equal(actual: string, expected: string, message: string): string;
  contains(text: string, part: string): string;
  assert(condition: string, message: string): string;
  /** Gives a file of the package a name, at a prompt in the package's folder. Undefined where its path does not say how. */
  loading(name: string, file: string): string | undefined;
}

/** The snippets that a text uses, directly or through each other, in their own order. */
export function usedBy(text: string, snippets: Snippets): string[] {
  const code = (source: string): string => source.replace(/"(?:\\.|[^"\\\n])*"|^\s*(\/\/|#|\/\*\*).*/gm, "");
  const used = new Set<string>();
  const search = (source: string): void => {
    for (const [name, snippet] of Object.entries(snippets)) {
      if (used.has(name) || !new RegExp(`(?<![\\w.])${name}\\b(?!: \\w)`).test(code(source))) continue;
      used.add(name);
      search(snippet);
    }
  };
  search(text);
  return Object.entries(snippets).flatMap(([name, snippet]) => (used.has(name) ? [snippet] : []));
}

export function indented(lines: string[], indent: string): string {
  return lines.join("\n").replace(/^(?=.)/gm, indent);
}

/** Tests in these run under another tool, or are data. */
const APART = /(^|\/)_*(e2e|end-to-end|cypress|playwright|fixtures?|mocks?|testdata)_*\//;
const TEST_FOLDER = /^(.*?\/)??(tests?|__tests__|specs?)\//;

/**
 * A test file to place and name a new one like: the first in the folder that has the most. Those named as tests come
 * before their helpers. Without either, `fallback` gives the name and, if the project has no test folder, the place.
 */
export function modelTest(files: string[], named: RegExp, fallback: string): string {
  const own = files.filter((file) => !APART.test(file));
  const inFolder = own.filter((file) => TEST_FOLDER.test(file));
  const choices = [inFolder, own].map((some) => some.filter((file) => named.test(file)));
  const candidates = [...choices, inFolder].find((some) => some.length > 0) ?? [];
  const [fullest] = grouped(candidates, (file) => path.dirname(file)).sort((a, b) => b.length - a.length);
  const folder = files.map((file) => TEST_FOLDER.exec(file)?.[0]).find((found) => found && !APART.test(found));
  return fullest?.[0] ?? (folder ? folder + path.basename(fallback) : fallback);
}
