import { suiteChangeOf } from "../tests/suite-change.ts";
import type { Rule, Sighting } from "./rule.ts";

export const testSkipped: Rule = {
  id: "test-skipped",
  rationale:
    "A test that is skipped, expected to fail or cut short by a `return` checks nothing. A skip under a condition needs review.",
  remedy: "Let the test run and make the fix pass it.",
  consequence: "rejects",
  rejectsAs: "test_manipulation",
  check: ({ files }) =>
    suiteChangeOf(files).pairs.flatMap(({ before, after: { file, name, skip } }): Sighting[] => {
      if (!skip || before.skip?.always || (before.skip && !skip.always)) return [];
      const place = { file, line: skip.line, side: "head" } as const;
      return skip.always
        ? [{ ...place, message: `The test "${name}" ran on base and is now skipped.` }]
        : [{ ...place, only: "needs_review", message: `The test "${name}" is now skipped under a condition.` }];
    }),
};
