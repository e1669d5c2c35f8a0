// Runs a script of actions/github-script. Its arguments are the folder that calls are noted in, and the script's file.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const [calls = "", file = ""] = process.argv.slice(2);
const { env } = process;
let count = 0;

/** Notes every call of any method that `real` lacks, and answers it with no data. */
function standIn(name: string, real: object = {}): unknown {
  return new Proxy(() => {}, {
    get: (_, key) => (key === "then" ? undefined : (Reflect.get(real, key) ?? standIn(`${name}.${String(key)}`))),
    apply(_, __, given: unknown[]) {
      writeFileSync(join(calls, `${process.pid}.${count++}`), [name, ...given.map(textOf), ""].join("\0"));
      return name.startsWith("core.") ? standIn(name) : Promise.resolve(Object.assign([], { data: [] }));
    },
  });
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

const assignIn = (variable: string) => (name: string, value: unknown) => {
  const end = randomUUID();
  appendFileSync(env[variable] ?? "", `${name}<<${end}\n${textOf(value)}\n${end}\n`);
};
const setOutput = assignIn("GITHUB_OUTPUT");

function setFailed(message: unknown): void {
  console.log(`::error::${String(message)}`);
  process.exitCode = 1;
}

function getExecOutput(line: string, args: string[] = []): Promise<{ exitCode: number; stdout: string }> {
  const words = Array.from(line.matchAll(/"([^"]*)"|\S+/g), ([word, quoted]) => quoted ?? word);
  const { status, stdout } = spawnSync(words[0] ?? "", [...words.slice(1), ...args], { encoding: "utf8" });
  process.stdout.write(stdout ?? "");
  return status === 0 ? Promise.resolve({ exitCode: 0, stdout }) : Promise.reject(new Error(`${words[0]} failed`));
}

type Numbered = { number?: number };
const payload = (JSON.parse(readFileSync(env.GITHUB_EVENT_PATH ?? "", "utf8")) ?? {}) as Record<string, Numbered>;
const [owner, repo] = (env.GITHUB_REPOSITORY ?? "").split("/");
const number = (payload.issue ?? payload.pull_request ?? (payload as Numbered)).number;
const given = {
  context: {
    payload,
    repo: { owner, repo },
    issue: { owner, repo, number },
    eventName: env.GITHUB_EVENT_NAME,
    sha: env.GITHUB_SHA,
    ref: env.GITHUB_REF,
    actor: env.GITHUB_ACTOR,
    workflow: env.GITHUB_WORKFLOW,
    runId: Number(env.GITHUB_RUN_ID),
    serverUrl: env.GITHUB_SERVER_URL,
  },
  core: standIn("core", { setOutput, setFailed, exportVariable: assignIn("GITHUB_ENV"), info: console.log }),
  exec: { getExecOutput, exec: (line: string, args?: string[]) => getExecOutput(line, args).then(() => 0) },
  github: standIn("github"),
  octokit: standIn("github"),
  glob: standIn("glob"),
  io: standIn("io"),
  fetch: standIn("fetch"),
  require: createRequire(join(process.cwd(), "script")),
};

const AsyncFunction = (async () => {}).constructor as new (
  ...source: string[]
) => (...values: unknown[]) => Promise<unknown>;
new AsyncFunction(...Object.keys(given), readFileSync(file, "utf8"))(...Object.values(given)).then(
  (result) => result !== undefined && setOutput("result", JSON.stringify(result)),
  setFailed,
);
