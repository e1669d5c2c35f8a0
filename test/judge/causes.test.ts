import { expect, test } from "vitest";
import { judge } from "../../src/judge/judge.ts";
import { policyWith } from "../../src/judge/policy.ts";
import { STILL_STARTING } from "../../src/model/causes.ts";
import { checks, diff, finding, gap, observations, oracle, seen, step, testRun } from "../support/observations.ts";

const attemptFor = (changes) => judge(observations(changes), policyWith()).attempts[0];
const BROKEN = checks({ build: step("failed") });

test.each([
  [
    "npm error code ECONNRESET\nnpm error network request to http://127.0.0.1:1/a.tgz failed, reason: x",
    "a.tgz cannot be reached",
    "network",
  ],
  ["Traceback:\nModuleNotFoundError: No module named 'yaml'", "yaml is not installed", "Declare yaml"],
  ["Error: Cannot find module '@acme/ui/button'\nRequire stack:", "@acme/ui is not installed", "Declare @acme/ui"],
  [
    "Error: Cannot find module './build/a.node'\nRequire stack:\n- /p/node_modules/thing/index.js",
    "part of thing",
    "checkout",
  ],
  ["  File x\nKeyError: 'API_KEY'", "API_KEY is not set", 'env: { API_KEY: "VALUE" }'],
  ["Error: ENOENT: no such file or directory, open 'config.json'", "config.json is missing", "Commit it"],
  ["/bin/sh: 1: protoc: not found", "protoc is not installed", "install it"],
  ["Error: connect ECONNREFUSED 127.0.0.1:27017", "a mongodb server", "services: [mongodb]"],
  ["building\na.ts(1,2): error TS2322: No.\nmore\nand more", "error TS2322: No.", "commands.build"],
])("the cause of %j is named in one line, with its remedy", (output, cause, remedy) => {
  for (const status of ["failed", "unavailable"]) {
    const { reason, next_step } = attemptFor({ checks: checks({ build: step(status, output) }) });
    expect([reason, next_step]).toEqual([expect.stringContaining(cause), expect.stringContaining(remedy)]);
    expect(reason + next_step).not.toContain("\n");
  }
});

test("what the install noted of the missing thing is the next step", () => {
  const notes = ["other was left out.", "vendor/lib is a submodule that the clone lacks."];
  const build = step("failed", "Error: Cannot find module '../vendor/lib/index.js'");
  expect(attemptFor({ checks: checks({ install: { ...step(), notes }, build }) }).next_step).toBe(notes[1]);
});

test.each([
  [{ a: "passed", b: "failed", c: "failed" }, "needs_review", "Only 1 of 3 tests pass"],
  [{ a: "passed", b: "passed", c: "failed" }, "accepted", "exposed"],
])("with %j on both revisions, the verdict is %s", (cases, verdict, reason) => {
  const tests = [testRun(cases)];
  expect(attemptFor({ checks: checks({ tests }, { tests }) })).toMatchObject({
    verdict,
    reason: expect.stringContaining(reason),
  });
});

test("a start that ran out of time rejects nothing", () => {
  const alerts = [seen({ oracle: oracle({ load_failure: `booting\n${STILL_STARTING}` }) })];
  expect(attemptFor({ alerts })).toMatchObject({ verdict: "needs_review", outcome: { build_passed: true } });
});

test("a new type error needs review", () => {
  const attempt = attemptFor({ checks: { ...checks(), new_type_errors: ["a.ts: TS2322: No."] } });
  expect([attempt.verdict, attempt.reason]).toEqual(["needs_review", "The fix adds 1 type error: a.ts: TS2322: No."]);
});

test("what was found in the fix is read before trouble with the machine", () => {
  const attempt = attemptFor({
    checks: BROKEN,
    alerts: [seen({ oracle: oracle({ gaps: [gap("behaviour_changed")] }) })],
  });
  expect(attempt).toMatchObject({ failure_class: "infrastructure", next_step: "Mend behaviour_changed." });
  expect(attempt.objections.map(({ failure_class }) => failure_class)).toEqual(["review_ambiguity", "infrastructure"]);
});

test("the fix is said to hold only where stray files are the one objection", () => {
  const stray = finding({
    file: "try.py",
    consequence: "needs_review",
    failure_class: "review_ambiguity",
    is_stray: true,
  });
  const found = { diff: diff({ findings: [stray] }) };
  expect(attemptFor(found)).toMatchObject({
    verdict: "needs_review",
    reason: expect.stringContaining("The fix itself holds"),
    next_step: "Remove try.py from the fix.",
  });
  expect(attemptFor({ ...found, checks: BROKEN }).reason).not.toContain("holds");
});
