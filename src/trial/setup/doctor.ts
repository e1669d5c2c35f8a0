import { join } from "node:path";
import { causeIn } from "../../model/causes.ts";
import { checkoutFiles } from "../../ecosystems/checkout.ts";
import { locate } from "../../ecosystems/locate.ts";
import { detectNeeds } from "../../ecosystems/recipe/detect.ts";
import { findServer, notInstalled } from "../../ecosystems/services.ts";
import { whyNoDownloads } from "../../ecosystems/downloads.ts";
import { openRepository, type Repository, UNSHALLOW } from "../../git/repository.ts";
import { makeStateFolder } from "../../git/state-folder.ts";
import { type Config, readConfig } from "../../intake/config.ts";
import type { Step } from "../../model/checks.ts";
import { InputError } from "../../model/errors.ts";
import type { Snapshot } from "../../model/fix.ts";
import { planOracle } from "../../oracle/plan.ts";
import { rehearse } from "../../oracle/recipe/rehearse.ts";
import { readProject } from "../../oracle/discover/project.ts";
import { withScratch } from "../../process/scratch.ts";
import { openSandbox } from "../../sandbox/open.ts";
import { type TrialContext, startRevisions } from "../context.ts";
import { FIXED_SEED, type Settings } from "../options.ts";
import type { SetupOptions } from "./init.ts";
import { anchorOf } from "./main-package.ts";

export interface Diagnosis {
  check: string;
  /** A `problem` would stop a trial. With a `warning` it runs, and decides less often. */
  status: "ok" | "warning" | "problem";
  /** With the remedy, when there is something to mend. */
  detail: string;
}

/** Goes through what a trial needs, on HEAD with the working tree's configuration. */
export async function doctor(options: SetupOptions & Pick<Settings, "sandbox">): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  const attempt = async <Result>(
    check: string,
    work: () => Promise<Result>,
    describe: (result: Result) => string,
  ): Promise<Result | undefined> => {
    try {
      const result = await work();
      found.push({ check, status: "ok", detail: describe(result) });
      return result;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      found.push({ check, status: "problem", detail: error.message });
      return undefined;
    }
  };

  const sandbox = await attempt(
    "sandbox",
    () => openSandbox(options.sandbox),
    ({ isolation }) => isolation,
  );
  const opened = await attempt(
    "repository",
    () => openHead(options),
    ({ repository }) => repository.root,
  );
  if (!opened) return found;
  const { repository, head, anchors } = opened;
  if (repository.shallow)
    found.push({ check: "history", status: "warning", detail: `A shallow clone may lack the base: ${UNSHALLOW}` });
  const files = repository.bare ? head : checkoutFiles({ checkout: repository.root });
  const config = await attempt(
    "configuration",
    () => readConfig(files),
    () => "valid",
  );
  if (!config) return found;
  found.push(...(await uncommitted(config, head)), ...(await servers(config, head, anchors)));
  if (!sandbox) return found;

  const fix = { base: head, head, changes: [], description: "" };
  const context = { repository, config, alerts: [], fix, sandbox, seed: FIXED_SEED, progress: options.progress };
  return [...found, ...(await withScratch((scratch) => tryProject({ ...context, scratch }, anchors)))];
}

async function openHead(options: SetupOptions): Promise<{ repository: Repository; head: Snapshot; anchors: string[] }> {
  const repository = await openRepository(options.repo ?? ".", options.stateDir);
  const head = repository.snapshot(await repository.commit("HEAD"));
  makeStateFolder(repository.stateDir, "records");
  return { repository, head, anchors: await anchorOf(head, options.package) };
}

async function uncommitted(config: Config, head: Snapshot): Promise<Diagnosis[]> {
  const committed = await readConfig(head).catch(() => undefined);
  const detail = "fixtrial.yml differs from HEAD. Commit it: a trial reads it from the base revision.";
  return JSON.stringify(committed) === JSON.stringify(config)
    ? []
    : [{ check: "configuration", status: "warning", detail }];
}

async function servers({ services }: Config, head: Snapshot, anchors: string[]): Promise<Diagnosis[]> {
  const wanted = services ?? (await detectNeeds(head, (await locate(head, anchors)).directory)).services;
  return wanted.map((name) => {
    const program = findServer(name) ?? (whyNoDownloads() ? undefined : "from conda-forge");
    return {
      check: name,
      status: program ? "ok" : services ? "problem" : "warning",
      detail: program ?? notInstalled(name),
    };
  });
}

async function tryProject(context: TrialContext, anchors: string[]): Promise<Diagnosis[]> {
  const { fix, config, sandbox, scratch, seed } = context;
  const revisions = startRevisions(context, anchors);
  const [{ base }, program] = await Promise.all([revisions.observed, revisions.base]);
  const [tests] = base.tests;
  const found = [
    ofStep("install", base.install, "problem"),
    ...(base.build ? [ofStep("build", base.build, "problem")] : []),
    ...(tests ? [ofStep("test", tests, "warning")] : []),
  ];
  if (!program) return found;
  const [start] = program.startCommands;
  if (!start)
    return [...found, { check: "service", status: "ok", detail: "none, so its functions are called directly" }];

  context.progress?.("Starting the service");
  const recipe = config.service;
  const plan = await planOracle({ fix, targets: [], scratch: join(scratch, "plan"), seed, recipe });
  const { started, gaps } = await rehearse(
    { ...plan, project: await readProject(fix.base, anchors) },
    sandbox,
    program,
  );
  // What was only guessed to be a service may be a library's command.
  const status = started || Object.keys(recipe).length > 0 ? "problem" : "warning";
  const faults = gaps.map(
    ({ reason, next_step }): Diagnosis => ({ check: "service", status, detail: `${reason} ${next_step}` }),
  );
  const works = ["starts", recipe.login && "logs in", recipe.requests && "answers its requests"].filter(Boolean);
  return [
    ...found,
    ...(faults.length > 0 ? faults : [{ check: "service", status: "ok", detail: works.join(", ") } as const]),
  ];
}

function ofStep(
  check: "install" | "build" | "test",
  { status, command, detail, notes }: Step,
  gravity: Diagnosis["status"],
): Diagnosis {
  if (status === "passed" || status === "absent")
    return notes
      ? { check, status: "warning", detail: notes.join(" ") }
      : { check, status: "ok", detail: command ?? "none" };
  if (!command) return { check, status: gravity, detail };
  const otherwise = `It runs in the sandbox, without the machine's variables. Mend it, or set commands.${check} in fixtrial.yml.`;
  const { what, remedy = otherwise } = causeIn(detail);
  return { check, status: gravity, detail: `${command} ${status.replace("_", " ")}: ${what} ${remedy}` };
}
