import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { succeeded } from "../model/checks.ts";
import type { Layer } from "../sandbox/sandbox.ts";
import { WORKSPACE_ROOT } from "../sandbox/workspace.ts";
import { cached } from "./cache.ts";
import type { Command, Ecosystem, Installation, Project, Provision } from "./ecosystem.ts";
import { fetchInto } from "./fetching.ts";
import { folderOf, inRepository, upwardFrom } from "./files.ts";
import { combine, workspaceWith } from "./provision.ts";
import { shell } from "./shell.ts";
import { toolchainsNamedIn } from "./toolchains.ts";

/** Shell commands from base's `fixtrial.yml`. They run in the repository's root. */
export interface Commands {
  install?: string | undefined;
  build?: string | undefined;
  test?: string | undefined;
}

/** An install may build as well, and what it built from base must not stand in for the fix. */
const BUILD_OUTPUT = /^(dist|build|lib|out|target|__pycache__)$/;

/** The ecosystem, with each step that the user gave a command for replaced by it. */
export function configure(ecosystem: Ecosystem, { install, build, test }: Commands): Ecosystem {
  const configured = { ...ecosystem };
  configured.toolchain = async (project) => {
    const own = await ecosystem.toolchain(project);
    return typeof own === "string" ? own : combine(toolchainsNamedIn([install, build, test].join("\n")), own);
  };
  if (install) {
    // The user's command may run whatever it installs, so it never sees dependencies that the fix chose.
    configured.install = (project, snapshot, toolchain) =>
      snapshot !== project.fix.base && changesDependencies(project, ecosystem)
        ? ecosystem.install(project, snapshot, toolchain)
        : installOnBase(project, install, toolchain);
  }
  if (build) {
    configured.build = async () => [commandOf(build)];
    configured.typecheck = async () => undefined;
  }
  if (test) {
    configured.tests = async (project, _revision, results) => [
      { ...commandOf(test), ...(await ecosystem.reporting?.(project, test, results)) },
    ];
  }
  return configured;
}

function commandOf(script: string): Command {
  return { argv: shell(script), directory: "", label: script };
}

function changesDependencies({ fix }: Project, ecosystem: Ecosystem): boolean {
  return fix.changes.some(({ basePath, headPath }) => ecosystem.dependencyFiles.test(headPath ?? basePath ?? ""));
}

/** Runs the command once, on base. The folders that it adds are then laid over both revisions. */
async function installOnBase(project: Project, script: string, toolchain: Provision): Promise<Installation> {
  const { base } = project.fix;
  const { folder, step } = await cached(project.cacheDir, {
    name: "configured",
    key: [script, base.revision, toolchain],
    label: script,
    fill: async (staging) => {
      await base.exportTo(staging);
      return fetchInto(project, workspaceWith(staging, toolchain), commandOf(script), {
        variables: /^(npm_config_|PIP_|UV_|GO(PROXY|PRIVATE|NOSUMDB|SUMDB))/i,
        files: [".npmrc", ".config/pip/pip.conf", "/etc/pip.conf"],
      });
    },
  });
  if (!succeeded(step)) return { step };
  const tracked = new Set((await base.files()).flatMap((file) => upwardFrom(folderOf(file))));
  const layers = (await Promise.all([...tracked].map((parent) => addedFolders(folder, parent, tracked)))).flat();
  const programs = layers.flatMap(({ target }) =>
    /\/\.?venv$/.test(target) ? [{ env: { PATH: `${target}/bin` } }] : [],
  );
  return { step, ...combine({ layers }, ...programs) };
}

async function addedFolders(top: string, parent: string, tracked: Set<string>): Promise<Layer[]> {
  const entries = await readdir(join(top, parent), { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => entry.isDirectory() && !BUILD_OUTPUT.test(entry.name))
    .map((entry) => inRepository(parent, entry.name))
    .filter((path) => !tracked.has(path))
    .map((path) => ({ source: join(top, path), target: join(WORKSPACE_ROOT, path) }));
}
