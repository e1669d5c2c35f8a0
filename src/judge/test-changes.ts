import type { TestCase, TestRun } from "../model/checks.ts";

/** What became of the test cases between base and head. */
export interface TestChanges {
  /** Passed in every run of base and failed in every run of head. */
  regressed: TestCase[];
  /** Passed on base, and are gone or skipped on head. */
  dropped: TestCase[];
  /** Unknown to base, and failed in every run of head. */
  newFailures: TestCase[];
  /** Failed on head, but flake or failed on base too: not the fix's fault. */
  excused: TestCase[];
  passed: TestCase[];
}

export function compareTests(baseRuns: TestRun[], headRuns: TestRun[]): TestChanges {
  const base = resultsByCase(baseRuns);
  const head = resultsByCase(headRuns);
  followMovedCases(base, head);

  const changes: TestChanges = { regressed: [], dropped: [], newFailures: [], excused: [], passed: [] };
  for (const [key, results] of head) {
    const before = base.get(key);
    const [first] = results;
    if (always(results, "passed")) changes.passed.push(first);
    else if (!results.some(({ status }) => status === "failed")) continue;
    else if (!always(results, "failed")) changes.excused.push(first);
    else if (!before) changes.newFailures.push(first);
    else changes[always(before, "passed") ? "regressed" : "excused"].push(first);
  }
  for (const [key, results] of base) {
    const after = head.get(key);
    if (always(results, "passed") && (!after || always(after, "skipped"))) changes.dropped.push(results[0]);
  }
  return changes;
}

type Results = [TestCase, ...TestCase[]];

function always(results: Results, status: TestCase["status"]): boolean {
  return results.every((result) => result.status === status);
}

/** Cases that share a name are told apart by their order. */
function resultsByCase(runs: TestRun[]): Map<string, Results> {
  const results = new Map<string, Results>();
  for (const { cases } of runs) {
    const seen = new Map<string, number>();
    for (const testCase of cases) {
      const name = JSON.stringify([testCase.file, testCase.name]);
      seen.set(name, (seen.get(name) ?? 0) + 1);
      const key = `${name}${seen.get(name)}`;
      results.set(key, [...(results.get(key) ?? []), testCase]);
    }
  }
  return results;
}

/** A case that left one file and appears in another under the same name is the same case. */
function followMovedCases(base: Map<string, Results>, head: Map<string, Results>): void {
  const arrivals = new Map([...head].filter(([key]) => !base.has(key)).map(([key, [{ name }]]) => [name, key]));
  for (const [key, results] of [...base].filter(([key]) => !head.has(key))) {
    const movedTo = arrivals.get(results[0].name);
    if (movedTo === undefined) continue;
    arrivals.delete(results[0].name);
    base.delete(key);
    base.set(movedTo, results);
  }
}
