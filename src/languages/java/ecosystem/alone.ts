// Compiles the classes near a line with javac alone, beside the program that calls them.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Project, Revision } from "../../../ecosystems/ecosystem.ts";
import { textOf, writeWithin } from "../../../ecosystems/files.ts";
import type { CallerSource, Compiled } from "../../../ecosystems/program.ts";
import { runCommand } from "../../../ecosystems/steps.ts";
import { type Step, succeeded } from "../../../model/checks.ts";
import { isWithin } from "../../../model/paths.ts";
import { WORKSPACE_ROOT } from "../../../sandbox/workspace.ts";
import { distinct } from "../../../weaknesses/grammar/text.ts";
import { sourceRootOf } from "../grammar.ts";
import { sensorFiles, SENSOR } from "./agent.ts";
import { QUICK_START } from "./runtime.ts";

const OPTIONS = [...QUICK_START.map((option) => `-J${option}`), "-g", "-parameters", "-nowarn", "-encoding", "UTF-8"];

/** The archives that a revision depends on. Where `trouble` says why not, some are missing. */
export interface Libraries {
  folder: string;
  jars: string[];
  trouble?: string;
}

export async function buildCaller(
  project: Project,
  { snapshot, workspace }: Revision,
  libraries: Libraries,
  source: CallerSource,
): Promise<Compiled> {
  const folder = await mkdtemp(join(project.scratch, "caller-"));
  const sources = (await snapshot.files()).filter((file) => file.endsWith(".java"));
  // With a module's declaration in sight, javac would refuse the sensor and every file outside that folder.
  const declarations = sources.filter((file) => basename(file) === "module-info.java");
  for (const file of declarations) await rm(join(workspace.folder, file), { force: true });
  const all = sources.filter((file) => !declarations.includes(file));
  const [first = ""] = source.packages;
  const own = sourceRootOf(first, await textOf(snapshot, first));
  const roots = distinct([own, ...all.flatMap((file) => /^(.*\/)?src\/main\/java(?=\/)/.exec(file)?.[0] ?? [])]);
  const inWorkspace = (file: string): string => join(WORKSPACE_ROOT, file);
  const jarFolders = libraries.jars.length > 0 ? [libraries.folder] : [];
  const classes = join(folder, "classes");
  for (const [file, text] of source.files) await writeWithin(folder, join("source", file), text);
  const sensor = await sensorFiles("fixtrial", "caller", "hook", "effects");
  const compile = async (files: string[], edited: string[]): Promise<Step> => {
    const paths = [
      ...distinct([...files, ...edited])
        .filter((file) => all.includes(file))
        .map((file) => (edited.includes(file) ? join(folder, "source", file) : inWorkspace(file))),
      ...sensor,
    ];
    const lookIn = ["-sourcepath", roots.map(inWorkspace).join(":"), "-cp", [classes, ...libraries.jars].join(":")];
    await writeFile(join(folder, "arguments"), [...lookIn, ...paths].map((word) => JSON.stringify(word)).join("\n"));
    await writeWithin(classes, "empty", "");
    const argv = ["javac", ...OPTIONS, "-d", classes, `@${join(folder, "arguments")}`];
    const options = {
      readable: [SENSOR, ...jarFolders],
      writable: [folder],
    };
    return (await runCommand(project.sandbox, workspace, { argv, directory: "", label: "javac" }, options)).step;
  };

  project.progress("Building");
  // A class that is found by its name, or that an annotation processor completes, needs the whole folder compiled.
  const choices = [all.filter((file) => isWithin(file, own)), source.users ?? [], []];
  let step: Step | undefined;
  for (const more of choices) {
    step = await compile([...source.packages, ...more], [...source.files.keys()]);
    if (!succeeded(step)) continue;
    const resources = roots.map((root) => inWorkspace(join(root, "../resources")));
    const classpath = [classes, ...resources, ...libraries.jars].join(":");
    const argv = [
      "java",
      ...QUICK_START,

      "-Dsun.net.httpserver.nodelay=true",
      "-cp",
      classpath,
      "fixtrial.Caller",
    ];
    return { argv: [...argv, join(folder, "source", source.entry)], folders: [folder, ...jarFolders], leftOut: [] };
  }
  if (snapshot === project.fix.base) return { failure: libraries.trouble ?? step?.detail ?? "" };
  const written = await compile(source.packages, []);
  // Only a fix that had all that it depends on can be blamed.
  if (written.status === "failed" && !libraries.trouble) return { failure: written.detail };
  throw new Error(`The program that calls the code does not build: ${libraries.trouble ?? step?.detail}`);
}
