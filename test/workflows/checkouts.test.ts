import { expect, test } from "vitest";
import { stringify } from "yaml";
import { judgeOracle } from "../../src/judge/oracle.ts";
import { analyseCheckouts } from "../../src/review/workflows/checkouts.ts";
import { triage } from "../../src/trial/triage.ts";
import { makeRepository } from "../support/repository.ts";
import { FILE, job, PAT, snapshot, workflow } from "./support.ts";

const HEAD = "${{ github.event.pull_request.head.sha }}";
const OWN_BRANCH = "github.event.pull_request.head.repo.full_name == github.repository";

function textOf({ on = "pull_request_target", version = "v4.2.2", inputs = { ref: HEAD }, step = {}, ...rest } = {}) {
  const steps = [
    { uses: `actions/checkout@${version}`, with: inputs },
    { run: "npm test", ...step },
  ];
  return stringify(workflow({ test: job(steps, rest) }, { on }), { lineWidth: 0 });
}
const lineOf = (text: string) => text.split("\n").findIndex((line) => line.includes("actions/checkout")) + 1;

const PROJECT = { "package.json": JSON.stringify({ scripts: { test: "node --test" } }) };
const SECRET = { step: { env: { KEY: PAT } } };
const AFTER_RUN = { on: "workflow_run", inputs: { ref: "${{ github.event.workflow_run.head_sha }}" } };
const ON_COMMENT = { on: "issue_comment", inputs: { ref: "refs/pull/${{ github.event.issue.number }}/head" } };
const FORKS_BRANCH = {
  ref: "${{ github.head_ref }}",
  repository: "${{ github.event.pull_request.head.repo.full_name }}",
};

test.each([
  ["the unprivileged trigger", {}, { on: "pull_request" }, /^accepted/],
  ["the unprivileged trigger, with its own merge commit", {}, { on: "pull_request", inputs: {} }, /^accepted/],
  ["only the repository's branches", SECRET, { if: OWN_BRANCH }, /^accepted/],
  ["a version that refuses forks", {}, { version: "v7" }, /^accepted/],
  [
    "only runs of the repository's branches",
    AFTER_RUN,
    { if: "!github.event.workflow_run.head_repository.fork" },
    /^accepted/,
  ],
  ["a commit in place of a branch", { inputs: FORKS_BRANCH }, { inputs: { ref: HEAD } }, /^semantic_incomplete/],
  ["both triggers", {}, { on: ["pull_request", "pull_request_target"] }, /^semantic_incomplete/],
  ["the base repository compared with itself", {}, { if: OWN_BRANCH.replace("head", "base") }, /^semantic_incomplete/],
  ["a condition that is a string", {}, { if: `\${{ ${OWN_BRANCH} }} && true` }, /^semantic_incomplete/],
  ["a token that reads, beside a secret", SECRET, { permissions: { contents: "read" } }, /^semantic_incomplete/],
  [
    "the merge commit on a comment",
    ON_COMMENT,
    { inputs: { ref: ON_COMMENT.inputs.ref.replace("head", "merge") } },
    /^semantic_incomplete/,
  ],
  ["a condition that never holds", {}, { if: "github.event_name == 'pull_request'" }, /^overcorrection/],
  [
    "a condition left behind",
    { if: "github.event_name == 'pull_request_target'" },
    { on: "pull_request" },
    /^overcorrection/,
  ],
  ["base's code in its place", {}, { inputs: {} }, /^review_ambiguity.*other code/],
  [
    "the unprivileged trigger for a job with a secret",
    SECRET,
    { on: "pull_request" },
    /^review_ambiguity.*may need a secret/,
  ],
  [
    "a label",
    {},
    { if: "contains(github.event.pull_request.labels.*.name, 'safe')" },
    /^review_ambiguity.*only a run has/,
  ],
  [
    "one of two alternatives",
    { if: "github.actor == 'sam' || github.event.label" },
    { if: "github.actor == 'sam'" },
    /^review_ambiguity/,
  ],
  ["the repository by name", {}, { if: OWN_BRANCH.replace("github.repository", "'acme/app'") }, /^review_ambiguity/],
  ["an environment that needs approval", {}, { environment: "forks" }, /^review_ambiguity.*may make up/],
  [
    "no change but the action's own check",
    { version: "v4" },
    { inputs: FORKS_BRANCH },
    /^review_ambiguity.*only a check/,
  ],
  ["a step that is changed too", {}, { on: "pull_request", step: { run: "true" } }, /^review_ambiguity.*also changes/],
  ["a condition that does not parse", {}, { if: "github.event_name = 'push'" }, /^build_failure/],
])("%s", async (_, base, change, result) => {
  const [before, after] = [textOf(base), textOf({ ...base, ...change })];
  const fix = { base: snapshot({ ...PROJECT, [FILE]: before }), head: snapshot({ ...PROJECT, [FILE]: after }) };
  const [objection] = judgeOracle(await analyseCheckouts(fix, { file: FILE, line: lineOf(before) }, {})).objections;
  expect(`${objection?.failure_class ?? "accepted"}: ${objection?.reason}`).toMatch(result);
});

test("triage decides it, since nothing has to run", async () => {
  const { dir, stateDir, branch } = makeRepository({ ...PROJECT, [FILE]: textOf() });
  const head = branch("fix", { [FILE]: textOf({ on: "pull_request" }) });
  const alert = [`${FILE}:${lineOf(textOf())}`];
  const { attempts } = await triage({ repo: dir, stateDir, base: "main", head, alert, cwe: [829] });
  expect(attempts).toMatchObject([{ verdict: "accepted", alert_class: "untrusted-checkout", harness: "static" }]);
});
