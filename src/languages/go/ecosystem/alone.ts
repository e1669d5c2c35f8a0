// Builds the program that calls a few packages, and only what those import.
import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { toolsFolder } from "../../../ecosystems/downloads.ts";
import type { Command, Project, Provision, Revision } from "../../../ecosystems/ecosystem.ts";
import { exported, inRepository, readWithin, textOf, writeWithin } from "../../../ecosystems/files.ts";
import type { CallerSource, Compiled } from "../../../ecosystems/program.ts";
import { quote, shell } from "../../../ecosystems/shell.ts";
import { type Ran, runCommand } from "../../../ecosystems/steps.ts";
import { causeIn } from "../../../model/causes.ts";
import { type Step, succeeded } from "../../../model/checks.ts";
import type { Fix } from "../../../model/fix.ts";
import { isTestFile } from "../../../model/language.ts";
import { isWithin } from "../../../model/paths.ts";
import { workspaceAt } from "../../../sandbox/workspace.ts";
import { distinct } from "../../../weaknesses/grammar/text.ts";
import { importedBy } from "../grammar.ts";
import { type Module, moduleOf } from "./module.ts";
import { errorsIn, filesToEmbed, functionAt, supplyPackages, withBlankImport, without } from "./left-out.ts";
import { download } from "./install.ts";
import { overlayFor } from "./overlay.ts";

/** Without cgo no compiler but Go's own runs, so nothing of the fix's can write to the cache that all trials share. */
const SETTINGS = { CGO_ENABLED: "0", GOWORK: "off" };
/** Code that is not optimised, and has no debugging data, compiles in about two thirds of the time. */
const QUICKLY = ["-gcflags=all=-N -l -dwarf=false", "-ldflags=-s -w"];
const NOT_THE_CODE = /GOPROXY=off|requires go >=|build constraints exclude|no space left/;
/** For each trial, the functions that do not compile on base. */
const leftOutOf = new WeakMap<Fix, Set<string>>();

export async function buildCaller(
  project: Project,
  revision: Revision,
  go: Provision,
  source: CallerSource,
): Promise<Compiled> {
  const { workspace, snapshot } = revision;
  const module = await moduleOf(join(source.entry, "main.go"), snapshot);
  const [cache, modules] = [join(toolsFolder(project), "go-build"), join(project.cacheDir, "go-packages")];
  const [folder, overlay] = await Promise.all([
    mkdtemp(join(project.scratch, "caller-")),
    overlayFor(project, go),
    ...[cache, modules].map((each) => mkdir(each, { recursive: true })),
  ]);
  const flags = ["-buildvcs=false -modcacherw -trimpath", ...(await modeOf(module, revision))].join(" ");
  const env = { ...SETTINGS, GOFLAGS: flags, GOMODCACHE: modules, GOCACHE: cache };
  const fromModule = (path: string): string => `./${posix.relative(`/${module.folder}`, `/${path}`)}`;
  await supplyPackages(revision, module);
  const fetched = await fetchImports(project, revision, go, module, source, env);
  if (!succeeded(fetched)) throw new Error(`Go's modules cannot be downloaded: ${causeIn(fetched.detail).what}`);

  const binary = join(folder, "caller");
  const build = async (files: Map<string, string>, targets: string[]): Promise<Ran> => {
    const Replace = { ...overlay.replacements };
    for (const [file, text] of files) {
      Replace[fromModule(file)] = join(folder, "source", file);
      await writeWithin(folder, join("source", file), text);
    }
    await writeFile(join(folder, "overlay.json"), JSON.stringify({ Replace }));
    const argv = ["go", "build", `-overlay=${join(folder, "overlay.json")}`, ...QUICKLY, ...targets];
    const command = { argv, directory: module.folder, env, label: "go build", unavailable: NOT_THE_CODE };
    const options = { readable: [overlay.folder], writable: [folder, cache, modules] };
    const ran = await runCommand(project.sandbox, workspace, command, options);
    const added = filesToEmbed(ran.output, module).filter((file) => !files.has(file));
    for (const file of added) files.set(file, "");
    return added.length > 0 ? build(files, targets) : ran;
  };

  project.progress("Building");
  const leftOut = leftOutOf.get(project.fix) ?? new Set<string>();
  leftOutOf.set(project.fix, leftOut);
  const { files } = source;
  const current = async (file: string): Promise<string> => files.get(file) ?? textOf(snapshot, file);
  for (;;) {
    const { step, output } = await build(files, ["-o", binary, fromModule(source.entry)]);
    if (succeeded(step)) return { argv: [binary], folders: [folder], leftOut: [...leftOut] };
    let isMended = false;
    for (const error of step.status === "failed" ? errorsIn(output, module) : []) {
      const text = await current(error.file);
      const name = functionAt(error, text);
      // Only base says what cannot compile here. Anything else that fails on head is the fix's doing.
      if (name && snapshot === project.fix.base && !error.message.includes("fixtrial")) leftOut.add(name);
      const mended = name ? without(leftOut, error.file, text) : leftOut.size > 0 && withBlankImport(text, error);
      if (mended && mended !== text) files.set(error.file, mended);
      isMended ||= Boolean(mended) && mended !== text;
    }
    if (isMended) continue;
    const written =
      leftOut.size === 0 && (await build(new Map(), ["-o", "/dev/null", ...source.packages.map(fromModule)]));
    if (written && written.step.status === "failed") return { failure: written.step.detail };
    throw new Error(`The program that calls the code does not build: ${step.detail}`);
  }
}

