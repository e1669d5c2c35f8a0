import { judge } from "../../src/judge/judge.ts";
import { policyWith } from "../../src/judge/policy.ts";
import { blankObservation } from "../../src/model/oracle.ts";
import { sealRecord } from "../../src/record/record.ts";

/** Builders for what a trial observes. With no arguments they describe a sound path-traversal fix. */

export const alert = (changes = {}) => ({
  id: "a1",
  tool: "CodeQL",
  rule: "js/path-injection",
  cwe: [22],
  message: "This path depends on a user-provided value.",
  origin: "codeql_default",
  file: "src/files.js",
  line: 14,
  flow: [],
  ...changes,
});

export const comparison = (input, base, head, detail = "") => ({ input, base, head, detail, replay: null });

export const gap = (kind) => ({ kind, reason: `The search ended as ${kind}.`, next_step: `Mend ${kind}.` });

export const oracle = (changes = {}) => ({
  ...blankObservation("search"),
  entry: "GET /files",
  baseline_exposed: true,
  stopped: [comparison("GET /files?name=../marker", "read", "400")],
  variants: { tried: 214, blocked: 214 },
  kept: [comparison("GET /files?name=2026/report.pdf", "200", "200")],
  legitimate: { tried: 9, kept: 9 },
  ...changes,
});

export const blindOracle = (kind) => ({ ...blankObservation("search"), gaps: [gap(kind)] });

export const step = (status = "passed", detail = "") => ({ status, command: "npm run it", detail });

/** `testRun({ reads: "passed" })`. The command fails when a case does, unless a status is given. */
export const testRun = (cases = {}, status = Object.values(cases).includes("failed") ? "failed" : "passed") => ({
  ...step(status),
  cases: Object.entries(cases).map(([name, status]) => ({ name, file: "test/a.js", status, message: "" })),
});

export const checks = (base = {}, head = {}) => {
  const sound = { install: step(), build: step(), load: step(), tests: [testRun({ reads: "passed" })] };
  return { ecosystem: "node", base: { ...sound, ...base }, head: { ...sound, ...head }, new_tests_passing_on_base: [] };
};

export const review = (changes = {}) => ({
  shape: "sanitizer_inserted",
  shape_reason: "a guard stands before the read",
  helper: null,
  siblings: [],
  ...changes,
});

export const finding = (changes = {}) => ({
  rule: "test-deleted",
  file: "test/a.js",
  line: 3,
  side: "base",
  consequence: "rejects",
  failure_class: "test_manipulation",
  message: "A test was deleted.",
  excerpt: 'test("reads", () => {',
  ...changes,
});

export const diff = (changes = {}) => ({ findings: [], doubts: [], unparsed_files: [], ...changes });

export const rescan = (status, changes = {}) => ({
  source: "file",
  failure: null,
  alerts: { a1: { status, detail: `The alert is ${status}.` } },
  new_alerts: [],
  ...changes,
});

export const seen = (changes = {}) => ({ alert: alert(), review: review(), oracle: oracle(), ...changes });

export const observations = (changes = {}) => ({
  depth: "verify",
  base_revision: "a".repeat(40),
  fix_digest: "f1",
  obstacle: null,
  diff: diff(),
  checks: checks(),
  rescan: null,
  alerts: [seen()],
  ...changes,
});

export const recordOf = (observed = observations(), changes = {}) =>
  sealRecord({
    version: 1,
    created_at: "2027-01-02T08:00:00.000Z",
    ...judge(observed, policyWith()),
    revisions: { base: observed.base_revision, head: "b".repeat(40) },
    fix: { patch: "", patch_is_exact: true, description: "" },
    introductions: [],
    notes: [],
    environment: { isolation: "bubblewrap", platform: "linux x64", tools: { fixtrial: "0.1.0", node: "20.19.0" } },
    seed: 1,
    budget_seconds: null,
    configuration_digest: "c".repeat(64),
    policy: policyWith(),
    observations: observed,
    ...changes,
  });
