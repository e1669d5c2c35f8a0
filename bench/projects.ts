// Generated repositories, so that the benchmarks run on inputs of any size that nothing was tuned to.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../src/model/digest.ts";
import { execute } from "./measure.ts";

export interface Trial {
  repo: string;
  base: string;
  head: string;
  /** Another sound fix for the same alerts. */
  other?: string;
  alerts: string;
}

export function argumentsOf({ repo, base, head, alerts }: Trial): string[] {
  return ["--repo", repo, "--base", base, "--head", head, "--alerts", alerts];
}

export interface Place {
  file: string;
  line: number;
  /** Stands for the text of the line, which stays the same when the line moves. */
  id?: number;
}

export function plainResult({ file, line }: Place): object {
  return {
    message: { text: `A user-provided value is used in ${file}.` },
    locations: [{ physicalLocation: { artifactLocation: { uri: file }, region: { startLine: line } } }],
  };
}

/** With all that CodeQL writes for a data flow query. */
export function tracedResult({ file, line, id }: Place): object {
  const at = (startLine: number, text?: string) => ({
    physicalLocation: {
      artifactLocation: { uri: file, uriBaseId: "%SRCROOT%" },
      region: { startLine, startColumn: 12, endColumn: 30 },
    },
    message: text && { text },
  });
  const steps = ["request.url", "url", "title", "file"].map((text, step) => ({ location: at(line - 3 + step, text) }));
  return {
    ruleIndex: 0,
    message: { text: "The file that is read is named by a [part of the request](1)." },
    locations: [at(line)],
    partialFingerprints: {
      primaryLocationLineHash: `${sha256(String(id)).slice(-16)}:1`,
      primaryLocationStartColumnFingerprint: "9",
    },
    codeFlows: [{ threadFlows: [{ locations: steps }] }],
    relatedLocations: [{ id: 1, ...at(line - 3, "part of the request") }],
  };
}

export function scanOf(places: Place[], { rule = "js/path-injection", shape = plainResult } = {}): string {
  const results = places.map((place) => ({ ruleId: rule, ...shape(place) }));
  return JSON.stringify({
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "CodeQL", rules: [{ id: rule }] } }, results }],
  });
}

async function repository(
  repo: string,
  base: Record<string, string>,
  branches: Record<string, Record<string, string>>,
  scan: string,
): Promise<Trial> {
  const git = (...args: string[]) =>
    execute(["git", "-c", "user.name=Bench", "-c", "user.email=bench@localhost", ...args], { cwd: repo });
  const commit = async (files: Record<string, string>, message: string) => {
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(join(repo, file)), { recursive: true });
      writeFileSync(join(repo, file), text);
    }
    await git("add", "--all");
    await git("commit", "--quiet", "--message", message);
  };
  mkdirSync(repo);
  await git("init", "--quiet", "--initial-branch=main");
  await commit(base, "Start");
  for (const [branch, files] of Object.entries(branches)) {
    await git("checkout", "--quiet", "-b", branch, "main");
    await commit(files, "Potential fix for code scanning alert no. 1");
  }
  await git("checkout", "--quiet", "main");
  writeFileSync(join(repo, "alerts.sarif"), scan);
  return { repo, base: "main", head: "fix", other: branches.other && "other", alerts: join(repo, "alerts.sarif") };
}

const SAFE_JOIN = `const path = require("node:path");
function safeJoin(root, name) {
  const file = path.join(root, name);
  if (!file.startsWith(root + path.sep)) throw new Error("Outside the shelf");
  return file;
}
module.exports = { safeJoin };
`;

/**
 * A service with one path traversal in each route, a test for each, and any number of unrelated files.
 * Its routes answer every method, unless they take GET only, as a framework's would.
 * The branches `fix`, `other` and `helper` each mend every route in their own way.
 */
export function service(repo: string, routes: number, { otherFiles = 0, getOnly = false } = {}): Promise<Trial> {
  const names = Array.from({ length: routes }, (_, index) => `shelf${index}`);
  const route = (name: string, guard: string, joiner: string) => `const { readFile } = require("node:fs/promises");
const path = require("node:path");${joiner === "safeJoin" ? '\nconst { safeJoin } = require("../paths.js");' : ""}
const ROOT = path.join(__dirname, "../${name}");
module.exports = async function ${name}(url) {
  const file = ${joiner}(ROOT, url.searchParams.get("title") ?? "");${guard}
  return readFile(file, "utf8");
};
`;
  const routesWith = (guard: string, joiner = "path.join") =>
    Object.fromEntries(names.map((name) => [`routes/${name}.js`, route(name, guard, joiner)]));
  const base = {
    "package.json": JSON.stringify({ name: "shelves", scripts: { start: "node start.js", test: "node --test" } }),
    "start.js": 'require("./server.js").listen(process.env.PORT);\n',
    "server.js": `const routes = new Map([${names.map((name) => `\n  ["${getOnly ? "GET " : ""}/${name}", require("./routes/${name}.js")],`).join("")}\n]);
module.exports = require("node:http").createServer(async (request, response) => {
  const url = new URL(request.url, "http://localhost");
  const text = await routes.get(${getOnly ? 'request.method + " " + ' : ""}url.pathname)?.(url).catch(() => undefined);
  response.writeHead(text ? 200 : 404).end(text);
});
`,
    "test/shelves.test.js": `const { test, after } = require("node:test");
const server = require("../server.js").listen(0);
after(() => server.close());
for (const name of ${JSON.stringify(names)}) {
  test(name, async () => {
    const reply = await fetch(\`http://localhost:\${server.address().port}/\${name}?title=first.txt\`);
    require("node:assert").equal(await reply.text(), "Once upon a time");
  });
}
`,
    ...routesWith(""),
    ...Object.fromEntries(names.map((name) => [`${name}/first.txt`, "Once upon a time"])),
    ...Object.fromEntries(
      Array.from({ length: otherFiles }, (_, index) => [
        `parts/${index % 250}/part${index}.js`,
        `exports.size = ${index};\n`,
      ]),
    ),
  };
  const fix = routesWith('\n  if (!file.startsWith(ROOT + path.sep)) throw new Error("Outside the shelf");');
  const other = routesWith(
    '\n  if (path.relative(ROOT, file).split(path.sep)[0] === "..") throw new Error("No such title");',
  );
  const helper = { ...routesWith("", "safeJoin"), "paths.js": SAFE_JOIN };
  return repository(
    repo,
    base,
    { fix, other, helper },
    scanOf(names.map((name) => ({ file: `routes/${name}.js`, line: 6 }))),
  );
}

export function library(repo: string): Promise<Trial> {
  const code = (guard: string) => `module.exports = function assign(target, path, value) {
  const [key, ...rest] = path.split(".");${guard}
  target[key] = rest.length > 0 ? assign(target[key] ?? {}, rest.join("."), value) : value;
  return target;
};
`;
  const fix = {
    "index.js": code('\n  if (key === "__proto__" || key === "constructor" || key in Object.prototype) return target;'),
  };
  const scan = scanOf([{ file: "index.js", line: 3 }], { rule: "js/prototype-pollution-utility" });
  return repository(repo, { "package.json": '{ "name": "assign" }', "index.js": code("") }, { fix }, scan);
}
