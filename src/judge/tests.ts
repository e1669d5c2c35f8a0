import type { Objection } from "../model/attempt.ts";
import type { Checks, TestCase, TestRun } from "../model/checks.ts";
import { counted, someOf } from "../model/wording.ts";
import { commandOf, explained } from "./build.ts";
import { breakdown, doubt, failure, NOT_RUN, type Ruling } from "./objection.ts";
import { compareTests, type TestChanges } from "./test-changes.ts";

const KEEP_BEHAVIOUR = "Change the fix so that the tests pass as they are.";
const OWN_COMMAND = "Give a test command in fixtrial.yml that needs no network or outside service.";
const MESSAGES_READ = 20;

/** For a head that was built. A test that fails on base too, or flakes, is not held against the fix. */
export function judgeTests(checks: Checks): Ruling {
  const [base, head] = [checks.base.tests, checks.head.tests];
  if (!hasTests(base) && !hasTests(head)) return NOT_RUN;
  const changes = compareTests(base, head);

  const regression = findRegression(base, head, changes);
  if (regression) return { passed: false, objections: [regression] };
  const stopped = findBreakdown(checks, changes);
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
  const listsCases = base.some(({ cases }) => cases.length > 0);
  const isExplained = listsCases && dropped.length === 0 && newFailures.length + excused.length > 0;
  if (always(base, "passed") && always(head, "failed") && !isExplained) {
    const reason = `The test command${commandOf(head[0])} passes on base and fails with the fix.`;
    return failure("regression", reason, KEEP_BEHAVIOUR);
  }
  return undefined;
}

function findBreakdown(checks: Checks, { passed, excused }: TestChanges): Objection | undefined {
  const [base, head] = [checks.base.tests, checks.head.tests];
  const missing = [...base, ...head].find(({ status }) => status === "unavailable");
  const cannot = "This machine cannot run the tests.";
  if (missing?.command) return explained(cannot, missing.detail, checks, OWN_COMMAND);
  if (missing) return breakdown(cannot, missing.detail || "Install the test runner.");
  const [first] = head;
  if (!first || head.some(({ status }) => status === "passed") || !hasTests(head)) return undefined;
  if (always(head, "timed_out")) {
    if (always(base, "timed_out"))
      return explained(`The tests${commandOf(first)} end on neither revision.`, first.detail, checks, OWN_COMMAND);
    return breakdown(
      `The tests${commandOf(first)} did not finish with the fix.`,
      "Look for a hang, or give a shorter test command in fixtrial.yml.",
    );
  }
  const anyPassed = head.some(({ cases }) => cases.some(({ status }) => status === "passed"));
  if (anyPassed && passed.length >= excused.length) return undefined;
  const few = anyPassed
    ? `Only ${passed.length} of ${counted(passed.length + excused.length, "test")} pass`
    : "No test passes";
  const output = [...excused.slice(0, MESSAGES_READ).map(({ message }) => message), first.detail].join("\n");
  return explained(
    `${few} in the sandbox${commandOf(first)}, so a regression would go unseen.`,
    output,
    checks,
    OWN_COMMAND,
  );
}

function named(cases: TestCase[], noun: string): string {
  return `${counted(cases.length, noun)}: ${someOf(cases.map(({ name }) => `"${name}"`))}`;
}
