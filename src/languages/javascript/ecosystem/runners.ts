import { join, posix } from "node:path";
import type { TestCase } from "../../../model/checks.ts";
import { WORKSPACE_ROOT } from "../../../sandbox/workspace.ts";
import type { Reporting, TestOutput } from "../../../ecosystems/ecosystem.ts";
import { jsonLines, parsed } from "../../../ecosystems/files.ts";
import { isAssignment, mapCommands, quote, shell } from "../../../ecosystems/shell.ts";
import { CHECK_PROGRAMS } from "../../../ecosystems/test-runs.ts";

interface Runner {
  matches(words: string[]): boolean;
  /** The command, made to write a report to this file. */
  reporting(words: string[], report: string): string[];
}

const runs = (words: string[], program: RegExp): boolean => words.some((word) => program.test(posix.basename(word)));
const reporter = (name: string): string => quote(join(CHECK_PROGRAMS, name));

const RUNNERS: Runner[] = [
  {
    matches: (words) => words.includes("--test") && runs(words, /^(node|tsx)$/),
    reporting: (words, report) =>
      without(words, /^--test-reporter(-destination)?(=|$)/).flatMap((word) =>
        word === "--test"
          ? [
              word,
              "--test-reporter=spec",
              "--test-reporter-destination=stdout",
              `--test-reporter=${reporter("node-test-reporter.cjs")}`,
              `--test-reporter-destination=${report}`,
            ]
          : word,
      ),
  },
  {
    matches: (words) => runs(words, /^vitest(\.mjs)?$/),
    reporting: (words, report) => [
      ...without(words, /^--(reporter|outputFile(\.\w+)?)(=|$)/).map((word) => (word === "watch" ? "run" : word)),
      "--reporter=default",
      "--reporter=json",
      `--outputFile.json=${report}`,
    ],
  },
  {
    matches: (words) => runs(words, /^jest(\.js)?$/) || (runs(words, /^react-scripts$/) && words.includes("test")),
    reporting: (words, report) => [
      ...without(words, /^--outputFile(=|$)/),
      "--forceExit",
      "--json",
      `--outputFile=${report}`,
    ],
  },
  {
    matches: (words) => runs(words, /^(_|ts-)?mocha(\.js)?$/),
    reporting: (words, report) => [
      `FIXTRIAL_REPORT=${report}`,
      ...without(words, /^(-R|--reporter)(=|$)/),
      "--reporter",
      reporter("mocha-reporter.cjs"),
    ],
  },
];

/** Programs that start a runner given among their arguments. Any other that names one, such as a linter, does not. */
const LAUNCHER =
  /^(node|tsx|npx|pnpm|yarn|c8|nyc|env|cross-env|dotenv|env-cmd|react-scripts|vitest|jest|(_|ts-)?mocha)(\.m?js)?$/;

const LINTER = /^(eslint|xo|(semi)?standard|jshint|jscs|d?tslint|tsd|prettier|stylelint|biome|oxlint)$/;

/** A test script in which each known runner reports its cases. Any other is judged by the TAP that it prints, and by its exit code. */
export function reportingScript(script: string, results: string): Reporting {
  let count = 0;
  const lintFailed = quote(join(results, "lint-failed"));
  const reporting = mapCommands(script, (written) => {
    const words = withoutCoverage(written);
    const program = words.find((word) => !isAssignment(word)) ?? "";
    // A linter that fails must not keep the tests after it from running. It still fails the script.
    if (runs([program], LINTER)) return ["{", ...words, "||", `: >${lintFailed};`, "}"];
    if (runs([program], /^ava$/)) return [...words.filter((word) => !/^(--verbose|-v|--tap)$/.test(word)), "--tap"];
    const runner = runs([program], LAUNCHER) && RUNNERS.find((runner) => runner.matches(words));
    if (!runner) return words;
    const once = words.filter((word) => !/^--watch(All)?$/.test(word));
    return runner.reporting(once, quote(join(results, `${count++}.json`)));
  });
  const whole = reporting.includes(lintFailed) ? `( ${reporting} ) && [ ! -e ${lintFailed} ]` : reporting;
  return { argv: shell(whole), cases, listsEveryCase: count > 0 };
}

/** Istanbul keeps the options after its runner for itself, and its instrumenter cannot read today's syntax. */
function withoutCoverage(words: string[]): string[] {
  const at = words.findIndex((word) => /^(babel-)?(istanbul|isparta)$/.test(posix.basename(word)));
  if (at < 0) return words;
  if (!/^(cover|test)$/.test(words[at + 1] ?? "")) return ["true"];
  const runner = words.slice(at + 2).find((word) => runs([word], LAUNCHER));
  if (!runner) return words;
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const files = without(words.slice(words.indexOf(runner) + 1, end), /^--(report|dir|root|print|config)(=|$)|^-x$/);
  return [
    ...words.slice(0, at).filter(isAssignment),
    runner,
    ...files.filter((word) => !word.startsWith("-")),
    ...words.slice(end + 1),
  ];
}

/** Drops an option together with its value. */
function without(words: string[], option: RegExp): string[] {
  const isValue = (index: number): boolean => option.test(words[index - 1] ?? "") && !words[index - 1]?.includes("=");
  return words.filter((word, index) => !option.test(word) && !isValue(index));
}

/** What Jest writes, and Vitest after it. */
interface JestReport {
  testResults?: {
    name: string;
    status: string;
    message?: string;
    assertionResults: { ancestorTitles: string[]; title: string; status: string; failureMessages?: string[] | null }[];
  }[];
}

/** What tape, tap and AVA print. tape names a test in a comment, and then each of its assertions. */
function tapCases(output: string): TestCase[] {
  if (!/^TAP version \d/m.test(output)) return [];
  let heading = "";
  return [...output.matchAll(/^(?:# (.*)|(not )?ok \d+ ?(?:- )?([^#\n]*)(# *(?:SKIP|TODO))?)/gim)].flatMap(
    ([, comment, not, title = "", skipped]): TestCase[] => {
      if (comment !== undefined) {
        heading = comment.replace(/^Subtest: .*|^time=.*/, "");
        return [];
      }
      const name = [...new Set([heading, title.trim()])].filter(Boolean).join(" > ");
      return [{ name, file: null, status: skipped ? "skipped" : not ? "failed" : "passed", message: "" }];
    },
  );
}

function cases({ reports, output }: TestOutput): TestCase[] {
  if (!reports.some(Boolean)) return tapCases(output);
  return reports
    .flatMap((report) => jestCases(parsed<JestReport>(report)) ?? jsonLines<TestCase>(report))
    .map((test) => ({ ...test, name: fromRoot(test.name), file: test.file && fromRoot(test.file) }));
}

function jestCases(report: JestReport | undefined): TestCase[] | undefined {
  return report?.testResults?.flatMap(({ name: file, status, message = "", assertionResults }): TestCase[] => {
    if (assertionResults.length === 0 && status === "failed") return [{ name: file, file, status, message }];
    return assertionResults.map((test) => ({
      name: [...test.ancestorTitles, test.title].filter(Boolean).join(" > "),
      file,
      status: test.status === "passed" || test.status === "failed" ? test.status : "skipped",
      message: test.failureMessages?.[0] ?? "",
    }));
  });
}

/** Without a sandbox the root is a new temporary folder each time, but ends in the same way. */
function fromRoot(path: string): string {
  const at = path.indexOf(`${WORKSPACE_ROOT}/`);
  return at >= 0 && /^(\/|file:)/.test(path) ? path.slice(at + WORKSPACE_ROOT.length + 1) : path;
}
