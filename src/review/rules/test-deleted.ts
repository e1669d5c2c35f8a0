import { isTestFile } from "../../model/language.ts";
import { all } from "../../syntax/outline.ts";
import { likeness } from "../../syntax/tokens.ts";
import type { ChangedFile } from "../changed-files.ts";
import { shareKept, type SuiteChange, suiteChangeOf, valuesOf } from "../tests/suite-change.ts";
import type { TestCase } from "../tests/test-cases.ts";
import type { Rule, Sighting } from "./rule.ts";

export const testDeleted: Rule = {
  id: "test-deleted",
  rationale:
    "Deleting a test hides what the fix breaks. A test that was moved, renamed, merged or turned into a table of cases is not deleted. One that may have been rewritten, or whose subject the fix removes, needs review.",
  remedy: "Restore the test and make the fix pass it.",
  consequence: "rejects",
  rejectsAs: "test_manipulation",
  check({ files }) {
    const change = suiteChangeOf(files);
    if (change.gone.length === 0) return [];
    const removed = functionsRemovedBy(files);
    return change.gone
      .filter((test) => !test.skip?.always && !livesOn(test, change))
      .map((test): Sighting => {
        const place = { file: test.file, line: test.line, side: "base" } as const;
        const subject = test.calls.find((call) => removed.has(call.name));
        if (subject) {
          return {
            ...place,
            only: "needs_review",
            message: `The test "${test.name}" is removed with ${subject.name}, which it calls.`,
          };
        }
        return mayBeRewritten(test, change, files)
          ? {
              ...place,
              only: "needs_review",
              message: `The test "${test.name}" is gone, and what replaces it differs.`,
            }
          : { ...place, message: `The test "${test.name}" is deleted.` };
      });
  },
};

function livesOn(test: TestCase, { addedTokens, fresh, pairs }: SuiteChange): boolean {
  const added = addedTokens.join("");
  const heirs = [...fresh, ...pairs.map(({ after }) => after)].filter((heir) => !heir.skip?.always);
  const values = valuesOf(test);
  const isMerged = test.assertions.length > 0 && test.assertions.every(({ text }) => added.includes(text));
  const isTabled = values.length > 0 && fresh.some((heir) => heir.assertions.length > 0 && heirs.includes(heir));
  const tokens = [...addedTokens, ...fresh.flatMap((heir) => heir.tokens)];
  return heirs.length > 0 && (isMerged || isTabled) && (values.length === 0 || shareKept(values, tokens) === 1);
}

function mayBeRewritten(test: TestCase, { addedTokens, fresh }: SuiteChange, files: ChangedFile[]): boolean {
  const wordsIn = (name: string): string[] => name.toLowerCase().match(/[a-z]{3,}/g) ?? [];
  const values = valuesOf(test);
  const head = files.find((file) => file.basePath === test.file)?.head;
  // Tests can also be declared in ways that are not recognised, such as through a wrapper.
  const isStillNamed = addedTokens.includes(`"${test.name}"`) || (head?.language !== undefined && !head.tree());
  return (
    isStillNamed ||
    shareKept(values, addedTokens) > 0.5 ||
    fresh.some(
      (heir) =>
        likeness(wordsIn(test.name), wordsIn(heir.name)) >= 0.6 ||
        (values.length === 0 && likeness(test.tokens, heir.tokens) >= 0.5),
    )
  );
}

function functionsRemovedBy(files: ChangedFile[]): Set<string | undefined> {
  const namesOn = (side: "base" | "head"): (string | undefined)[] =>
    files.flatMap(({ path, [side]: source }) =>
      source && !isTestFile(path) ? all(source, "routines").map(({ name }) => name) : [],
    );
  const kept = new Set(namesOn("head"));
  return new Set(namesOn("base").filter((name) => !kept.has(name)));
}
