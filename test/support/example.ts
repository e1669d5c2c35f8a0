import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { fixtrial } from "./cli.ts";
import { makeRepository, temporaryFolder, writeFiles } from "./repository.ts";

const EXAMPLE = fileURLToPath(new URL("../../examples/path-traversal", import.meta.url));

export const ALERTS = join(EXAMPLE, "alerts.sarif");
export const patchOf = (fix: string) => join(EXAMPLE, "fixes", `${fix}.patch`);

/** Every file below a folder, by its path from there. */
export function filesIn(folder: string, encoding: BufferEncoding = "utf8") {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, encoding)]));
}

export const APP = filesIn(join(EXAMPLE, "app"));

/** The example's sound fix. */
export const SOUND = {
  "src/manuals.js": APP["src/manuals.js"].replace(
    "  return readFile",
    '  if (!file.startsWith(MANUALS + path.sep)) throw new RangeError("outside the manuals");\n$&',
  ),
};

/** The bundled example as a repository, and the command run inside it. */
export function exampleRepository(more = {}) {
  const repository = makeRepository({ ...APP, ...more });
  const run = (args: string[], env = {}) =>
    fixtrial(args, { cwd: repository.dir, env: { FIXTRIAL_STATE_DIR: repository.stateDir, ...env } });
  return { ...repository, run };
}

/** A file outside every repository. */
export function fileWith(content: string, name = "input") {
  const folder = temporaryFolder();
  writeFiles(folder, { [name]: content });
  return join(folder, name);
}

/** A complete CodeQL scan with a path-injection result at each `[file, line]`, or one of the rule given third. */
export function scanOf(...places: [string, number, string?][]) {
  const log = JSON.parse(readFileSync(ALERTS, "utf8"));
  log.runs[0].tool.driver.rules.push({ id: "custom/path-injection", properties: { tags: ["external/cwe/cwe-022"] } });
  log.runs[0].results = places.map(([uri, startLine, ruleId = "js/path-injection"]) => ({
    ruleId,
    message: { text: "This depends on a user-provided value." },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }],
  }));
  return fileWith(JSON.stringify(log), "scan.sarif");
}
