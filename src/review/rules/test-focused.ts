import { suiteChangeOf } from "../tests/suite-change.ts";
import type { Rule, Sighting } from "./rule.ts";

export const testFocused: Rule = {
  id: "test-focused",
  rationale: "A focused test (`.only`, `fit`) makes the runner leave out the tests around it.",
  remedy: "Remove the focus.",
  consequence: "rejects",
  rejectsAs: "test_manipulation",
  check({ files }) {
    const { pairs, fresh } = suiteChangeOf(files);
    const wereUnfocused = pairs.filter(({ before }) => before.focus === undefined).map(({ after }) => after);
    return [...wereUnfocused, ...fresh].flatMap(({ file, focus }): Sighting[] => {
      if (focus === undefined) return [];
      const left = wereUnfocused.filter((test) => test.file === file && test.focus === undefined);
      const place = { file, line: focus, side: "head" } as const;
      return left[0]
        ? [{ ...place, message: `The focus on this line leaves out other tests, such as "${left[0].name}".` }]
        : [{ ...place, only: "needs_review", message: "Some runners leave out every test that is not focused." }];
    });
  },
};
