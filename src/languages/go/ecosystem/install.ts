import { join } from "node:path";
import { Step, succeeded } from "../../../model/checks.ts";
import type { Snapshot } from "../../../model/fix.ts";
import { cached } from "../../../ecosystems/cache.ts";
import type { Command, Installation, Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { fetchInto } from "../../../ecosystems/fetching.ts";
import { exported, filesBelow, inRepository, textOf, writeWithin } from "../../../ecosystems/files.ts";
import { combine, workspaceWith } from "../../../ecosystems/provision.ts";
import { shell } from "../../../ecosystems/shell.ts";
import { ABSENT, INSTALL, passed, runCommand } from "../../../ecosystems/steps.ts";
import { askTool } from "../../../ecosystems/toolchains.ts";

const SETTINGS = { variables: /^GO(PRIVATE|NOPROXY|NOSUMDB|SUMDB|INSECURE)$/, files: [".config/go/env", ".netrc"] };

export async function install(project: Project, snapshot: Snapshot, go: Provision): Promise<Installation> {
  const [modules, onBase] = await Promise.all([
    fetchModules(project, snapshot, go),
    fetchModules(project, project.fix.base, go),
  ]);
  if (!succeeded(modules.step)) return modules;
  return { step: modules.step, ...combine(modules, await buildCache(project, go, onBase)) };
}

function moduleFiles({ directory }: Project, snapshot: Snapshot): Promise<string[]> {
  return Promise.all(["go.mod", "go.sum"].map((name) => textOf(snapshot, directory, name)));
}

/** Downloading runs no module's code. */
async function fetchModules(project: Project, snapshot: Snapshot, go: Provision): Promise<Installation> {
  const { fix, directory } = project;
  const [[mod = "", sum = ""], [baseMod]] = await Promise.all([
    moduleFiles(project, snapshot),
    moduleFiles(project, fix.base),
  ]);
  if (!/^\s*require\b/m.test(mod) || (await filesBelow(snapshot, directory)).includes("vendor/modules.txt"))
    return { step: ABSENT };

  const { folder, step } = await cached(project.cacheDir, {
    name: "go-modules",
    key: [mod, sum],
    label: INSTALL,
    fill: async (entry) => {
      const staging = await exported(fix.base, project.scratch);
      await writeWithin(staging, inRepository(directory, "go.mod"), mod);
      await writeWithin(staging, inRepository(directory, "go.sum"), sum);
      const env = { GOMODCACHE: entry, GOCACHE: "/tmp/go-build" };
      const command = { argv: ["go", "mod", "download"], directory, env, label: "go mod download" };
      return download(project, staging, go, command, mod === baseMod, entry);
    },
  });
  return { step, layers: [{ source: folder, target: folder }], env: { GOMODCACHE: folder } };
}

/** Runs a command of Go's with the network, in a copy of base. */
export async function download(
  project: Project,
  staging: string,
  go: Provision,
  command: Command,
  areNamesBases: boolean,
  moduleCache: string,
): Promise<Step> {
  const proxies = (await askTool(join(go.env?.GOROOT ?? "", "bin/go"), ["env", "GOPROXY"])) ?? "direct";
  // A module's name is an address, so those that the fix chose come only from a proxy.
  const sources: Record<string, string> = areNamesBases
    ? { GOPROXY: proxies }
    : { GOPROXY: proxies.replace(/\bdirect\b/, "off"), GOVCS: "*:off" };
  const online = { ...command, env: { ...command.env, ...sources }, unavailable: /GOPROXY=off|GOVCS/ };
  return fetchInto(project, workspaceWith(staging, go), online, { ...SETTINGS, addresses: [proxies] }, [moduleCache]);
}

/**
 * Go takes many seconds to compile its own library. The kept cache is filled from base without running any of it, and
 * later writes are thrown away.
 */
async function buildCache(project: Project, go: Provision, modules: Provision): Promise<Provision> {
  const { base } = project.fix;
  const { folder } = await cached(project.cacheDir, {
    name: "go-build",
    key: [go.version, go.toolchains, go.env, project.withoutTests, project.directory, await moduleFiles(project, base)],
    label: INSTALL,
    fill: async (entry) => {
      project.progress("Filling Go's build cache");
      const workspace = workspaceWith(await exported(base, project.scratch), go, modules);
      const argv = shell(
        `go build fixtrial/sensor; go build ./...; ${project.withoutTests ? "" : "go test -exec true ./..."}`,
      );
      const command = { argv, directory: project.directory, env: { GOCACHE: entry }, label: INSTALL };
      await runCommand(project.sandbox, workspace, command, { writable: [entry] });
      return passed(INSTALL);
    },
  });
  return { layers: [{ source: folder, target: folder, rewritten: true }], env: { GOCACHE: folder } };
}
