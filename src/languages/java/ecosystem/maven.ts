import { existsSync, realpathSync } from "node:fs";
import { cp, readdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, posix, relative } from "node:path";
import { causeIn } from "../../../model/causes.ts";
import { type Step, succeeded } from "../../../model/checks.ts";
import type { Snapshot } from "../../../model/fix.ts";
import { findProgram } from "../../../sandbox/programs.ts";
import { cached } from "../../../ecosystems/cache.ts";
import type { Command, Ecosystem, Installation, Project, Provision, Revision } from "../../../ecosystems/ecosystem.ts";
import { programOrDownload } from "../../../ecosystems/downloads.ts";
import { buildCaller, type Libraries } from "./alone.ts";
import { jdk } from "./jdk.ts";
import { fetchInto } from "../../../ecosystems/fetching.ts";
import { exported, inRepository, readWithin, textOf, upwardFrom, writeWithin } from "../../../ecosystems/files.ts";
import type { StartCommand } from "../../../ecosystems/program.ts";
import { combine, workspaceWith } from "../../../ecosystems/provision.ts";
import { INSTALL, unavailable } from "../../../ecosystems/steps.ts";
import { newExpression, withDependenciesOf } from "./pom.ts";
import { collectingReports, mainClasses, NOT_THE_CODE, QUICK_START, withReports } from "./runtime.ts";

const DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1";
const CLASSPATH_FILE = "target/fixtrial-classpath";
const WRITE_CLASSPATH = [
  `${DEPENDENCY_PLUGIN}:build-classpath`,
  "-DincludeScope=runtime",
  `-Dmdep.outputFile=${CLASSPATH_FILE}`,
];
/** Surefire fetches its provider only when it has test classes, so it is given them all and a method that none has. */
const NO_TEST_RUNS = [
  "-Dtest=*#fixtrialRunsNoTest",
  "-DfailIfNoTests=false",
  "-Dsurefire.failIfNoSpecifiedTests=false",
  "-Dmaven.test.failure.ignore",
];
/**
 * From JDK 24, warnings about Maven's own libraries would end its output and hide the cause of a failure.
 * Older JDKs do not know the option that silences them.
 */
const JVM_OPTIONS = [...QUICK_START, "-XX:+IgnoreUnrecognizedVMOptions", "--sun-misc-unsafe-memory-access=allow"];
/** Offline, Maven refuses what came through a mirror that it is no longer told about, unless it forgets where from. */
const OFFLINE = ["--offline", "-Daether.enhancedLocalRepository.trackingFilename=none"];
/** Where Maven notes the address of each repository that it asked, with any token in it. */
const LOOKUP_NOTES = /\.lastUpdated$|\/resolver-status\.properties$/;

export const maven: Ecosystem = {
  name: "maven",
  language: "java",
  manifest: /^pom\.xml$/,
  dependencyFiles: /(^|\/)pom\.xml$/,
  toolchain,
  install,
  buildCaller: async (project, revision, tools, source) =>
    buildCaller(project, revision, await librariesOf(project, revision.snapshot, tools), source),
  build: async (project) => [await mvn(project, [...OFFLINE, "test-compile", ...WRITE_CLASSPATH], "mvn test-compile")],
  tests: async (project, _revision, results) => [
    withReports(await mvn(project, [...OFFLINE, "--fail-at-end", "test"], "mvn test"), results),
  ],
  reporting: async (_project, script, results) => collectingReports(script, results),
  startCommands,
};

async function toolchain(project: Project): Promise<Provision | string> {
  const java = await jdk(project);
  if (typeof java === "string") return java;
  const program = await programOrDownload(project, findProgram("mvn"), "maven=3", "mvn");
  if (!program) return "Maven is not installed: sudo apt-get install maven";
  const home = dirname(dirname(realpathSync(program)));
  // Not all of `conf`, whose settings can hold passwords. Debian keeps it in /etc.
  const parts = ["bin", "boot", "lib", "bin/m2.conf", "conf/logging"].map((part) => join(home, part));
  const toolchains = parts.filter(existsSync).map((part) => realpathSync(part));
  return combine(java, {
    toolchains,
    env: { PATH: join(home, "bin"), MAVEN_HOME: home, MAVEN_OPTS: JVM_OPTIONS.join(" ") },
  });
}

/** Maven in the outermost project that the affected one is a module of, on that module and what it needs. */
async function mvn({ fix, directory }: Project, args: string[], label: string): Promise<Command> {
  let root = directory;
  for (const folder of upwardFrom(directory).slice(1)) {
    const module = posix.relative(`/${folder}`, `/${root}`);
    const modules = [...(await textOf(fix.base, folder, "pom.xml")).matchAll(/<module>\s*([^<\s]+)/g)];
    if (modules.some(([, path = ""]) => inRepository(path) === module)) root = folder;
  }
  const selection =
    root === directory ? [] : ["--also-make", "--projects", posix.relative(`/${root}`, `/${directory}`)];
  return {
    argv: ["mvn", "--batch-mode", "--quiet", ...selection, ...args],
    directory: root,
    label,
    unavailable: NOT_THE_CODE,
  };
}

