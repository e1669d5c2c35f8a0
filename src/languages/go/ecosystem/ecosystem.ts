import { join, posix } from "node:path";
import type { TestCase } from "../../../model/checks.ts";
import type { Command, Ecosystem, Project, Provision, Revision, TestOutput } from "../../../ecosystems/ecosystem.ts";
import { folderOf, jsonLines, textOf, upwardFrom } from "../../../ecosystems/files.ts";
import type { StartCommand } from "../../../ecosystems/program.ts";
import { combine } from "../../../ecosystems/provision.ts";
import { quote, shell } from "../../../ecosystems/shell.ts";
import { askTool, toolchainOf } from "../../../ecosystems/toolchains.ts";
import { provide, type Tool } from "../../../ecosystems/versions.ts";
import { buildCaller } from "./alone.ts";
import { install } from "./install.ts";
import { overlayFor } from "./overlay.ts";

/** Go leaves out folders that start with a dot. */
const BINARIES = ".fixtrial-bin";
const MAX_PROGRAMS = 4;
const NOT_THE_CODE = /requires go >=|C compiler .* not found/;

export const go: Ecosystem = {
  name: "go",
  language: "go",
  manifest: /^go\.mod$/,
  runsWithoutManifest: true,
  dependencyFiles: /(^|\/)go\.(mod|sum|work)$/,
  toolchain,
  install,
  buildCaller,
  build,
  tests: async ({ directory }) => [
    {
      argv: ["go", "test", "-json", "-count=1", "./..."],
      directory,
      label: "go test ./...",
      cases,
      listsEveryCase: true,
    },
  ],
  startCommands,
};

const GO: Tool = {
  name: "Go",
  packages: ["go-nocgo"],
  unwatched: [["1.19", "2022-08"]],
  releases: [
    ["1.22", "2024-02"],
    ["1.24", "2025-02"],
    ["1.26", "2026-02"],
  ],
  versionFiles: [".go-version"],
  spelling: "go|golang",
  staysCompatible: true,
  hint: "Go is not installed: sudo apt-get install golang-go, or see https://go.dev/dl",
  fromDownload: (prefix) => ({ GOROOT: join(prefix, "go") }),
};

async function toolchain(project: Project): Promise<Provision | string> {
  const [root, version = ""] = (await askTool("go", ["env", "GOROOT", "GOVERSION"]))?.split(/\ngo/) ?? [];
  const machine = root
    ? { ...combine(toolchainOf(join(root, "bin/go")), { env: { GOROOT: root } }), version }
    : undefined;
  const least = /^go +(\d[\d.]*)/m.exec(await textOf(project.fix.base, project.directory, "go.mod"))?.[1];
  const found = await provide(project, GO, machine, least && `>=${least}`);
  if (typeof found === "string") return found;
  const overlay = await overlayFor(project, found);
  // `go test` would vet the sensor's packages too, and fail because no folder holds them.
  const watching = project.isUnwatched ? [] : [`-overlay=${overlay.file}`, "-vet=off"];
  const flags = ["-buildvcs=false -modcacherw", ...watching];
  return combine(found, {
    toolchains: [overlay.folder],
    env: { GOTOOLCHAIN: "local", GOPROXY: "off", GOFLAGS: flags.join(" ") },
  });
}

/** The folders of the module's commands, as Go names them, those that serve first. */
async function mainPackages({ directory }: Project, { snapshot }: Revision): Promise<string[]> {
  const modules = (await snapshot.files()).filter((file) => posix.basename(file) === "go.mod").map(folderOf);
  const found: { path: string; serves: boolean }[] = [];
  for (const file of await snapshot.grep(["func main()"])) {
    const owner = upwardFrom(folderOf(file)).find((folder) => modules.includes(folder));
    if (
      owner !== directory ||
      !file.endsWith(".go") ||
      /_test\.go$|(^|\/)(vendor|testdata|examples?|[._][^/]*)\//.test(file)
    )
      continue;
    const text = await textOf(snapshot, file);
    if (!/^package main\b/m.test(text) || /^\/\/ ?(go:|\+)build/m.test(text)) continue;
    found.push({
      path: `./${posix.relative(`/${directory}`, `/${folderOf(file)}`)}`,
      serves: /Listen|\.(Run|Start)\(/.test(text),
    });
  }
  return found
    .sort((a, b) => Number(b.serves) - Number(a.serves))
    .map(({ path }) => path)
    .slice(0, MAX_PROGRAMS);
}

function binaryOf(mainPackage: string): string {
  return `${BINARIES}/${mainPackage.slice(2).replaceAll("/", "-") || "main"}`;
}

async function build(project: Project, revision: Revision): Promise<Command[]> {
  // The sensor is linked into each program as it was written too, through a file that is there only meanwhile.
  const binaries = (await mainPackages(project, revision)).map((path) => {
    const link = quote(`${path}/zzz_fixtrial.go`);
    const program = `go build -o ${quote(binaryOf(path))} ${quote(path)}`;
    return project.isUnwatched
      ? program
      : `echo 'package main; import _ "fixtrial/sensor"' >${link} && ${program} && rm ${link}`;
  });
  const argv = shell([...binaries, "go build ./..."].join(" && "));
  return [{ argv, directory: project.directory, label: "go build ./...", unavailable: NOT_THE_CODE }];
}

async function startCommands(project: Project, revision: Revision): Promise<StartCommand[]> {
  const packages = await mainPackages(project, revision);
  return packages.map((path) => ({ argv: [`./${binaryOf(path)}`], env: {}, origin: `the main package ${path}` }));
}

const STATUS: Record<string, TestCase["status"]> = { pass: "passed", fail: "failed", skip: "skipped" };

function cases({ output }: TestOutput): TestCase[] {
  const printed = new Map<string, string>();
  return jsonLines<{ Action: string; Package?: string; Test?: string; Output?: string }>(output).flatMap((event) => {
    if (!event.Test) return [];
    const name = `${event.Package}.${event.Test}`;
    if (event.Output && !/^\s*(===|---) /.test(event.Output))
      printed.set(name, (printed.get(name) ?? "") + event.Output);
    const status = STATUS[event.Action];
    return status
      ? { name, file: null, status, message: status === "failed" ? (printed.get(name) ?? "").trim() : "" }
      : [];
  });
}
