import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cached } from "../../../ecosystems/cache.ts";
import { toolsFolder } from "../../../ecosystems/downloads.ts";
import type { Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { workspaceWith } from "../../../ecosystems/provision.ts";
import { quote, shell } from "../../../ecosystems/shell.ts";
import { runCommand } from "../../../ecosystems/steps.ts";
import { packagePath } from "../../../process/installation.ts";
import { type Step, succeeded } from "../../../model/checks.ts";

// The agent watches the JDK from inside each of the project's processes. It is built once for each JDK.

export const SENSOR = packagePath("dist/sensors/java");
const ASM = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED";
const MANIFEST = "Premain-Class: fixtrial.Agent\nCan-Retransform-Classes: true\nClass-Path: classes/\n";

/** The options with which a process loads it are in this variable. */
export const AGENT_OPTIONS = "FIXTRIAL_JAVA_AGENT";

export async function sensorFiles(...folders: string[]): Promise<string[]> {
  const all = await readdir(SENSOR, { recursive: true });
  const wanted = all.filter(
    (file) => file.endsWith(".java") && folders.some((folder) => file.startsWith(`${folder}/`)),
  );
  return wanted.sort().map((file) => join(SENSOR, file));
}

/** A JDK that lacks its own copy of ASM gets only the marker class. */
export async function agentFor(project: Project, jdk: Provision): Promise<Provision> {
  const [boot, agent] = await Promise.all([sensorFiles("hook"), sensorFiles("fixtrial", "effects", "agent")]);
  const texts = await Promise.all([...boot, ...agent].map((file) => readFile(file, "utf8")));
  const label = "Java's sensor";
  const fill = async (entry: string): Promise<Step> => {
    const { zipSync } = await import("fflate");
    await writeFile(join(entry, "manifest"), zipSync({ "META-INF/MANIFEST.MF": Buffer.from(MANIFEST) }));
    const javac = (...words: string[]): string => ["javac", ...words].map(quote).join(" ");
    const script = `mkdir boot classes && ${javac("-d", "boot", ...boot)} && { ! ${javac(ASM, "-cp", "boot", "-d", "classes", ...agent)} || mv manifest agent.jar; }`;
    const command = { argv: shell(script), directory: "", label };
    return (
      await runCommand(project.sandbox, workspaceWith(entry, jdk), command, { keepWrites: true, readable: [SENSOR] })
    ).step;
  };
  const key = [jdk.env?.JAVA_HOME, jdk.version, texts];
  const { folder, step } = await cached(toolsFolder(project), { name: "java-agent", key, label, fill });
  if (!succeeded(step)) return {};
  const jar = join(folder, "agent.jar");
  const options = [`-Xbootclasspath/a:${join(folder, "boot")}`, ...(existsSync(jar) ? [ASM, `-javaagent:${jar}`] : [])];
  return { toolchains: [folder], env: { [AGENT_OPTIONS]: options.map((option) => `"${option}"`).join(" ") } };
}
