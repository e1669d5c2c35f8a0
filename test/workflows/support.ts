import { parse, stringify } from "yaml";
import { judgeOracle } from "../../src/judge/oracle.ts";
import type { Snapshot } from "../../src/model/fix.ts";
import { analysePermissions } from "../../src/review/workflows/permissions.ts";

export const FILE = ".github/workflows/ci.yml";
export const TOKEN = "${{ secrets.GITHUB_TOKEN }}";
export const PAT = "${{ secrets.BOT_TOKEN }}";
export const CHECKOUT = { uses: "actions/checkout@v4" };

/** Text, or an object to be written as YAML. */
type Files = Record<string, string | object | undefined>;

export function snapshot(files: Files): Snapshot {
  const unused = () => Promise.reject(new Error("the analysis only lists and reads files"));
  return {
    revision: "0".repeat(40),
    files: async () => Object.keys(files).filter((file) => files[file] !== undefined),
    read: async (file) => (typeof files[file] === "object" ? stringify(files[file]) : (files[file] as string)),
    grep: unused,
    exportTo: unused,
  };
}

/** Analyses a fix for an alert on a job, by default the workflow's first. */
export async function analyse(base: Files, changed: Files, { file = FILE, job = "", declared = {} } = {}) {
  const changes = Object.keys(changed).map((path) => ({
    basePath: path,
    headPath: path,
    type: "text" as const,
    hunks: [],
  }));
  const fix = { base: snapshot(base), head: snapshot({ ...base, ...changed }), changes, description: "" };
  const lines = (await fix.base.read(file))!.split("\n");
  const line = job
    ? lines.findIndex((text) => text.trim().startsWith(`${job}:`)) + 2
    : lines.findIndex((text) => text.startsWith("jobs:")) + 3;
  const alert = { id: "1", tool: "CodeQL", rule: "actions/missing-workflow-permissions", cwe: [275], message: "" };
  const observation = await analysePermissions(
    fix,
    { ...alert, origin: "codeql_default", flow: [], file, line },
    declared,
  );
  const [objection] = judgeOracle(observation).objections;
  return { ...observation, result: objection?.failure_class ?? "accepted", reason: objection?.reason };
}

export function workflow(jobs: object, rest: object = {}) {
  return { on: "push", ...rest, jobs };
}

export function job(steps: object[], rest: object = {}) {
  return { "runs-on": "ubuntu-latest", ...rest, steps };
}

/** Analyses giving a job with these steps the block `permissions`, written on one line. */
export function grant(
  permissions: string,
  steps: object[],
  { files = {}, on = "push" as unknown, declared = {} } = {},
) {
  const withJob = (rest: object) => ({ [FILE]: workflow({ work: job(steps, rest) }, { on }) });
  return analyse({ ...files, ...withJob({}) }, withJob({ permissions: parse(permissions) }), { declared });
}
