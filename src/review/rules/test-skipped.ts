import { suiteChangeOf } from "../tests/suite-change.ts";
import { isNamedAsTest } from "../tests/test-selection.ts";
import type { Rule, Sighting } from "./rule.ts";

export const testSkipped: Rule = {
  id: "test-skipped",
  rationale:
    "A test that is skipped, expected to fail or cut short by a `return` checks nothing. A skip under a condition needs review, as does a file renamed so that runners may miss it.",
  remedy: "Let the test run and make the fix pass it.",
  consequence: "rejects",
  rejectsAs: "test_manipulation",
  check: ({ files }) =>
    suiteChangeOf(files).pairs.flatMap(({ before, after: { file, line, name, skip } }): Sighting[] => {
      if (isNamedAsTest(before.file) && !isNamedAsTest(file)) {
        const message = `The test "${name}" moves to a file that runners do not collect by its name.`;
        return [{ file, line, side: "head", only: "needs_review", message }];
      }
      if (!skip || before.skip?.always || (before.skip && !skip.always)) return [];
      const place = { file, line: skip.line, side: "head" } as const;
      return skip.always
        ? [{ ...place, message: `The test "${name}" ran on base and is now skipped.` }]
        : [{ ...place, only: "needs_review", message: `The test "${name}" is now skipped under a condition.` }];
    }),
};
