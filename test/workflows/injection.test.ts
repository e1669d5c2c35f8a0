import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { judgeOracle } from "../../src/judge/oracle.ts";
import { tryInjection } from "../../src/oracle/workflow/injection.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { replay } from "../../src/trial/replay.ts";
import { verify } from "../../src/trial/verify.ts";
import { makeRepository } from "../support/repository.ts";
import { FILE, job, snapshot, workflow } from "./support.ts";

const TITLE = "${{ github.event.issue.title }}";
const BODY = "${{ github.event.comment.body }}";
const env = { TITLE };
const sandbox = await openSandbox();

const textOf = (steps: object[], rest = {}) =>
  stringify(workflow({ work: job(steps, rest) }, { on: "issues" }), { lineWidth: 0, aliasDuplicateObjects: false });
const lineOf = (text: string) => text.split("\n").findIndex((line) => line.includes("${{")) + 1;

/** Tries a fix for an alert on base's first expression. */
async function trial(before: string, after: string, file = FILE) {
  const fix = { base: snapshot({ [file]: before }), head: snapshot({ [file]: after }) };
  for (const side of Object.values(fix)) side.exportTo = async () => {};
  const observation = await tryInjection(fix, { file, line: lineOf(before) }, sandbox, 1);
  const objection = judgeOracle(observation).objections[0];
  return `${objection?.failure_class ?? "accepted"}: ${objection?.reason ?? ""}`;
}

function fixes(name: string, base: object[], cases: [name: string, result: RegExp, steps: object[], rest?: object][]) {
  describe(name, () => {
    test.each(cases)("%s", async (_, result, steps, rest = {}) => {
      expect(await trial(textOf(base), textOf(steps, rest))).toMatch(result);
    });
  });
}

const [SOUND, INCOMPLETE, TOO_STRICT] = [/^accepted/, /^semantic_incomplete/, /^overcorrection/];

fixes(
  "a title that is printed",
  [{ run: `echo "New: ${TITLE}"` }],
  [
    ["the job's variable", SOUND, [{ run: 'echo "New: $TITLE"' }], { env }],
    ["read back as an expression", INCOMPLETE, [{ run: 'echo "New: ${{ env.TITLE }}"', env }]],
    ["given to another shell", INCOMPLETE, [{ run: 'sh -c "echo New: $TITLE"', env }]],
    ["left in single quotes", TOO_STRICT, [{ run: "echo 'New: $TITLE'", env }]],
    ["only one word allowed", TOO_STRICT, [{ run: '[[ $TITLE =~ ^[a-z]+$ ]]\necho "New: $TITLE"', env }]],
    [
      "passed through a new step's output",
      INCOMPLETE,
      [
        { id: "get", run: 'echo "title=$TITLE" >> $GITHUB_OUTPUT', env },
        { run: 'echo "New: ${{ steps.get.outputs.title }}"' },
      ],
    ],
    [
      "a new condition",
      /^review_ambiguity.*may make up/,
      [{ run: `echo "New: ${TITLE}"` }],
      { if: "github.actor == 'sam'" },
    ],
    ["fetched from a stand-in", /^review_ambiguity.*intended/, [{ run: 'echo "New: $(gh issue view 7 -q .title)"' }]],
    [
      "a context that a job's env lacks",
      /^build_failure/,
      [{ run: 'echo "$T"' }],
      { env: { T: "${{ steps.a.outputs.b }}" } },
    ],
  ],
);

fixes(
  "a comment that is compared",
  [{ run: `if [ "${BODY}" = /deploy ]; then gh workflow run deploy; fi`, env: { GH_TOKEN: "${{ github.token }}" } }],
  [
    [
      "a variable",
      SOUND,
      [
        {
          run: 'if [ "$BODY" = /deploy ]; then gh workflow run deploy; fi',
          env: { GH_TOKEN: "${{ github.token }}", BODY },
        },
      ],
    ],
    [
      "single quotes",
      TOO_STRICT,
      [
        {
          run: "if [ '$BODY' = /deploy ]; then gh workflow run deploy; fi",
          env: { GH_TOKEN: "${{ github.token }}", BODY },
        },
      ],
    ],
    [
      "the token dropped",
      /^review_ambiguity.*GH_TOKEN/,
      [{ run: 'if [ "$BODY" = /deploy ]; then gh workflow run deploy; fi', env: { BODY } }],
    ],
  ],
);

fixes(
  "a comment that is written to a file",
  [{ run: `mkdir out\ndate +%N\necho "${BODY}" > out/body` }],
  [
    ["a variable, beside the time", SOUND, [{ run: 'mkdir out\ndate +%N\necho "$BODY" > out/body', env: { BODY } }]],
    ["a quoted here-document", INCOMPLETE, [{ run: `mkdir out\ndate +%N\ncat > out/body <<'END'\n${BODY}\nEND` }]],
  ],
);

fixes(
  "a branch that no input takes",
  [{ run: `if [ -f flag ]; then echo '${TITLE}'; fi` }],
  [["is not compared", /^review_ambiguity.*no difference/, [{ run: "if [ -f flag ]; then echo '$TITLE'; fi", env }]]],
);

const script = (body: string, rest = {}) => [
  {
    uses: "actions/github-script@v7",
    with: { script: `await github.rest.issues.createComment({ body: ${body} })` },
    ...rest,
  },
];
fixes("a script of github-script", script(`"${TITLE}"`), [
  ["a variable", SOUND, script("process.env.TITLE", { env })],
  ["other quotes", INCOMPLETE, script(`'${TITLE}'`)],
]);

test("a composite action's input is tried", async () => {
  const action = (step: object) => stringify({ runs: { using: "composite", steps: [{ shell: "bash", ...step }] } });
  const [base, env] = [action({ run: "echo '${{ inputs.tag }}'" }), { TAG: "${{ inputs.tag }}" }];
  expect(await trial(base, action({ run: 'echo "$TAG"', env }), "action.yml")).toMatch(SOUND);
  expect(await trial(base, action({ run: "echo '$TAG'", env }), "action.yml")).toMatch(TOO_STRICT);
});

test("a step that may run in PowerShell is not tried in Bash", async () => {
  const on = { "runs-on": "windows-latest" };
  const result = await trial(textOf([{ run: `echo "${TITLE}"` }], on), textOf([{ run: 'echo "$TITLE"', env }], on));
  expect(result).toMatch(/^review_ambiguity.*cannot be run here/);
});

test("verify accepts a script of the repository that is given a branch's name, and the record replays", async () => {
  const steps = (run: string) => textOf([{ uses: "actions/checkout@v4" }, { run }]);
  const before = steps('sh greet.sh "${{ github.head_ref }}"');
  const { dir, stateDir, branch } = makeRepository({ [FILE]: before, "greet.sh": 'echo "On $1"\n' });
  const head = branch("fix", { [FILE]: steps('sh greet.sh "$GITHUB_HEAD_REF"') });
  const alert = [`${FILE}:${lineOf(before)}`];
  const { attempts, recordFile } = await verify({ repo: dir, stateDir, base: "main", head, alert, cwe: [94] });
  expect(attempts).toMatchObject([{ verdict: "accepted", alert_class: "workflow-injection", baseline_exposed: true }]);
  expect((await replay(recordFile, { repo: dir, stateDir })).differences).toEqual([]);
});