/** Code from before modules gets a `go.mod` in its throw-away copy, and today's releases of what it imports. */
async function modeOf(module: Module, { snapshot, workspace }: Revision): Promise<string[]> {
  if (module.text === undefined && !(await readWithin(workspace.folder, "go.mod")))
    await writeWithin(workspace.folder, "go.mod", `module ${module.name}\n\ngo 1.16\n`);
  const has = async (file: string): Promise<boolean> =>
    (await snapshot.read(inRepository(module.folder, file))) !== undefined;
  const version = Number(/^go 1\.(\d+)/m.exec(module.text ?? "")?.[1] ?? 0);
  // Go completes the `go.sum` of an old module, which lacks what later releases ask for.
  return version >= 17 || (version >= 14 && (await has("vendor/modules.txt"))) ? [] : ["-mod=mod"];
}

/** Listing base's packages and the fix's imports downloads the modules that hold them, and runs nothing. */
async function fetchImports(
  project: Project,
  { snapshot, workspace }: Revision,
  go: Provision,
  module: Module,
  { files, packages }: CallerSource,
  env: Record<string, string>,
): Promise<Step> {
  const { base, changes } = project.fix;
  const changed = await Promise.all(
    changes.map(async ({ headPath }) =>
      headPath?.endsWith(".go") && !isTestFile(headPath) ? textOf(snapshot, headPath) : "",
    ),
  );
  const hosts = [...files].flatMap(([file, text]) => (posix.basename(file).startsWith("fixtrial_") ? text : []));
  const imports = distinct([...(snapshot === base ? [] : changed), ...hosts].flatMap(importedBy)).filter(
    (name) => /^[^/]+\./.test(name) && !isWithin(name, module.name),
  );
  const manifests = ["go.mod", "go.sum"].map((name) => inRepository(module.folder, name));
  const staging = snapshot === base ? workspace.folder : await exported(base, project.scratch, true);
  if (snapshot !== base) await supplyPackages({ snapshot: base, workspace: workspaceAt(staging) }, module);
  const copy = async (from: string, to: string): Promise<void> => {
    for (const file of from === to ? [] : manifests) await writeWithin(to, file, (await readWithin(from, file)) ?? "");
  };
  await copy(workspace.folder, staging);
  const targets = packages.map((folder) => `./${posix.relative(`/${module.folder}`, `/${folder}`)}`);
  const script = `go list -e -deps -f '{{with .Error}}{{.}}{{end}}' ${[...targets, ...imports].map(quote).join(" ")} >"$TMPDIR/errors" && ! grep -E '(Get|reading) "?https?:' "$TMPDIR/errors"`;
  const command: Command = {
    argv: shell(script),
    directory: module.folder,
    env: { ...env, GOCACHE: "/tmp/go-build" },
    label: "go list",
  };
  const step = await download(project, staging, go, command, snapshot === base, env.GOMODCACHE ?? "");
  await copy(staging, workspace.folder);
  return step;
}
