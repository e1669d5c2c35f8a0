import type { TestRun } from "../model/checks.ts";
import type { Snapshot } from "../model/fix.ts";
import type { Sides } from "./compare.ts";
import type { Ecosystem } from "./ecosystem.ts";
import { installFor, isBuilt, prepare } from "./revision.ts";
import { shell } from "./shell.ts";
import { runTests } from "./test-runs.ts";

export interface TestFile {
  /** From the repository's root. */
  file: string;
  text: string;
}

const DEADLINE_MS = 180_000;

/** Builds each revision anew with one more test file, and runs only that, on the data that the service starts with. */
export async function tryTest(sides: Sides, test: TestFile, script: string): Promise<Record<"base" | "head", TestRun>> {
  const { setup, directory, fix } = sides.project;
  const project = { ...sides.project, setup: { ...setup, beforeTests: setup.beforeStart } };
  const ecosystem: Ecosystem = {
    ...sides.ecosystem,
    tests: async (_project, _revision, results) => [
      {
        argv: shell(script),
        directory,
        label: script,
        ...(await sides.ecosystem.reporting?.(project, script, results)),
      },
    ],
  };
  const toolchain = await ecosystem.toolchain(project);
  const runOn = async (snapshot: Snapshot): Promise<TestRun> => {
    const installing = installFor(project, ecosystem, toolchain, snapshot);
    const prepared = await prepare(project, ecosystem, snapshot, installing, [[test.file, test.text]]);
    if (!isBuilt(prepared)) return { ...(prepared.build ?? prepared.install), cases: [] };
    return runTests(project, ecosystem, prepared, { deadline: AbortSignal.timeout(DEADLINE_MS) });
  };
  const onBase = runOn(fix.base);
  // Without a network each, the two could want the same port.
  if (project.sandbox.isolation === "none") await onBase;
  const [base, head] = await Promise.all([onBase, runOn(fix.head)]);
  return { base, head };
}
