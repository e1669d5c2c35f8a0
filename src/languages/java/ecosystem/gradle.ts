import { cp, readdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Step } from "../../../model/checks.ts";
import type { Snapshot } from "../../../model/fix.ts";
import { findProgram } from "../../../sandbox/programs.ts";
import { WORKSPACE_ROOT } from "../../../sandbox/workspace.ts";
import { cached } from "../../../ecosystems/cache.ts";
import type { Command, Ecosystem, Installation, Project, Provision, Revision } from "../../../ecosystems/ecosystem.ts";
import { programOrDownload } from "../../../ecosystems/downloads.ts";
import { jdk } from "./jdk.ts";
import { fetchInto } from "../../../ecosystems/fetching.ts";
import { exported, inRepository, readWithin, textsOf, upwardFrom } from "../../../ecosystems/files.ts";
import type { StartCommand } from "../../../ecosystems/program.ts";
import { combine, workspaceWith } from "../../../ecosystems/provision.ts";
import { INSTALL } from "../../../ecosystems/steps.ts";
import { CHECK_PROGRAMS } from "../../../ecosystems/test-runs.ts";
import { toolchainOf } from "../../../ecosystems/toolchains.ts";
import { collectingReports, mainClasses, NOT_THE_CODE, withReports } from "./runtime.ts";

const COORDINATES = /["']([\w.-]+:[\w.-]+:\d[\w.+-]*)["']/g;

export const gradle: Ecosystem = {
  name: "gradle",
  language: "java",
  manifest: /^build\.gradle(\.kts)?$/,
  dependencyFiles: /\.gradle(\.kts)?$|\.versions\.toml$|(^|\/)gradle(-wrapper)?\.properties$/,
  toolchain,
  install,
  build: async (project) => [
    await invoke(project, ["--offline", "testClasses", "fixtrialClasspath"], "gradle testClasses"),
  ],
  tests: async (project, _revision, results) => [
    withReports(await invoke(project, ["--offline", "--continue", "test"], "gradle test"), results),
  ],
  reporting: async (_project, script, results) => collectingReports(script, results),
  startCommands,
};

/** The project's wrapper, as project code sees it. It comes before the machine's Gradle, which may be too new for the build. */
async function wrapperOf({ fix, directory }: Project): Promise<string | undefined> {
  const files = new Set(await fix.base.files());
  const root = upwardFrom(directory).find((folder) =>
    files.has(inRepository(folder, "gradle/wrapper/gradle-wrapper.jar")),
  );
  return root === undefined ? undefined : join(WORKSPACE_ROOT, root, "gradlew");
}

async function toolchain(project: Project): Promise<Provision | string> {
  const [java, hasWrapper] = await Promise.all([jdk(project), wrapperOf(project)]);
  if (typeof java === "string") return java;
  const program = hasWrapper
    ? undefined
    : await programOrDownload(project, findProgram("gradle"), "gradle=8", "gradle");
  if (!program && !hasWrapper)
    return "Gradle is not installed, and the project has no wrapper: see https://gradle.org/install";
  return combine(program ? toolchainOf(program) : {}, java, { toolchains: [CHECK_PROGRAMS] });
}

async function invoke(project: Project, args: string[], label: string): Promise<Command> {
  const wrapper = await wrapperOf(project);
  const options = [
    "--no-daemon",
    "--no-configuration-cache",
    "--quiet",
    "--init-script",
    join(CHECK_PROGRAMS, "tasks.gradle"),
  ];
  const argv = [...(wrapper ? ["sh", wrapper] : ["gradle"]), ...options, ...args];
  return { argv, directory: project.directory, label, unavailable: NOT_THE_CODE };
}

/** Build scripts are programs, so only base's run with the network. From the fix it takes literal coordinates. */
async function install(project: Project, snapshot: Snapshot, tools: Provision): Promise<Installation> {
  const { base } = project.fix;
  const scriptsOf = (source: Snapshot): Promise<string> => textsOf(source, gradle.dependencyFiles);
  const [onBase, wanted] = await Promise.all([scriptsOf(base), scriptsOf(snapshot)]);
  const added = [...wanted.matchAll(COORDINATES)].map(([, name = ""]) => name).filter((name) => !onBase.includes(name));

  const fill = async (home: string): Promise<Step> => {
    const command = await invoke(project, [":fixtrialFetch", `-PfixtrialAdded=${added.join(",")}`], "gradle");
    const [own, copy] = [join(homedir(), ".gradle/gradle.properties"), join(home, "gradle.properties")];
    await cp(own, copy).catch(() => {});
    const workspace = workspaceWith(await exported(base, project.scratch), tools);
    const settings = { variables: /^ORG_GRADLE_PROJECT_/, files: [own] };
    const step = await fetchInto(project, workspace, { ...command, env: { GRADLE_USER_HOME: home } }, settings, [home]);
    // The user's properties hold credentials, the daemon's log the environment, and one index the address of each download.
    const files = await readdir(home, { recursive: true });
    const addresses = files.filter((file) => file.endsWith("/resource-at-url.bin")).map((file) => join(home, file));
    await Promise.all(
      [copy, join(home, "daemon"), ...addresses].map((path) => rm(path, { recursive: true, force: true })),
    );
    return step;
  };
  const { folder, step } = await cached(project.cacheDir, {
    name: "gradle",
    key: [onBase, added, tools.toolchains],
    label: INSTALL,
    fill,
  });
  return { step, layers: [{ source: folder, target: folder, rewritten: true }], env: { GRADLE_USER_HOME: folder } };
}

async function startCommands(project: Project, revision: Revision): Promise<StartCommand[]> {
  const classpath = await readWithin(
    revision.workspace.folder,
    inRepository(project.directory, "build/fixtrial-classpath"),
  );
  return classpath ? mainClasses(project, revision, [classpath]) : [];
}
