import { basename, join } from "node:path";
import { isTestFile } from "../../../model/language.ts";
import type { Command, Project, Reporting, Revision, TestCommand } from "../../../ecosystems/ecosystem.ts";
import { textOf } from "../../../ecosystems/files.ts";
import { junitCases } from "../../../ecosystems/junit.ts";
import type { StartCommand } from "../../../ecosystems/program.ts";
import { quote, shell } from "../../../ecosystems/shell.ts";
import { packageOf } from "../grammar.ts";

/** A build that fails like this needs another JDK, or something that was not fetched. */
export const NOT_THE_CODE =
  /offline mode|invalid (target|source) release|release version \d+ not supported|No matching toolchains|Cannot find a Java installation|at org\.gradle\.wrapper\./;
/** Builds and probes are short, so the optimising compiler costs more than it gives. */
export const QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

/** One command for each class with a `main`, Spring Boot's first. */
export async function mainClasses(
  { directory }: Project,
  { snapshot }: Revision,
  classpath: string[],
): Promise<StartCommand[]> {
  const found: (StartCommand & { rank: number })[] = [];
  for (const file of await snapshot.grep(["void main("])) {
    if (!file.endsWith(".java") || isTestFile(file) || !file.startsWith(join(directory, "src/"))) continue;
    const text = await textOf(snapshot, file);
    const name = [packageOf(text), basename(file, ".java")].filter(Boolean).join(".");
    const rank = text.includes("@SpringBootApplication") ? 0 : /Server|\.start\(/.test(text) ? 1 : 2;
    found.push({
      argv: ["java", ...QUICK_START, "-cp", classpath.join(":"), name],
      env: {},
      origin: `the main class ${name}`,
      rank,
    });
  }
  return found.sort((a, b) => a.rank - b.rank).map(({ argv, env, origin }) => ({ argv, env, origin }));
}

/** Runs a script, then copies the reports that it left in the throw-away workspace to where they are read. */
export function collectingReports(script: string, results: string): Reporting {
  const reports = "find . -name 'TEST-*.xml' -type f";
  const copy = `${reports} -exec cp --backup=numbered -t ${quote(results)} {} +`;
  return { argv: shell(`${reports} -delete; ( ${script} ); code=$?; ${copy}; exit $code`), cases: junitCases };
}

export function withReports(command: Command, results: string): TestCommand {
  return { ...command, listsEveryCase: true, ...collectingReports(command.argv.map(quote).join(" "), results) };
}
