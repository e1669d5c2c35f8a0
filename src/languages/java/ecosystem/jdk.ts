import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "../../../sandbox/programs.ts";
import type { Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { textOf, upwardFrom } from "../../../ecosystems/files.ts";
import { combine } from "../../../ecosystems/provision.ts";
import { toolchainOf } from "../../../ecosystems/toolchains.ts";
import { provide, type Tool } from "../../../ecosystems/versions.ts";
import { agentFor } from "./agent.ts";

/** Debian's list of authorities, which holds those that the machine's owner has added. */
const TRUSTED = "/etc/ssl/certs/java/cacerts";

const JDK: Tool = {
  name: "JDK",
  packages: ["openjdk"],
  unwatched: [["8", "2014-03"]],
  releases: [
    ["11", "2018-09"],
    ["17", "2021-09"],
    ["21", "2023-09"],
    ["25", "2025-09"],
  ],
  versionFiles: [".java-version"],
  spelling: "java|jdk|openjdk|eclipse-temurin|amazoncorretto",
  hint: "A JDK is not installed: sudo apt-get install default-jdk-headless",
  fromDownload: (prefix) => ({
    JAVA_HOME: existsSync(join(prefix, "lib/jvm")) ? join(prefix, "lib/jvm") : prefix,
    ...(existsSync(TRUSTED) && { JAVA_TOOL_OPTIONS: `-Djavax.net.ssl.trustStore=${TRUSTED}` }),
  }),
};

/** Gradle's toolchain is one version exactly. Any newer compiler can build for a release. */
const EXACT = /(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*(\d+)/;
const AT_LEAST =
  /(?:<(?:java\.version|(?:maven\.compiler\.)?(?:release|source|target))>|Compatibility\s*=\s*(?:JavaVersion\.VERSION_|["'])?)(?:1[._])?(\d+)/;

export async function jdk(project: Project): Promise<Provision | string> {
  const manifests = upwardFrom(project.directory).flatMap((folder) =>
    ["pom.xml", "build.gradle", "build.gradle.kts"].map((name) => textOf(project.fix.base, folder, name)),
  );
  const text = (await Promise.all(manifests)).join("\n");
  const least = AT_LEAST.exec(text)?.[1];
  const found = await provide(project, JDK, machineJdk(), EXACT.exec(text)?.[1] ?? (least && `>=${least}`));
  return typeof found === "string" ? found : combine(found, await agentFor(project, found));
}

function machineJdk(): (Provision & { version: string }) | undefined {
  const chosen = process.env.JAVA_HOME && join(process.env.JAVA_HOME, "bin/javac");
  const compiler = chosen && existsSync(chosen) ? chosen : findProgram("javac");
  if (!compiler) return undefined;
  const real = realpathSync(compiler);
  const home = dirname(dirname(real));
  const release = existsSync(join(home, "release")) ? readFileSync(join(home, "release"), "utf8") : "";
  const version = /^JAVA_VERSION="(?:1\.)?([\d.]+)/m.exec(release)?.[1] ?? "8";
  return { ...combine(toolchainOf(real), { env: { JAVA_HOME: home } }), version };
}
