import { cp, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { TestRun } from "../model/checks.ts";
import { packagePath } from "../process/installation.ts";
import { cached } from "./cache.ts";
import type { Ecosystem, Project } from "./ecosystem.ts";
import { readWithin } from "./files.ts";
import type { Recording } from "./program.ts";
import type { Prepared } from "./revision.ts";
import { runTests } from "./test-runs.ts";

export interface FirstRun {
  tests: TestRun;
  /** How long it took when it really ran, which tells how long to wait for head's tests. */
  milliseconds: number;
}

/**
 * Base's first test run, with its recording. A run that passed is kept, so that the next fix for the same alert need
 * not wait for it. Only base's own code ever writes what is kept.
 */
export async function firstRun(
  project: Project,
  ecosystem: Ecosystem,
  base: Prepared,
  recording: Recording | undefined,
  settings: unknown,
): Promise<FirstRun> {
  const run = async (): Promise<FirstRun> => {
    const began = performance.now();
    const { readable, writable } = recording ?? {};
    const tests = await runTests(project, ecosystem, base, {
      env: recording?.env(base.workspace.env),
      readable,
      writable,
    });
    return { tests, milliseconds: performance.now() - began };
  };
  const [folder] = recording?.writable ?? [];
  if (!recording || !folder) return run();

  const { layers, toolchains, env } = base.workspace;
  // Installed packages and Fixtrial's own sensors can change in place.
  const changed = await Promise.all(
    [packagePath("dist/sensors"), ...layers.map(({ source }) => source)].map(
      async (path) => (await stat(path)).mtimeMs,
    ),
  );
  const key = [
    base.snapshot.revision,
    [...recording.edits],
    project.directory,
    project.sandbox.isolation,
    settings,
    layers,
    toolchains,
    env,
    changed,
    process.version,
  ];
  let fresh: FirstRun | undefined;
  const entry = await cached(project.cacheDir, {
    name: "base-tests",
    key,
    label: "base's tests",
    async fill(into) {
      fresh = await run();
      await writeFile(join(into, "run.json"), JSON.stringify(fresh));
      await writeFile(join(into, "events"), (await readWithin(folder, "events")) ?? "");
      return fresh.tests;
    },
  });
  if (fresh) return fresh;
  // Another trial in this process may have been running them, and seen them fail.
  if (entry.step.status !== "passed") return run();
  const kept = JSON.parse(await readFile(join(entry.folder, "run.json"), "utf8")) as FirstRun;
  await cp(join(entry.folder, "events"), join(folder, "events"));
  return { tests: TestRun.parse(kept.tests), milliseconds: Number(kept.milliseconds) };
}
