import { join } from "node:path";
import { startChecks } from "../../ecosystems/checks.ts";
import type { Repository } from "../../git/repository.ts";
import { readConfig } from "../../intake/config.ts";
import { BUILD_STEPS } from "../../judge/build.ts";
import { type RevisionChecks, succeeded, type TestRun } from "../../model/checks.ts";
import type { Snapshot } from "../../model/fix.ts";
import { groupBy } from "../../model/groups.ts";
import { someOf } from "../../model/wording.ts";
import { withScratch } from "../../process/scratch.ts";
import { maskText } from "../../record/mask.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Criterion } from "../events.ts";

/** Each round builds and tests twice. A test that fails half the time then goes unseen once in 32 plans. */
const ROUNDS = 3;

/** Runs a trial's checks with the same revision on both sides, so any difference is the project's own. */
export async function measureRepeatability(
  repository: Repository,
  head: Snapshot,
  alertFiles: string[],
  sandbox: Sandbox,
): Promise<Criterion[]> {
  const { commands, services, service: recipe } = await readConfig(head);
  const fix = { base: head, head, changes: [], description: "" };
  const { root: checkout, stateDir } = repository;
  const request = { sandbox, fix, checkout, stateDir, alertFiles, commands, services, recipe };
  const builds: RevisionChecks[] = [];
  await withScratch(async (scratch) => {
    for (let round = 0; round < ROUNDS && builds.every((build) => !brokenStep(build)); round++) {
      const checks = await startChecks({ ...request, scratch: join(scratch, String(round)) }).observed;
      builds.push(checks.base, checks.head);
    }
  });
  return [repeatableBuild(builds), stableTests(builds.flatMap(({ tests }) => tests))];
}

function brokenStep(checks: RevisionChecks): string | undefined {
  for (const name of BUILD_STEPS) {
    const step = checks[name];
    if (step && !succeeded(step)) {
      return `${step.command ?? name}: ${maskText(step.detail).trim().split("\n").at(-1) || step.status}`;
    }
  }
  return undefined;
}

function repeatableBuild(builds: RevisionChecks[]): Criterion {
  const broken = builds.flatMap((build) => brokenStep(build) ?? []);
  const reason =
    broken.length === 0
      ? `It built in ${builds.length} of ${builds.length} fresh workspaces.`
      : `It failed to build in ${broken.length} of ${builds.length} fresh workspaces (${broken[0]}).`;
  return { criterion: "repeatable_build", met: broken.length === 0, reason };
}

export function stableTests(all: TestRun[]): Criterion {
  const result = (met: boolean, reason: string): Criterion => ({ criterion: "stable_tests", met, reason });
  const runs = all.filter(({ status }) => status !== "absent");
  if (runs.length === 0) return result(false, "No tests ran, so a regression would go unseen.");

  const cases = groupBy(
    runs.flatMap((run) => run.cases),
    ({ file, name }) => `${file}\0${name}`,
  );
  // Tests may share a name, so a steady one has the same number of passes in every run.
  const passesIn = (run: TestRun): Map<string, unknown[]> =>
    groupBy(
      run.cases.filter(({ status }) => status === "passed"),
      ({ file, name }) => `${file}\0${name}`,
    );
  const passes = runs.map(passesIn);
  const flaky = [...cases].filter(([key]) => new Set(passes.map((run) => run.get(key)?.length)).size > 1);
  if (flaky.length > 0) {
    return result(
      false,
      `These passed in only some of ${runs.length} runs: ${someOf(flaky.map(([, [test]]) => `"${test?.name}"`))}.`,
    );
  }
  const passed = runs.filter(({ status }) => status === "passed").length;
  if (passed === runs.length) return result(true, `The tests passed in ${passed} of ${runs.length} runs.`);
  return passed === 0 && passes[0]?.size && runs.every(({ status }) => status === "failed")
    ? result(true, `The same tests passed, and the same failed, in all ${runs.length} runs.`)
    : result(false, `The tests passed in ${passed} of ${runs.length} runs.`);
}
