// Builds the program that calls a few packages, and only what those import.
import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { toolsFolder } from "../../../ecosystems/downloads.ts";
import type { Command, Project, Provision, Revision } from "../../../ecosystems/ecosystem.ts";
import { exported, folderOf, inRepository, readWithin, textOf, writeWithin } from "../../../ecosystems/files.ts";
import type { CallerSource, Compiled } from "../../../ecosystems/program.ts";
import { quote, shell } from "../../../ecosystems/shell.ts";
import { type Ran, runCommand } from "../../../ecosystems/steps.ts";
import { causeIn } from "../../../model/causes.ts";
import { type Step, succeeded } from "../../../model/checks.ts";
import { isTestFile } from "../../../model/language.ts";
import { distinct } from "../../../weaknesses/grammar/text.ts";
import { importedBy } from "../grammar.ts";
import { type Module, moduleOf } from "../module.ts";
import { download } from "./install.ts";
import { overlayFor } from "./overlay.ts";

/** Without cgo no compiler but Go's own runs, so nothing of the fix's can write to the cache that all trials share. */
const SETTINGS = { CGO_ENABLED: "0", GOWORK: "off" };
const NO_FILE_TO_EMBED = /^(\S+\.go):\d+:\d+: pattern (?:all:)?(\S+): (?:no matching files|cannot embed)/gm;
const NOT_THE_CODE = /GOPROXY=off|requires go >=|build constraints exclude|no space left/;
const FAULTY_FILE = /^(\S+\.go):\d+/gm;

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
    const argv = ["go", "build", `-overlay=${join(folder, "overlay.json")}`, "-ldflags=-s -w", ...targets];
    const command = { argv, directory: module.folder, env, label: "go build", unavailable: NOT_THE_CODE };
    const options = { readable: [overlay.folder], writable: [folder, cache, modules] };
    const ran = await runCommand(project.sandbox, workspace, command, options);
    const absent = [...ran.output.matchAll(NO_FILE_TO_EMBED)].map(([, file = "", pattern = ""]) =>
      inRepository(
        module.folder,
        folderOf(file),
        pattern.replaceAll("*", "placeholder"),
        /\.\w+$/.test(pattern) ? "" : "index.html",
      ),
    );
    // A front end that is built apart is embedded, and git does not hold it.
    const added = absent.filter((file) => !files.has(file) && !file.startsWith(".."));
    return added.length > 0 ? build(new Map([...files, ...added.map((file) => [file, ""] as const)]), targets) : ran;
  };

  project.progress("Building");
  const files = new Map(source.files);
  for (;;) {
    const { step, output } = await build(files, ["-o", binary, fromModule(source.entry)]);
    if (succeeded(step)) return { argv: [binary], folder };
    const written = await build(new Map(), ["-o", "/dev/null", ...source.packages.map(fromModule)]);
    if (written.step.status === "failed") return { failure: written.step.detail };
    // Instrumenting goes by syntax alone, so a helper that it spoils is built as it was written.
    const faulty = [...output.matchAll(FAULTY_FILE)].map(([, path = ""]) =>
      [...files.keys()].find(
        (file) => path.endsWith(posix.basename(file)) && join(workspace.root, module.folder, path).endsWith(file),
      ),
    );
    const spoilt = faulty.filter(
      (file) => file !== undefined && !file.includes("zzz_") && !project.affectedFiles.includes(file),
    );
    if (spoilt.length === 0) throw new Error(`The program that calls the code does not build: ${step.detail}`);
    project.progress(
      `Leaving ${spoilt[0]} unwatched: ${step.detail.split("\n").find((line) => line.includes(".go:"))}`,
    );
    for (const file of spoilt) files.delete(file ?? "");
  }
}

/** Code from before modules gets a `go.mod` in its throw-away copy, and today's releases of what it imports. */
async function modeOf(module: Module, { snapshot, workspace }: Revision): Promise<string[]> {
  if (module.text === undefined && !(await readWithin(workspace.folder, "go.mod")))
    await writeWithin(workspace.folder, "go.mod", `module ${module.name}\n\ngo 1.16\n`);
  const has = async (file: string): Promise<boolean> =>
    (await snapshot.read(inRepository(module.folder, file))) !== undefined;
  // Go completes the `go.sum` of an old module, which lacks what later releases ask for.
  return (await has("vendor/modules.txt")) && /^go 1\.(1[4-9]|[2-9]\d)/m.test(module.text ?? "") ? [] : ["-mod=mod"];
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
  const imports = distinct([...(snapshot === base ? [] : changed), ...hosts].flatMap(importedBy)).filter((name) =>
    /^[^/]+\./.test(name),
  );
  const staging = snapshot === base ? workspace.folder : await exported(base, project.scratch, true);
  const manifests = ["go.mod", "go.sum"].map((name) => inRepository(module.folder, name));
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
