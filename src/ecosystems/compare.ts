import { type Checks, type Step, succeeded, type TestRun } from "../model/checks.ts";
import { isTestFile } from "../model/language.ts";
import { withoutCopies } from "../review/multiset.ts";
import type { Ecosystem, Project, Provision } from "./ecosystem.ts";
import type { FirstRun } from "./kept-base.ts";
import { checkLoad, isBuilt, type Prepared } from "./revision.ts";
import { joinSteps, runCommand } from "./steps.ts";
import { identityOf, looksLikeRegression, passingIn, runTests } from "./test-runs.ts";

/** Base and head on their way to being built. */
export interface Sides {
  project: Project;
  ecosystem: Ecosystem;
  /** With the recording's edits, if it builds with them. */
  base: Promise<Prepared>;
  head: Promise<Prepared>;
  firstRun: Promise<FirstRun | undefined>;
  isRecorded: boolean;
  toolchain: Provision | string;
  plainBase(): Promise<Prepared>;
  baseWith(files: Iterable<[file: string, content: string]>): Promise<Prepared>;
  headWith(files: Iterable<[file: string, content: string]>): Promise<Prepared>;
}

/** A test that fails half the time then looks like a regression once in 64 trials. */
const RUNS_FOR_A_REGRESSION = 3;
/** Head's tests have hung when they take this many times as long as base's, and at least the minimum. */
const PATIENCE = { factor: 5, minimumMs: 60_000 };
const MAX_TYPE_ERRORS = 20;

export async function compare(sides: Sides): Promise<Checks> {
  const { project, ecosystem } = sides;
  const [{ base, head, baseRuns, headRuns }, types, baseLoad, headLoad] = await Promise.all([
    testBoth(sides),
    buildWithTypes(sides),
    sides.base.then((prepared) => checkLoad(project, ecosystem, prepared)),
    sides.head.then((prepared) => checkLoad(project, ecosystem, prepared)),
  ]);
  // The recording's edits can hide an error from a compiler, so only untouched base shows that the fix is to blame.
  const { build: baseBuild } = head.build?.status === "failed" ? await sides.plainBase() : base;
  return {
    ecosystem: ecosystem.name,
    base: { install: base.install, build: baseBuild, load: baseLoad, tests: baseRuns },
    head: { install: head.install, build: types.build, load: headLoad, tests: headRuns },
    new_tests_passing_on_base: await newTestsPassingOnBase(sides, baseRuns[0], headRuns[0]),
    ...(types.newErrors.length > 0 && { new_type_errors: types.newErrors }),
  };
}

interface Tested {
  base: Prepared;
  head: Prepared;
  baseRuns: TestRun[];
  headRuns: TestRun[];
}

async function testBoth(sides: Sides): Promise<Tested> {
  const began = performance.now();
  const reference = referenceRun(sides);
  const patience = reference.then(
    async () =>
      Math.max(
        PATIENCE.minimumMs,
        PATIENCE.factor * Math.max(performance.now() - began, (await sides.firstRun)?.milliseconds ?? 0),
      ),
    () => 0,
  );
  const testHead = async (onBase: Promise<unknown>): Promise<TestRun[]> => {
    // Without a network each, the two suites could want the same port.
    if (sides.project.sandbox.isolation === "none") await onBase;
    const head = await sides.head;
    if (!isBuilt(head)) return [];
    const deadline = new AbortController();
    void patience.then((ms) => setTimeout(() => deadline.abort(), ms).unref());
    return [await runTests(sides.project, sides.ecosystem, head, { deadline: deadline.signal })];
  };

  const [{ base, runs: baseRuns }, headRuns] = await Promise.all([reference, testHead(reference)]);
  const worthRepeating = (): boolean =>
    baseRuns.length > 0 &&
    headRuns.length > 0 &&
    headRuns.length < RUNS_FOR_A_REGRESSION &&
    headRuns.filter((run) => run.status === "timed_out").length < 2 &&
    looksLikeRegression(baseRuns, headRuns);
  while (worthRepeating()) {
    sides.project.progress("Running the tests again, to tell a regression from a flake");
    const again = runTests(sides.project, sides.ecosystem, base);
    const [onBase, onHead] = await Promise.all([again, testHead(again)]);
    baseRuns.push(onBase);
    headRuns.push(...onHead);
  }
  return { base, head: await sides.head, baseRuns, headRuns };
}

/** A failure under the recording may be the recording's doing, so then only untouched base counts. */
async function referenceRun(sides: Sides): Promise<{ base: Prepared; runs: TestRun[] }> {
  const [base, run] = [await sides.base, (await sides.firstRun)?.tests];
  if (!run) return { base, runs: [] };
  const clean = succeeded(run) && run.cases.every((test) => test.status !== "failed");
  if (clean || !sides.isRecorded) return { base, runs: [run] };
  const plain = await sides.plainBase();
  return { base: plain, runs: isBuilt(plain) ? [await runTests(sides.project, sides.ecosystem, plain)] : [] };
}

/**
 * Head's build with the type check. That fails the build where the project itself runs it and base passes. Otherwise
 * only the errors that base lacks are of interest.
 */
async function buildWithTypes(sides: Sides): Promise<{ build: Step | null; newErrors: string[] }> {
  const { project, ecosystem } = sides;
  const [head, check] = await Promise.all([sides.head, ecosystem.typecheck?.(project)]);
  const unchecked = { build: head.build, newErrors: [] };
  if (!head.build || !isBuilt(head) || !check) return unchecked;
  const onHead = await runCommand(project.sandbox, head.workspace, check);
  const checked = check.isGuessed ? unchecked : { build: joinSteps([head.build, onHead.step]), newErrors: [] };
  if (succeeded(onHead.step)) return checked;

  const base = await sides.plainBase();
  if (!isBuilt(base)) return unchecked;
  const onBase = await runCommand(project.sandbox, base.workspace, check);
  if (succeeded(onBase.step) && !check.isGuessed) return checked;
  if (onBase.code === null) return unchecked;
  const newErrors = withoutCopies(check.errorsIn(onHead.output), check.errorsIn(onBase.output), (error) => error);
  return { ...unchecked, newErrors: newErrors.slice(0, MAX_TYPE_ERRORS) };
}

async function newTestsPassingOnBase(sides: Sides, onBase?: TestRun, onHead?: TestRun): Promise<string[]> {
  const { project, ecosystem } = sides;
  const known = new Set(onBase?.cases.map(identityOf));
  const added = onHead?.cases.filter((test) => test.status === "passed" && !known.has(identityOf(test))) ?? [];
  if (!onBase || added.length === 0) return [];

  const files: [string, string][] = [];
  for (const { headPath, type } of project.fix.changes) {
    const text = headPath && type === "text" && isTestFile(headPath) && (await project.fix.head.read(headPath));
    if (headPath && text) files.push([headPath, text]);
  }
  if (files.length === 0) return [];
  project.progress("Running the fix's new tests on base");
  const mixed = await sides.baseWith(files);
  if (!isBuilt(mixed)) return [];
  // A test that guards against a hang would hang here.
  const deadline = AbortSignal.timeout(PATIENCE.minimumMs * PATIENCE.factor);
  const passing = passingIn(await runTests(project, ecosystem, mixed, { deadline }));
  return added.filter((test) => passing.has(identityOf(test))).map((test) => test.name);
}
