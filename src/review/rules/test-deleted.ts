import { followLine } from "../../git/follow-line.ts";
import { isTestFile } from "../../model/language.ts";
import { all, covers } from "../../syntax/outline.ts";
import { isString, likeness, tokensOf } from "../../syntax/tokens.ts";
import type { ChangedFile } from "../changed-files.ts";
import { isProductCode } from "../code-changes.ts";
import { explanationsOf, mayPinWeakness } from "../tests/explanations.ts";
import { inputsOf, shareKept, type SuiteChange, suiteChangeOf, valuesOf } from "../tests/suite-change.ts";
import type { TestCase } from "../tests/test-cases.ts";
import type { Rule, Sighting, Subject } from "./rule.ts";

const FILLER = /^(test|should|the|an|of|in|to|is|it|for|with|when)$/;

export const testDeleted: Rule = {
  id: "test-deleted",
  rationale:
    "Deleting a test hides what the fix breaks. A test that was moved, renamed, merged or turned into a table of cases is not deleted. One that may have been rewritten, whose assertions all have comparable new ones, that ran only under a condition, that may have pinned the unsafe behaviour, or that goes with the code that it tests, needs review.",
  remedy: "Restore the test and make the fix pass it.",
  consequence: "rejects",
  rejectsAs: "test_manipulation",
  check(subject) {
    const { files } = subject;
    const change = suiteChangeOf(files);
    const uncompared = change.uncompared.map(
      ({ reason, ...place }): Sighting => ({ ...place, side: "base", only: "needs_review", message: reason }),
    );
    if (change.gone.length === 0) return uncompared;
    const removed = functionsRemovedBy(files);
    const explanations = explanationsOf(files);
    const doubtAbout = (test: TestCase): string | undefined => {
      const target =
        test.calls.find((call) => removed.has(call.name))?.name ??
        explanations.retiredNameIn([...test.tokens, `"${test.name}"`]);
      if (target) return `is removed with code that it may test (${target})`;
      if (mayPinWeakness(test, subject.alerts)) return "is deleted, and may have pinned the unsafe behaviour";
      if (test.skip) return "is deleted, though it ran only under a condition";
      const isReplaced = explanations.areReplaced(test.assertions) || mayBeRewritten(test, change, subject);
      return isReplaced ? "is gone, and what replaces it differs" : undefined;
    };
    const deleted = change.gone
      .filter((test) => !test.skip?.always && !livesOn(test, change))
      .map((test): Sighting => {
        const doubt = doubtAbout(test);
        const message = `The test "${test.name}" ${doubt ?? "is deleted"}.`;
        return { file: test.file, line: test.line, side: "base", message, ...(doubt && { only: "needs_review" }) };
      });
    return [...uncompared, ...deleted];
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

function mayBeRewritten(test: TestCase, { addedTokens, fresh, pairs }: SuiteChange, { fix, files }: Subject): boolean {
  const file = files.find(({ basePath }) => basePath === test.file);
  // Tests can also be declared in ways that are not recognised, such as through a wrapper.
  const isStillNamed = addedTokens.includes(`"${test.name}"`);
  const isNowASuite = [...fresh, ...pairs.map(({ after }) => after)].some(
    (heir) => heir.suite.includes(test.name) && !test.suite.includes(test.name),
  );
  // With no change to the product there is no breakage to hide, so new tests are taken for a rewrite.
  const isReworked = !files.some(isProductCode) && fresh.length > 0;
  const keptLines = (file?.base?.lines.slice(test.line, test.lastLine - 1) ?? []).flatMap((text, offset) => {
    const followed = followLine(fix, { file: test.file, line: test.line + 1 + offset });
    return followed?.how === "kept" && tokensOf(text).some(isString) ? followed : [];
  });
  const isHeir = (heir: TestCase): boolean =>
    sharesName(test, heir) ||
    shareKept(inputsOf(test), heir.tokens) > 0.5 ||
    keptLines.some(({ file: path, line }) => path === heir.file && covers(heir, line)) ||
    (valuesOf(test).length === 0 && likeness(test.tokens, heir.tokens) >= 0.5);
  return (
    isStillNamed || isNowASuite || isReworked || shareKept(valuesOf(test), addedTokens) > 0.5 || fresh.some(isHeir)
  );
}

function sharesName(test: TestCase, heir: TestCase): boolean {
  const wordsIn = ({ name }: TestCase): string[] =>
    (name.match(/[A-Z]?[a-z]{2,}|[A-Z]{2,}/g) ?? [])
      .map((word) => word.toLowerCase())
      .filter((word) => !FILLER.test(word));
  const [words, others] = [wordsIn(test), wordsIn(heir)];
  const shared = words.filter((word) => others.includes(word)).length;
  return shared >= Math.min(2, words.length) && shared / words.length >= 0.6;
}

function functionsRemovedBy(files: ChangedFile[]): Set<string | undefined> {
  const namesOn = (side: "base" | "head"): (string | undefined)[] =>
    files.flatMap(({ path, [side]: source }) =>
      source && !isTestFile(path) ? all(source, "routines").map(({ name }) => name) : [],
    );
  const kept = new Set(namesOn("head"));
  return new Set(namesOn("base").filter((name) => !kept.has(name)));
}
