export type Language = "javascript" | "python" | "java" | "go";

const EXTENSIONS: [RegExp, Language][] = [
  [/\.[cm]?[jt]sx?$/, "javascript"],
  [/\.py$/, "python"],
  [/\.java$/, "java"],
  [/\.go$/, "go"],
];

/** TypeScript counts as JavaScript: the two share their sinks, sensor and ecosystem. */
export function languageOf(file: string): Language | undefined {
  return EXTENSIONS.find(([extension]) => extension.test(file))?.[1];
}

const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e|testdata)\//;
const TEST_NAME =
  /(^|[/._-])(test|spec)s?\.[cm]?[jt]sx?$|(^|\/)(test[_-][^/]*|tests|conftest)\.(py|[cm]?[jt]s)$|_test\.(py|go)$|(Tests?|IT)\.java$/;

/** Test code and the data beside it. */
export function isTestFile(file: string): boolean {
  return TEST_FOLDER.test(file) || TEST_NAME.test(file);
}
