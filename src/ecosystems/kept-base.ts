// What base's own code makes is kept, so that the next fix for the same alert waits for neither its build nor its tests.
import { cp, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Step, TestRun } from "../model/checks.ts";
import { packagePath } from "../process/installation.ts";
import { cached } from "./cache.ts";
import type { Ecosystem, Project, Revision } from "./ecosystem.ts";
import { readWithin, writeWithin } from "./files.ts";
import type { Recording } from "./program.ts";
import { type Build, buildInPlace, type Prepared } from "./revision.ts";
import { runTests } from "./test-runs.ts";

export interface FirstRun {
  tests: TestRun;
  /** How long it took when it really ran, which tells how long to wait for head's tests. */
  milliseconds: number;
}

/** What decides base's results, besides its revision and its workspace. */
export interface Conditions {
  recording: Recording | undefined;
  settings: unknown;
}

/** Each alert has entries of its own, and its fixes come within days of each other. */
const KEPT_DAYS = 3;
/** The state folder is inside the checkout, and tools leave a folder of this name alone when they look for tests. */
const BUILT = "node_modules";

async function keyOf(
  project: Project,
  { snapshot, workspace }: Revision,
  { recording, settings }: Conditions,
): Promise<unknown> {
  const { layers, toolchains, env } = workspace;
  // Installed packages and Fixtrial's own sensors can change in place.
  const changed = await Promise.all(
    [packagePath("dist/sensors"), ...layers.map(({ source }) => source)].map(
      async (path) => (await stat(path)).mtimeMs,
    ),
  );
  const edits = [...(recording?.edits ?? [])];
  const { directory, sandbox } = project;
  return [
    snapshot.revision,
    edits,
    directory,
    sandbox.isolation,
    settings,
    layers,
    toolchains,
    env,
    changed,
    process.version,
  ];
}

/** Builds base in the cache, unless a build that passed is there. Jobs' later writes to it are thrown away. */
export function keptBuild(project: Project, conditions: Conditions): Build {
  return async (revision, commands) => {
    // Without a sandbox, a build may name the folder that it ran in.
    if (project.sandbox.isolation === "none") return buildInPlace(project, revision, commands);
    const within = (entry: string): Revision => ({
      ...revision,
      workspace: { ...revision.workspace, folder: join(entry, BUILT) },
    });
    let fresh: Step | undefined;
    const entry = await cached(project.cacheDir, {
      name: "base-build",
      key: [await keyOf(project, revision, conditions), commands],
      label: "base's build",
      keptDays: KEPT_DAYS,
      async fill(into) {
        const { folder } = within(into).workspace;
        await revision.snapshot.exportTo(folder);
        for (const [file, text] of conditions.recording?.edits ?? []) await writeWithin(folder, file, text);
        fresh = (await buildInPlace(project, within(into), commands)).build;
        await writeFile(join(into, "build.json"), JSON.stringify(fresh));
        return fresh;
      },
    });
    if (entry.step.status !== "passed") return { ...revision, build: fresh ?? entry.step };
    const build = Step.parse(JSON.parse(await readFile(join(entry.folder, "build.json"), "utf8")));
    return { ...within(entry.folder), build };
  };
}

/** Base's first test run, with its recording. A run that passed is kept. */
export async function firstRun(
  project: Project,
  ecosystem: Ecosystem,
  base: Prepared,
  conditions: Conditions,
): Promise<FirstRun> {
  const { recording } = conditions;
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

  let fresh: FirstRun | undefined;
  const entry = await cached(project.cacheDir, {
    name: "base-tests",
    key: await keyOf(project, base, conditions),
    label: "base's tests",
    keptDays: KEPT_DAYS,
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
