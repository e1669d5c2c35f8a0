import { mkdir } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import type { Recipe, ServiceName } from "../intake/recipe.ts";
import { type Checks, succeeded, type TestRun } from "../model/checks.ts";
import type { Fix } from "../model/fix.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { type Alone, programsAlone } from "./alone.ts";
import { compare, type Sides } from "./compare.ts";
import { type Commands, configure } from "./configured.ts";
import { whyNoDownloads } from "./downloads.ts";
import type { Project } from "./ecosystem.ts";
import { firstRun, keptBuild } from "./kept-base.ts";
import { locate } from "./locate.ts";
import type { Program, Recording } from "./program.ts";
import { setupOf } from "./recipe/setup.ts";
import { installFor, isBuilt, type Prepared, prepare, programOf } from "./revision.ts";
import { type TestFile, tryTest } from "./try-test.ts";

export interface ChecksRequest {
  sandbox: Sandbox;
  fix: Fix;
  /** The user's checkout, whose installed dependencies are reused. It is only read. */
  checkout: string;
  stateDir: string;
  /** For workspaces. The caller removes it once `observed` has settled and the programs are no longer needed. */
  scratch: string;
  alertFiles: string[];
  recording?: Recording | undefined;
  commands?: Commands | undefined;
  /** For a caller that needs only the programs. */
  withoutTests?: boolean | undefined;
  /** Nothing is installed or built until a result is asked for. */
  onDemand?: boolean | undefined;
  /** Servers that every build, test run and start gets afresh. By default, those that the project needs. */
  services?: ServiceName[] | undefined;
  recipe?: Recipe | undefined;
  progress?: ((text: string) => void) | undefined;
}

export interface RunningChecks {
  /** As soon as the revision is installed and built; null when it cannot be. */
  base: Promise<Program | null>;
  head: Promise<Program | null>;
  /** When base's first test run has ended, or cannot happen. */
  recorded: Promise<void>;
  observed: Promise<Checks>;
  /** Both revisions as they are in git, with only these imports installed. */
  alone: Alone;
  /** Another build of a revision, with these files replaced. Null where it has no build step, or that one fails. */
  rebuilt(side: "base" | "head", edits: Map<string, string>): Promise<Program | null>;
  /** Adds one test file to each revision, and runs it with this command from the package's folder. */
  tryTest(test: TestFile, script: string): Promise<Record<"base" | "head", TestRun>>;
}

/** Installs, builds, loads and tests base and head side by side. */
export function startChecks(request: ChecksRequest): RunningChecks {
  const started = once(() => begin(request));
  const program = async (side: "base" | "head"): Promise<Program | null> => {
    const sides = await started();
    return programOf(sides.project, sides.ecosystem, await sides[side]);
  };
  const parts = {
    base: once(() => program("base")),
    head: once(() => program("head")),
    recorded: once(async () => (await started()).firstRun.then(() => undefined)),
    observed: once(async () => compare(await toCheck(request, started))),
  };
  if (!request.onDemand) for (const start of Object.values(parts)) void start();
  return {
    get base() {
      return parts.base();
    },
    get head() {
      return parts.head();
    },
    get recorded() {
      return parts.recorded();
    },
    get observed() {
      return parts.observed();
    },
    alone: programsAlone(() => openProject(request)),
    async rebuilt(side, edits) {
      const sides = await started();
      if ((await sides[side]).build?.status !== "passed") return null;
      return programOf(sides.project, sides.ecosystem, await sides[`${side}With`](edits));
    },
    tryTest: async (test, script) => tryTest(await started(), test, script),
  };
}

/** A fault reaches whoever awaits the work, however late, and is not an unhandled rejection before that. */
function once<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let result: Promise<Result> | undefined;
  return () => {
    if (!result) void (result = work()).catch(() => {});
    return result;
  };
}

