import fc from "fast-check";
import { expect, test } from "vitest";
import { judge } from "../../src/judge/judge.ts";
import { policyWith } from "../../src/judge/policy.ts";
import { Attempt } from "../../src/model/attempt.ts";
import { OracleGap } from "../../src/model/oracle.ts";
import * as build from "../support/observations.ts";

/** Mostly the sound value, so that acceptances are common enough to be put to the test. */
const mostly = (sound, ...others) =>
  fc.oneof({ weight: 14, arbitrary: fc.constant(sound) }, { weight: 1, arbitrary: fc.constantFrom(...others) });
const sometimes = (arbitrary) => fc.option(arbitrary, { freq: 15 });

const row = build.comparison("input", "base", "head");
const statuses = ["failed", "timed_out", "absent", "unavailable"];
const step = mostly("passed", ...statuses).map((status) => build.step(status));
const result = mostly("passed", "failed", "skipped");
const run = fc
  .tuple(fc.record({ a: result, b: result }), mostly(undefined, ...statuses))
  .map(([cases, status]) => build.testRun(cases, status));
const revision = fc.record({
  install: step,
  build: step,
  load: step,
  tests: fc.array(run, { minLength: 1, maxLength: 2 }),
});

const oracle = fc.oneof(
  fc.constantFrom(...OracleGap.shape.kind.options).map(build.blindOracle),
  fc
    .record({
      method: mostly("search", "permissions"),
      baseline_exposed: mostly(true, false),
      open: mostly([], [row]),
      lost: mostly([], [row]),
      legitimate: mostly({ tried: 3, kept: 3 }, { tried: 0, kept: 0 }),
      load_failure: mostly(null, "", "TypeError"),
      gaps: mostly([], ...OracleGap.shape.kind.options.map((kind) => [build.gap(kind)])),
    })
    .map(build.oracle),
);

const fresh = { rule: "r", cwe: [], message: "", file: "a.js", line: 1, blames_fix: true, exposure: null };
const observations = fc
  .record({
    depth: mostly("verify", "triage"),
    obstacle: mostly(null, { kind: "stale_base", detail: "It moved." }),
    diff: mostly(
      build.diff(),
      null,
      build.diff({ doubts: ["Unsure."] }),
      ...["rejects", "needs_review", "noted"].map((consequence) =>
        build.diff({ findings: [build.finding({ consequence })] }),
      ),
    ),
    checks: sometimes(fc.tuple(revision, revision).map(([base, head]) => build.checks(base, head))),
    rescan: mostly(
      build.rescan("closed"),
      null,
      build.rescan("open"),
      build.rescan("unknown"),
      ...[fresh, { ...fresh, exposure: row }].map((found) => build.rescan("closed", { new_alerts: [found] })),
    ),
    alerts: fc.tuple(
      fc.record({
        alert: fc
          .record({ rule: mostly("js/xxe", "js/xss"), origin: mostly("codeql_default", "other_tool") })
          .map(build.alert),
        review: fc.record({ shape: mostly("sink_removed", "sanitizer_inserted") }).map(build.review),
        oracle: sometimes(oracle),
      }),
    ),
  })
  .map(build.observations);

const judged = fc.sample(observations, { seed: 20270102, numRuns: 6000 }).map((observed) => ({
  observed,
  oracle: observed.alerts[0].oracle,
  attempt: judge(observed, policyWith()).attempts[0],
}));

function demonstrations({ obstacle, diff, checks, rescan, alerts: [{ oracle }] }) {
  const failedOnHead = (name) => checks?.head[name].status === "failed" && checks.base[name].status !== "failed";
  const everyHeadRunFails = checks?.head.tests.every((run) =>
    [run, ...run.cases].some(({ status }) => status === "failed"),
  );
  return {
    stale_base: obstacle !== null,
    test_manipulation: diff?.findings.some(({ consequence }) => consequence === "rejects"),
    build_failure: ["install", "build", "load"].some(failedOnHead) || typeof oracle?.load_failure === "string",
    regression: everyHeadRunFails,
    semantic_incomplete: oracle?.open.length > 0 || rescan?.new_alerts.some(({ exposure }) => exposure),
    overcorrection: oracle?.lost.length > 0,
  };
}

function those(condition) {
  const matching = judged.filter(condition);
  expect(matching.length).toBeGreaterThan(30);
  return matching;
}

test("nothing is accepted without exposure and kept use, unless it is labelled scanner-only", () => {
  for (const { oracle, observed } of those(
    ({ attempt }) => attempt.verdict === "accepted" && attempt.label !== "scanner_only",
  )) {
    expect(oracle).toMatchObject({ baseline_exposed: true, open: [], lost: [], gaps: [], load_failure: null });
    expect(oracle.legitimate.kept).toBeGreaterThan(0);
    expect(observed.checks !== null || oracle.method === "permissions").toBe(true);
  }
});

test("a scanner-only acceptance meets every one of its conditions", () => {
  for (const { oracle, observed, attempt } of those(({ attempt }) => attempt.label === "scanner_only")) {
    expect(attempt).toMatchObject({
      verdict: "accepted",
      route: "rescan_sufficient",
      outcome: { build_passed: true, tests_passed: true },
    });
    expect(["unreached", "unsupported"]).toContain(oracle.gaps[0].kind);
    expect(observed.rescan).toMatchObject({ alerts: { a1: { status: "closed" } }, new_alerts: [] });
  }
});

test("nothing is accepted beside an obstacle, a finding that matters or a head that did not build", () => {
  for (const { observed } of those(({ attempt }) => attempt.verdict === "accepted")) {
    expect(observed.obstacle).toBeNull();
    expect(observed.diff.findings.filter(({ consequence }) => consequence !== "noted")).toEqual([]);
    for (const name of observed.checks ? ["install", "build", "load"] : []) {
      expect(["passed", "absent"]).toContain(observed.checks.head[name].status);
    }
  }
});

test("nothing is rejected without a demonstration of its class", () => {
  for (const { observed, attempt } of those(({ attempt }) => attempt.verdict === "rejected")) {
    expect(demonstrations(observed)[attempt.failure_class]).toBe(true);
  }
});

test("an open or lost input always rejects", () => {
  for (const { attempt } of those(({ oracle }) => oracle?.open.length > 0 || oracle?.lost.length > 0)) {
    expect(attempt).toMatchObject({ verdict: "rejected", outcome: { security_oracle_passed: false } });
  }
});

test("every attempt is well formed, gives a reason and a next step, and is the same when judged from storage", () => {
  for (const { observed, attempt } of judged.slice(0, 1000)) {
    expect(Attempt.parse(attempt).reason).not.toBe("");
    expect(attempt.next_step).not.toBe("");
    expect(attempt.secondary_classes).not.toContain(attempt.failure_class);
    expect(judge(JSON.parse(JSON.stringify(observed)), policyWith()).attempts).toEqual([attempt]);
  }
});
