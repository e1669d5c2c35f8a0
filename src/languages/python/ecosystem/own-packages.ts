// Installs base's own packages through their build backends. An editable install points at the workspace, whose path is the
// same for every revision, so each revision imports its own files.
import { cp, readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { causeIn } from "../../../model/causes.ts";
import { succeeded } from "../../../model/checks.ts";
import type { Snapshot } from "../../../model/fix.ts";
import { WORKSPACE_ROOT } from "../../../sandbox/workspace.ts";
import type { Command, Project, Revision } from "../../../ecosystems/ecosystem.ts";
import { folderOf, parsed, readWithin, textOf } from "../../../ecosystems/files.ts";
import { workspaceWith } from "../../../ecosystems/provision.ts";
import { quote, shell } from "../../../ecosystems/shell.ts";
import { runCommand } from "../../../ecosystems/steps.ts";
import type { Installer } from "./fetch.ts";
import { extrasIn, FOR_TESTS, nameOf } from "./requirements.ts";

interface PyProject {
  project?: { name?: string };
  "build-system"?: { requires?: string[] };
  tool?: { poetry?: { name?: string; "package-mode"?: boolean } };
}

/** Names the folder of the files that the backends made, such as extensions and `_version.py`. */
export const BUILT_FILES = "FIXTRIAL_BUILT_FILES";
const LEFTOVERS = /(^|\/)(\.venv|\.eggs|build|target|node_modules|__pycache__|[^/]+\.egg-info)\//;
const NATIVE_SOURCE = /\.(c|cc|cpp|h|hpp|pyx|pxd|pxi|rs)$/;
/** Many backends take the version from git. It is high, so that no plugin asks the index for a newer release of the project. */
const AS_REPOSITORY =
  "git init -q && git add -Af && git -c user.name=base -c user.email=base@localhost commit -qm base && git tag -f 999.0.0";

async function pyprojectOf(base: Snapshot, folder: string): Promise<PyProject> {
  return parsed<PyProject>(await textOf(base, folder, "pyproject.toml"), (await import("smol-toml")).parse) ?? {};
}

export async function hasBackend(base: Snapshot, folder: string): Promise<boolean> {
  const [pyproject, script] = await Promise.all([pyprojectOf(base, folder), textOf(base, folder, "setup.py")]);
  // An application may have a setup.py that is an installer of its own.
  if (/setuptools|distutils/.test(script)) return true;
  return pyproject["build-system"] !== undefined && pyproject.tool?.poetry?.["package-mode"] !== false;
}

interface Own {
  /** What the backends say that the packages need, with the extras for tests. */
  packages: string[];
  notes: string[];
}

/** `staging` holds base. The names in `local` are other packages of the repository, and are installed from it too. */
export async function installOwn(
  project: Project,
  staging: string,
  install: Installer,
  local: string[],
  extras: string[],
): Promise<Own> {
  const { base } = project.fix;
  await inStaging(project, staging, AS_REPOSITORY);
  const folders = [project.directory];
  for (const file of local.length > 0 ? await base.files() : []) {
    if (posix.basename(file) !== "pyproject.toml" || folderOf(file) === project.directory) continue;
    const { project: declared, tool } = await pyprojectOf(base, folderOf(file));
    if (local.includes(nameOf(declared?.name ?? tool?.poetry?.name ?? ""))) folders.push(folderOf(file));
  }

  const notes: string[] = [];
  const tools: string[] = [];
  for (const folder of folders) {
    if (!(await hasBackend(base, folder))) continue;
    const step = await install({
      packages: [`-e ${join(project.sandbox.isolation === "none" ? staging : WORKSPACE_ROOT, folder)}`],
      pins: [],
      withoutDependencies: true,
    });
    if (!succeeded(step))
      notes.push(
        `The package in ${folder || "the root"} runs from its files, as it does not build: ${causeIn(step.detail).what}`,
      );
    if (changesNativeCode(project))
      tools.push("setuptools", ...((await pyprojectOf(base, folder))["build-system"]?.requires ?? []));
  }
  const metadata = await editableMetadata(staging);
  const own = new Set([...local, ...metadata.map((text) => nameOf(/^Name: (.*)/m.exec(text)?.[1] ?? ""))]);
  const needed = metadata
    .flatMap((text) => requiredIn(text, extras))
    .filter((line) => !own.has(nameOf(line)) && !/@ *file:/.test(line));
  return { packages: [...needed, ...tools], notes };
}

async function editableMetadata(staging: string): Promise<string[]> {
  const [version = ""] = await readdir(join(staging, ".venv/lib")).catch(() => []);
  const site = join(staging, ".venv/lib", version, "site-packages");
  const infos = (await readdir(site).catch(() => [])).filter((name) => name.endsWith(".dist-info"));
  const texts = infos.map(
    async (info) => (await readWithin(site, `${info}/direct_url.json`)) && readWithin(site, `${info}/METADATA`),
  );
  return (await Promise.all(texts)).filter((text) => typeof text === "string");
}

/** The requirements of a package's metadata that hold for these extras, those for tests, and any that they name in turn. */
function requiredIn(metadata: string, extras: string[]): string[] {
  const EXTRA = /extra *== *["']([^"']+)["']/g;
  const [headers = ""] = metadata.split(/\r?\n\r?\n/);
  const name = nameOf(/^Name: (.*)/m.exec(headers)?.[1] ?? "");
  const isWanted = (extra: string): boolean => FOR_TESTS.test(extra) || extras.includes(nameOf(extra));
  const lines = [...headers.matchAll(/^Requires-Dist: (.*)/gm)]
    .map(([, line = ""]) => line.trim())
    .filter((line) => !line.match(EXTRA) || [...line.matchAll(EXTRA)].some(([, extra = ""]) => isWanted(extra)));
  const further = lines
    .filter((line) => nameOf(line) === name)
    .flatMap(extrasIn)
    .filter((extra) => !isWanted(extra));
  if (further.length > 0) return requiredIn(metadata, [...extras, ...further]);
  return lines.map((line) => line.replace(EXTRA, 'python_version > "0"'));
}

/** Copies what the backends made out of `staging`. */
export async function keepBuiltFiles(project: Project, staging: string, into: string): Promise<void> {
  const tracked = new Set(await project.fix.base.files());
  const made = (await inStaging(project, staging, "git ls-files -z --others --exclude=/.venv"))
    .split("\0")
    .slice(0, -1);
  // A module that was compiled from Python would stand in for the fix's version of it.
  const isCompiledModule = (file: string): boolean => tracked.has(file.replace(/(\.[\w-]+)?\.so$/, ".py"));
  for (const file of made.filter((each) => !LEFTOVERS.test(each) && !isCompiledModule(each) && !each.endsWith("/")))
    await cp(join(staging, file), join(into, file), { verbatimSymlinks: true });
}

async function inStaging(project: Project, staging: string, script: string): Promise<string> {
  const command = { argv: shell(script), directory: "", label: script };
  return (await runCommand(project.sandbox, workspaceWith(staging), command, { keepWrites: true })).output;
}

export function changesNativeCode({ fix }: Project): boolean {
  return fix.changes.some(({ basePath, headPath }) => NATIVE_SOURCE.test(headPath ?? basePath ?? ""));
}

/** Each revision gets what base's backends made. Extensions are compiled again, offline, when the fix changes their source. */
export async function build(project: Project, { workspace }: Revision): Promise<Command[]> {
  const built = workspace.env[BUILT_FILES];
  if (!built) return [];
  const copy = { argv: shell(`cp -RPn ${quote(built)}/. . || true`), directory: "", label: "pip install -e ." };
  const compile = "python3 setup.py build_ext --inplace --force";
  return changesNativeCode(project)
    ? [copy, { argv: shell(compile), directory: project.directory, label: compile }]
    : [copy];
}