/** The package that the alerts are in, and how to work with it. Nothing is installed or run. */
async function openProject(request: ChecksRequest): Promise<Pick<Sides, "project" | "ecosystem">> {
  const { fix } = request;
  const changed = fix.changes.flatMap((change) => change.basePath ?? change.headPath ?? []);
  const affectedFiles = [...new Set([...request.alertFiles, ...changed])];
  const [located, cacheDir] = await Promise.all([
    locate(fix.base, affectedFiles),
    cacheFolder(request),
    mkdir(request.scratch, { recursive: true }),
  ]);
  const ecosystem = configure(located.ecosystem, request.commands ?? {});
  if (request.withoutTests) ecosystem.tests = async () => [];
  const project: Project = {
    sandbox: request.sandbox,
    fix,
    checkout: resolve(request.checkout),
    scratch: resolve(request.scratch),
    cacheDir,
    directory: located.directory,
    hasNoManifest: located.hasNoManifest,
    withoutTests: request.withoutTests,
    affectedFiles,
    setup: await setupOf({
      base: fix.base,
      directory: located.directory,
      isolation: request.sandbox.isolation,
      services: request.services,
      recipe: request.recipe ?? {},
    }),
    progress: request.progress ?? (() => {}),
  };
  return { project, ecosystem };
}

/** Where base fails on the oldest toolchain that loads the sensor, the checks run on the still older one that it asks for. */
async function toCheck(request: ChecksRequest, started: () => Promise<Sides>): Promise<Sides> {
  const watched = await started();
  const isTooNew = typeof watched.toolchain !== "string" && watched.toolchain.isTooNew;
  if (!isTooNew || whyNoDownloads()) return watched;
  const [passing, failing] = await progressOfBase(watched);
  if (failing === 0) return watched;
  const older = await begin({ ...request, recording: undefined }, true);
  const [passingThere] = await progressOfBase(older);
  if (passingThere > passing) return older;
  // Its workspaces are removed once the checks have ended.
  await Promise.allSettled([older.head]);
  return watched;
}

/** How many of base's steps and tests pass, and how many do not. */
async function progressOfBase(sides: Sides): Promise<[passing: number, failing: number]> {
  const [{ install, build }, run] = [await sides.base, (await sides.firstRun)?.tests];
  const cases = (run?.cases ?? []).filter(({ status }) => status !== "skipped");
  const results = [...[install, build, run ?? null].map(succeeded), ...cases.map(({ status }) => status === "passed")];
  const passing = results.filter(Boolean).length;
  return [passing, results.length - passing];
}

async function begin(request: ChecksRequest, isUnwatched = false): Promise<Sides> {
  const { fix, recording } = request;
  const { project: opened, ecosystem } = await openProject(request);
  const project = { ...opened, isUnwatched };
  const toolchain = await ecosystem.toolchain(project);
  const baseInstall = installFor(project, ecosystem, toolchain, fix.base);
  const headInstall = installFor(project, ecosystem, toolchain, fix.head);
  const headWith: Sides["headWith"] = (files) => prepare(project, ecosystem, fix.head, headInstall, files);
  const head = headWith([]);
  const baseWith: Sides["baseWith"] = (files) => prepare(project, ecosystem, fix.base, baseInstall, files);
  let plain: Promise<Prepared> | undefined;
  const plainBase = (): Promise<Prepared> => (plain ??= baseWith([]));
  const conditions = { recording, settings: [request.commands, request.services, request.recipe] };
  const base = recording?.edits.size
    ? prepare(project, ecosystem, fix.base, baseInstall, recording.edits, keptBuild(project, conditions)).then(
        (edited) => (isBuilt(edited) ? edited : plainBase()),
      )
    : plainBase();

  const first = base.then((prepared) => {
    if (!isBuilt(prepared)) return undefined;
    if (!request.withoutTests) project.progress("Running the tests");
    return firstRun(project, ecosystem, prepared, conditions);
  });
  return {
    project,
    ecosystem,
    base,
    head,
    firstRun: first,
    isRecorded: recording !== undefined,
    toolchain,
    plainBase,
    baseWith,
    headWith,
  };
}

/** A fix that commits files into the state folder would fill the cache itself when it is checked out. */
async function cacheFolder({ fix, checkout, stateDir, scratch }: ChecksRequest): Promise<string> {
  const folder = resolve(stateDir, "dependencies");
  const path = relative(checkout, folder);
  const planted = fix.changes.some(({ headPath }) => {
    return headPath !== null && (headPath.startsWith(`${path}/`) || `${path}/`.startsWith(`${headPath}/`));
  });
  return planted ? join(resolve(scratch), "dependencies") : folder;
}