async function install(project: Project, snapshot: Snapshot, tools: Provision): Promise<Installation> {
  const { base } = project.fix;
  const { files, onBase, wanted } = await pomsOf(project, snapshot);
  const key = [project.directory, onBase, tools.toolchains];

  let entry = await cached(project.cacheDir, {
    name: "maven",
    key,
    label: INSTALL,
    fill: async (repository) =>
      fetch(project, await exported(base, project.scratch), tools, repository, [
        "test",
        ...NO_TEST_RUNS,
        ...WRITE_CLASSPATH,
      ]),
  });
  const baseRepository = entry.folder;
  if (succeeded(entry.step) && wanted.some((text, index) => text !== onBase[index])) {
    const expression = await newExpression(onBase, wanted);
    if (expression) {
      const reason = `The fix writes ${expression} in a dependency. Maven would fill it in from your settings, which can hold passwords, so write the value itself.`;
      return { step: unavailable(reason) };
    }
    const poms = await Promise.all(onBase.map((text, index) => withDependenciesOf(text, wanted[index] || text)));
    const fill = async (repository: string): Promise<Step> => {
      const [staging] = await Promise.all([
        exported(base, project.scratch),
        cp(baseRepository, repository, { recursive: true }),
      ]);
      for (const [index, file] of files.entries()) await writeWithin(staging, file, poms[index] ?? "");
      // Nothing is compiled, because a compiler runs the annotation processors that it finds among the dependencies.
      return fetch(project, staging, tools, repository, [`${DEPENDENCY_PLUGIN}:go-offline`]);
    };
    entry = await cached(project.cacheDir, { name: "maven", key: [key, poms], label: INSTALL, fill });
  }
  const { folder, step } = entry;
  return { step, layers: [{ source: folder, target: folder }], env: { MAVEN_OPTS: repositoryOptions(folder) } };
}

async function pomsOf({ fix }: Project, snapshot: Snapshot): Promise<Record<"files" | "onBase" | "wanted", string[]>> {
  const files = (await fix.base.files()).filter((file) => maven.dependencyFiles.test(file));
  const read = (source: Snapshot): Promise<string[]> => Promise.all(files.map((file) => textOf(source, file)));
  return { files, onBase: await read(fix.base), wanted: await read(snapshot) };
}

/** Asks Maven for the class path and nothing else. */
async function librariesOf(project: Project, snapshot: Snapshot, tools: Provision): Promise<Libraries> {
  const { files, onBase, wanted } = await pomsOf(project, snapshot);
  if (!wanted.some((text) => /<(dependency|parent)>/.test(text))) return { folder: "", jars: [] };
  const expression = await newExpression(onBase, wanted);
  if (expression) return { folder: "", jars: [], trouble: `The fix writes ${expression} in a dependency.` };
  const merged = (texts: string[]): Promise<string[]> =>
    Promise.all(onBase.map((text, index) => withDependenciesOf(text, texts[index] || text)));
  const poms = await merged(wanted);
  // One module finds another only once that has passed this phase, whose plugins may run a dependency of the fix's.
  const hasSiblings = files.length > 1 && poms.join() === (await merged(onBase)).join();
  const phase = hasSiblings ? ["compile", "-Dmaven.main.skip"] : [];
  const fill = async (repository: string): Promise<Step> => {
    const staging = await exported(project.fix.base, project.scratch);
    for (const [index, file] of files.entries()) await writeWithin(staging, file, poms[index] ?? "");
    const goals = [...phase, ...WRITE_CLASSPATH.filter((word) => !word.startsWith("-DincludeScope"))];
    const step = await fetch(project, staging, tools, repository, goals);
    const classpath = (await readWithin(staging, inRepository(project.directory, CLASSPATH_FILE))) ?? "";
    const jars = classpath
      .trim()
      .split(":")
      .filter((jar) => jar.startsWith(repository));
    await writeWithin(repository, "classpath", jars.map((jar) => relative(repository, jar)).join("\n"));
    return step;
  };
  const key = [project.directory, poms];
  const { folder, step } = await cached(project.cacheDir, { name: "maven-libraries", key, label: INSTALL, fill });
  if (!succeeded(step)) return { folder, jars: [], trouble: causeIn(step.detail).what };
  const jars = ((await readWithin(folder, "classpath")) ?? "").split("\n").filter(Boolean);
  return { folder, jars: jars.map((jar) => join(folder, jar)) };
}

function repositoryOptions(repository: string): string {
  return [...JVM_OPTIONS, `-Dmaven.repo.local=${repository}`].join(" ");
}

async function fetch(
  project: Project,
  staging: string,
  tools: Provision,
  repository: string,
  goals: string[],
): Promise<Step> {
  const own = join(homedir(), ".m2/settings.xml");
  const global = join(tools.env?.MAVEN_HOME ?? "", "conf/settings.xml");
  const command = await mvn(project, [...goals, ...(existsSync(own) ? ["--settings", own] : [])], "mvn");
  const settings = { variables: /^MAVEN_ARGS$/, files: [own, ...(existsSync(global) ? [realpathSync(global)] : [])] };
  const env = { MAVEN_OPTS: repositoryOptions(repository) };
  const step = await fetchInto(project, workspaceWith(staging, tools), { ...command, env }, settings, [repository]);
  for (const file of await readdir(repository, { recursive: true })) {
    if (LOOKUP_NOTES.test(file)) await rm(join(repository, file));
  }
  return step;
}

async function startCommands(project: Project, revision: Revision): Promise<StartCommand[]> {
  const dependencies = await readWithin(revision.workspace.folder, inRepository(project.directory, CLASSPATH_FILE));
  return mainClasses(project, revision, ["target/classes", dependencies?.trim() ?? ""].filter(Boolean));
}
