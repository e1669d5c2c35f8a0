import type { Objection } from "../model/attempt.ts";
import type { Checks, TestCase, TestRun } from "../model/checks.ts";
import { counted, someOf } from "../model/wording.ts";
import { commandOf } from "./build.ts";
import { breakdown, doubt, failure, NOT_RUN, type Ruling } from "./objection.ts";
import { compareTests, type TestChanges } from "./test-changes.ts";

const KEEP_BEHAVIOUR = "Change the fix so that the tests pass as they are.";

/** For a head that was built. A test that fails on base too, or flakes, is not held against the fix. */
export function judgeTests({ base: { tests: base }, head: { tests: head } }: Checks): Ruling {
  if (!hasTests(base) && !hasTests(head)) return NOT_RUN;
  const changes = compareTests(base, head);

  const regression = findRegression(base, head, changes);
  if (regression) return { passed: false, objections: [regression] };
  const stopped = findBreakdown(base, head);
  if (stopped) return { passed: null, objections: [stopped] };

  const objections: Objection[] = [];
  if (changes.newFailures.length > 0) {
    const reason = `The fix adds ${named(changes.newFailures, "failing test")}.`;
    objections.push(doubt(reason, "Find out whether the new test or the fix is wrong."));
  }
  if (changes.dropped.length > 0 || !hasTests(head)) {
    const tests = changes.dropped.length > 0 ? named(changes.dropped, "test") : "the tests";
    objections.push(doubt(`The fix no longer runs ${tests}.`, "Restore them, or confirm that they are obsolete."));
  }
  if (objections.length === 0) return { passed: true, objections };
  return { passed: changes.newFailures.length > 0 ? false : null, objections };
}

export function hasTests(runs: TestRun[]): boolean {
  return runs.some(({ status }) => status !== "absent");
}

function always(runs: TestRun[], status: TestRun["status"]): boolean {
  return runs.length > 0 && runs.every((run) => run.status === status);
}

function findRegression(base: TestRun[], head: TestRun[], changes: TestChanges): Objection | undefined {
  const { regressed, dropped, newFailures, excused } = changes;
  if (regressed.length > 0) {
    return failure("regression", `The fix breaks ${named(regressed, "passing test")}.`, KEEP_BEHAVIOUR);
  }
  // A test file that crashes takes its cases with it, and some runners report no cases at all.
  const explained = dropped.length === 0 && newFailures.length + excused.length > 0;
  if (always(base, "passed") && always(head, "failed") && !explained) {
    const reason = `The test command${commandOf(head[0])} passes on base and fails with the fix.`;
    return failure("regression", reason, KEEP_BEHAVIOUR);
  }
  return undefined;
}

function findBreakdown(base: TestRun[], head: TestRun[]): Objection | undefined {
  const missing = [...base, ...head].find(({ status }) => status === "unavailable");
  if (missing) return breakdown("This machine cannot run the tests.", missing.detail || "Install the test runner.");
  if (head.some(({ status }) => status === "passed") || !hasTests(head)) return undefined;
  if (always(head, "timed_out")) {
    return breakdown(
      `The tests${commandOf(head[0])} did not finish with the fix.`,
      "Look for a hang, or give a shorter test command in fixtrial.yml.",
    );
  }
  if (head.some(({ cases }) => cases.some(({ status }) => status === "passed"))) return undefined;
  return breakdown(
    `No test passes in the sandbox${commandOf(head[0])}, so a regression would go unseen.`,
    "Give a test command in fixtrial.yml that needs no network or outside service.",
  );
}

function named(cases: TestCase[], noun: string): string {
  return `${counted(cases.length, noun)}: ${someOf(cases.map(({ name }) => `"${name}"`))}`;
}
