import { type Step, succeeded, withNotes } from "../model/checks.ts";
import type { Snapshot } from "../model/fix.ts";
import { isTestFile, languageOf } from "../model/language.ts";
import type { ChangedFile, Command, Ecosystem, Installation, Project, Provision, Revision } from "./ecosystem.ts";
import { exported, textsOf, writeWithin } from "./files.ts";
import { leftOutBy, unlessNeeded } from "./left-out.ts";
import type { Program } from "./program.ts";
import { combine, workspaceWith } from "./provision.ts";
import { concealedReceipts } from "./receipts.ts";
import { supplying } from "./recipe/examples.ts";
import { provisionFor, startCommandsOf, withPreparations } from "./recipe/setup.ts";
import { installServices } from "./services.ts";
import { ABSENT, runCommands, unavailable } from "./steps.ts";
import { toolchainOf } from "./toolchains.ts";

/** A revision as far as it got. */
export interface Prepared extends Revision {
  install: Step;
  build: Step | null;
}

export type Build = (revision: Revision, commands: Command[]) => Promise<Revision & { build: Step }>;

export function isBuilt({ build }: Prepared): boolean {
  return build !== null && succeeded(build);
}

export async function installFor(
  project: Project,
  ecosystem: Ecosystem,
  toolchain: Provision | string,
  snapshot: Snapshot,
): Promise<Installation> {
  if (typeof toolchain === "string") return { step: unavailable(toolchain) };
  const [installation, servers] = await Promise.all([
    ecosystem.install(project, snapshot, toolchain),
    installServices(project),
  ]);
  const installed = snapshot === project.fix.base ? installation.step : unlessNeeded(installation.step, project.fix);
  const empty = (await snapshot.emptySubmodules?.()) ?? [];
  const step = withNotes(succeeded(servers.step) ? installed : servers.step, [
    ...(toolchain.notes ?? []),
    ...(servers.step.notes ?? []),
    ...empty.map((path) => `${path} is a submodule that the clone lacks. Run git submodule update --init.`),
  ]);
  const provision = await runnable(
    ecosystem,
    snapshot,
    servers,
    provisionFor(project.setup, servers),
    toolchain,
    installation,
  );
  return { step, services: servers.services, ...provision };
}

/** All that a revision's code is given, with what has to be hidden from it. */
export async function runnable(
  ecosystem: Ecosystem,
  snapshot: Snapshot,
  ...parts: Provision[]
): Promise<Provision & Pick<Installation, "replacedFiles">> {
  // Whatever the project's language, the agent that runs beside it needs Node, which may be outside the system's folders.
  const provision = combine({ toolchains: toolchainOf(process.execPath).toolchains }, ...parts);
  // The checkout's packages were installed with the user's registry settings too, and are not Fixtrial's to rewrite.
  const replacedFiles = await concealedReceipts(
    [...provision.layers.map(({ source }) => source), ...provision.toolchains],
    () => textsOf(snapshot, ecosystem.dependencyFiles),
  );
  return { ...provision, replacedFiles };
}

/** Writes a revision into a new workspace, with any files replaced, and builds it. */
export async function prepare(
  project: Project,
  ecosystem: Ecosystem,
  snapshot: Snapshot,
  installing: Promise<Installation>,
  replacements: Iterable<[file: string, content: string | Buffer]> = [],
  build: Build = (revision, commands) => buildInPlace(project, revision, commands),
): Promise<Prepared> {
  const [folder, installation] = await Promise.all([exported(snapshot, project.scratch), installing]);
  for (const [file, content] of replacements) await writeWithin(folder, file, content);
  const { services, replacedFiles } = installation;
  const revision = { snapshot, workspace: { ...workspaceWith(folder, installation), services, replacedFiles } };
  if (!succeeded(installation.step)) return { ...revision, install: installation.step, build: null };

  const commands = await ecosystem.build(project, revision);
  const built = commands.length > 0 ? await build(revision, commands) : { ...revision, build: ABSENT };
  return { ...built, install: installation.step };
}

export async function buildInPlace(project: Project, revision: Revision, commands: Command[]): ReturnType<Build> {
  project.progress("Building");
  const { workspace } = revision;
  const build = await supplying(project.setup.examples, workspace.env, ({ env, scripts }) =>
    runCommands(project.sandbox, withPreparations(workspace, scripts), commands, {
      keepWrites: true,
      env,
      endsIfWaiting: true,
    }),
  );
  return { ...revision, build };
}

export async function programOf(project: Project, ecosystem: Ecosystem, prepared: Prepared): Promise<Program | null> {
  if (!isBuilt(prepared)) return null;
  const { snapshot } = prepared;
  const workspace = withPreparations(prepared.workspace, project.setup.beforeStart);
  const startCommands = startCommandsOf(project.setup, await ecosystem.startCommands(project, prepared));
  const isBare = project.hasNoManifest && [prepared.install, prepared.build].every((step) => step?.status === "absent");
  return { language: ecosystem.language, snapshot, workspace, directory: project.directory, startCommands, isBare };
}

export async function checkLoad(project: Project, ecosystem: Ecosystem, prepared: Prepared): Promise<Step | null> {
  if (!isBuilt(prepared)) return null;
  const { fix } = project;
  const files: ChangedFile[] = [];
  for (const { basePath, headPath, type } of fix.changes) {
    const path = prepared.snapshot === fix.base ? basePath : headPath;
    if (!path || type !== "text" || languageOf(path) !== ecosystem.language || isTestFile(path)) continue;
    const [text, before] = await Promise.all([
      prepared.snapshot.read(path),
      basePath ? fix.base.read(basePath) : undefined,
    ]);
    if (text !== undefined) files.push({ path, text, before });
  }
  const step = (await ecosystem.load?.(project, prepared, files)) ?? ABSENT;
  // A module need not have the name of its package.
  const mayBeLeftOut = leftOutBy(prepared.install).length > 0 && /cannot find "[^.]/.test(step.detail);
  return mayBeLeftOut ? { ...step, status: "unavailable" } : step;
}
