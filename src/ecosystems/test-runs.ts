import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { succeeded, TestCase, type TestRun, withNotes } from "../model/checks.ts";
import { packagePath } from "../process/installation.ts";
import type { Ecosystem, Project, Revision, TestCommand, TestOutput } from "./ecosystem.ts";
import { readWithin } from "./files.ts";
import { supplying } from "./recipe/examples.ts";
import { withPreparations } from "./recipe/setup.ts";
import { ABSENT, joinSteps, runCommand, type RunOptions } from "./steps.ts";

/** Reporters and other small programs that run beside the project's code. */
export const CHECK_PROGRAMS = packagePath("dist", "sensors", "checks");

const MESSAGE_LENGTH = 1000;
/** What gives a test another name in each run: a time of day, a time stamp, a random id or an address in memory. */
const VARYING =
  /(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(\.\d+)?|(?<![\d.])[12]\d{9}(\d{3}|\.\d+)?(?!\d)|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|0x[\da-f]{12}/g;

/** One run of the project's tests. What they write to the workspace is thrown away. */
export function runTests(
  project: Project,
  ecosystem: Ecosystem,
  revision: Revision,
  options: RunOptions = {},
): Promise<TestRun> {
  return supplying(project.setup.examples, revision.workspace.env, ({ env, scripts }) => {
    const supplied = { ...revision, workspace: withPreparations(revision.workspace, scripts) };
    return runOnce(project, ecosystem, supplied, { ...options, env: { ...env, ...options.env } });
  });
}

async function runOnce(
  project: Project,
  ecosystem: Ecosystem,
  revision: Revision,
  options: RunOptions,
): Promise<TestRun> {
  const results = join(await mkdtemp(join(project.scratch, "tests-")), "results");
  const workspace = withPreparations(revision.workspace, project.setup.beforeTests);
  const run = async (command: TestCommand): Promise<TestRun> => {
    await rm(results, { recursive: true, force: true });
    await mkdir(results);
    const { step, code, output } = await runCommand(project.sandbox, workspace, command, {
      ...options,
      // A known runner is made to run once, and its tests may wait for as long as they like.
      endsIfWaiting: !command.listsEveryCase,
      readable: [CHECK_PROGRAMS, ...(options.readable ?? [])],
      writable: [results, ...(options.writable ?? [])],
    });
    const reports: string[] = [];
    for (const name of (await readdir(results)).sort()) reports.push((await readWithin(results, name)) ?? "");
    const cases = await casesOf(command, { reports, output });
    const ranNothing = code === command.noTestsCode || (code === 0 && command.listsEveryCase && cases.length === 0);
    if (ranNothing) return { ...ABSENT, cases };
    const direct = !succeeded(step) && cases.length === 0 && command.runner && (await run(command.runner));
    if (!direct || direct.cases.length === 0) return { ...step, cases };
    // The script has still failed, which counts against a fix if it passes on base.
    const note = `${command.label} fails before it reports a test, so ${command.runner?.label} was run directly.`;
    return { ...withNotes({ ...step, status: "failed" }, [note]), cases: direct.cases };
  };
  const runs: TestRun[] = [];
  for (const command of await ecosystem.tests(project, revision, results)) runs.push(await run(command));
  return { ...joinSteps(runs), cases: numberRepeats(runs.flatMap(({ cases }) => cases)) };
}

/** Project code can write anything into a report. One that makes no sense leaves only the exit code. */
async function casesOf(command: TestCommand, result: TestOutput): Promise<TestCase[]> {
  try {
    const cases = TestCase.array().parse((await command.cases?.(result)) ?? []);
    return cases.map((test) => ({
      ...test,
      name: test.name.replace(VARYING, "…"),
      message: test.message.slice(0, MESSAGE_LENGTH),
    }));
  } catch {
    return [];
  }
}

export function identityOf({ file, name }: TestCase): string {
  return `${file ?? ""}\0${name}`;
}

/** Cases are matched between runs by file and name, so each needs its own. Runners finish files in any order. */
function numberRepeats(cases: TestCase[]): TestCase[] {
  const seen = new Map<string, number>();
  return cases
    .toSorted((a, b) => (a.file ?? "").localeCompare(b.file ?? "", "en"))
    .map((test) => {
      const count = (seen.get(identityOf(test)) ?? 0) + 1;
      seen.set(identityOf(test), count);
      return count === 1 ? test : { ...test, name: `${test.name} (${count})` };
    });
}

export function passingIn(run: TestRun): Set<string> {
  return new Set(run.cases.filter((test) => test.status === "passed").map(identityOf));
}

/** Whether something passed in every run of base and in no run of head, where head went wrong each time. */
export function looksLikeRegression(base: TestRun[], head: TestRun[]): boolean {
  if (head.some((run) => run.status === "passed" && run.cases.every((test) => test.status !== "failed"))) return false;
  if (head.some((run) => run.status === "unavailable" || run.status === "absent")) return false;
  if (base.every((run) => run.status === "passed")) return true;
  const [onBase, onHead] = [base.map(passingIn), head.map(passingIn)];
  return [...(onBase[0] ?? [])].some((id) => onBase.every((run) => run.has(id)) && !onHead.some((run) => run.has(id)));
}
