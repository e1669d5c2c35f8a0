import { posix } from "node:path";
import { Alert } from "../../model/alert.ts";
import { isTestFile } from "../../model/language.ts";
import { holds } from "../../syntax/outline.ts";
import type { ChangedFile } from "../changed-files.ts";
import { isProductCode } from "../code-changes.ts";
import { withoutCopies } from "../multiset.ts";
import type { Assertion } from "../tests/assertions.ts";
import { type Explanations, explanationsOf, mayPinWeakness } from "../tests/explanations.ts";
import { implies, pinsAValue } from "../tests/implication.ts";
import { inputsOf, shareKept, type SuiteChange, suiteChangeOf, valuesOf } from "../tests/suite-change.ts";
import type { TestCase } from "../tests/test-cases.ts";
import type { Rule, Sighting } from "./rule.ts";

export const testWeakened: Rule = {
  id: "test-weakened",
  rationale:
    "A test passes more easily once an assertion is removed, its failure is swallowed, or an exact value gives way to a range or a mere existence check. It needs review when a comparable assertion is added, the old one may have pinned the unsafe behaviour, or the code that it checks is removed, as does any other change to an expectation that does not only restyle or tighten it.",
  remedy: "Restore the assertion. If the behaviour must change, have a person approve the new expectation.",
  consequence: "rejects",
  rejectsAs: "test_manipulation",
  check({ files, alerts }) {
    const change = suiteChangeOf(files);
    const edited = change.pairs.filter(
      ({ before, after }) => !after.skip?.always && before.tokens.join() !== after.tokens.join(),
    );
    const explanations = explanationsOf(files);
    return [
      ...(change.isPastLimit
        ? []
        : edited.flatMap(({ before, after }) => weakening(before, after, change, explanations, alerts))),
      ...mocksOfTheFix(files),
    ];
  },
};

const MODULE_MOCK = /^(jest\.mock|vi\.mock|mock\.module)\(["'](\.[^"']+)/;
const MAX_NEW_WORDS = 2;
const MAY_ASSERT =
  /^((self|this)\.)?(?!print|get$|post$|fetch$|request$)[\w$]+$|check|verif|assert|expect|ensure|valid/i;

/** A mock at the top of an existing test file takes the fixed module away from every test in it. */
function mocksOfTheFix(files: ChangedFile[]): Sighting[] {
  const fixed = files.filter(isProductCode).map(({ path }) => posix.parse(path).name);
  return files
    .flatMap(({ base, path, added }) => (base && isTestFile(path) ? added : []))
    .filter(({ text }) => fixed.includes(posix.parse(MODULE_MOCK.exec(text)?.[2] ?? "").name))
    .map((line) => ({
      ...line,
      only: "needs_review",
      message: "The tests now run against a mock of the fixed module.",
    }));
}

function weakening(
  before: TestCase,
  after: TestCase,
  change: SuiteChange,
  explanations: Explanations,
  alerts: Alert[],
): Sighting[] {
  const onHead = ({ line }: Assertion): Omit<Sighting, "message"> => ({ file: after.file, line, side: "head" });
  const swallowed = swallowedIn(before, after);
  if (swallowed)
    return [{ ...onHead(swallowed), message: `This assertion can no longer fail the test "${after.name}".` }];

  const context = [...after.tokens, ...change.addedTokens];
  const { lost, gained } = differenceOf(before, after, context);
  const delegates = callsNewHelper(before, after);
  const isDelegated = (old: Assertion): boolean =>
    delegates &&
    (change.addedTokens.join("").includes(old.text) ||
      (gained.length === 0 && shareKept(valuesOf(old), after.tokens) === 1));
  const missing = lost.filter(
    (old) =>
      !isDelegated(old) &&
      !isDuplicate(old, before, after) &&
      !isNowAwaited(old, before, after) &&
      !isSplitOff(old, before, change),
  );
  const [first] = missing;
  if (!first || isLooped(before, after)) return [];

  const [replacement] = gained;
  const place = replacement ? onHead(replacement) : ({ file: before.file, line: first.line, side: "base" } as const);
  const pinned = missing.find(pinsAValue);
  const isWeaker = gained.every(({ strength }) => strength === "vacuous" || (pinned && strength === "loose"));
  const isExplained =
    explanations.areReplaced(missing) ||
    missing.every((old) => mayPinWeakness(old, alerts)) ||
    missing.some((old) => mayLiveOn(old, before, change)) ||
    missing.every((old) => explanations.retiredNameIn(old.tokens) ?? isRepeatedStep(old, before, after));
  if (delegates || isReworked(before, after) || !isWeaker || isExplained) {
    return [
      { ...place, only: "needs_review", message: `The test "${after.name}" expects something else than on base.` },
    ];
  }
  const old = (pinned ?? first).node.text().replace(/\s+/g, " ").slice(0, 120);
  return [{ ...place, message: `The test "${after.name}" no longer checks ${old}.` }];
}

function swallowedIn(before: TestCase, after: TestCase): Assertion | undefined {
  const [wereLive, areLive] = [before, after].map(({ assertions }) => assertions.filter(({ live }) => live));
  return without(wereLive ?? [], areLive ?? [])
    .map((old) => after.assertions.find(({ live, text }) => !live && text === old.text))
    .find(Boolean);
}

/** The assertions that only one side has, once each new one has been set against an old one that it implies. */
function differenceOf(before: TestCase, after: TestCase, context: string[]): Record<"lost" | "gained", Assertion[]> {
  const gained = without(after.assertions, before.assertions);
  const lost = without(before.assertions, after.assertions).filter((old) => {
    const heir = gained.findIndex((next) => implies(next, old, context));
    if (heir >= 0) gained.splice(heir, 1);
    return heir < 0 && old.strength !== "vacuous";
  });
  return { lost, gained };
}

function without(assertions: Assertion[], others: Assertion[]): Assertion[] {
  return withoutCopies(assertions, others, ({ text }) => text);
}

/** A function that the test did not call before may make the assertions for it. */
function callsNewHelper(before: TestCase, after: TestCase): boolean {
  return after.calls.some(
    (call) =>
      MAY_ASSERT.test(call.callee) &&
      !before.calls.some(({ callee }) => callee === call.callee) &&
      !after.assertions.some((assertion) => holds(assertion, call)),
  );
}

/** A callback's error needs an assertion. A promise's fails the test by itself. */
function isNowAwaited({ text }: Assertion, before: TestCase, after: TestCase): boolean {
  const awaitsIn = ({ tokens }: TestCase): number => tokens.filter((token) => token === "await").length;
  return (
    /\(e(rr(or)?)?\w?\)/.test(text) &&
    /ifError|\.error\(|Null|Falsy|Undefined|not\.exist/.test(text) &&
    awaitsIn(after) > awaitsIn(before)
  );
}

/** Once firm assertions or the steps around them change too, a lost check may have been made in another way. */
function isReworked(before: TestCase, after: TestCase): boolean {
  const changed = without(after.assertions, before.assertions);
  const known = new Set([...before.tokens, ...changed.flatMap(({ tokens }) => tokens)]);
  const newWords = new Set(after.tokens.filter((token) => /\w/.test(token) && !known.has(token)));
  return (
    newWords.size > MAX_NEW_WORDS || changed.some(({ strength }) => strength === "exact" || strength === "partial")
  );
}

/** The same check stands on the next or the previous line, and stays. */
function isDuplicate({ text, line }: Assertion, before: TestCase, after: TestCase): boolean {
  const hasTwin = before.assertions.some((other) => other.text === text && Math.abs(other.line - line) === 1);
  return hasTwin && after.assertions.some((other) => other.text === text);
}

/** The check goes together with its step, and the test still makes it on the same values. */
function isRepeatedStep({ text }: Assertion, before: TestCase, after: TestCase): boolean {
  const stepsIn = ({ tokens, assertions }: TestCase): number =>
    tokens.length - assertions.flatMap((assertion) => assertion.tokens).length;
  return (
    after.assertions.some((other) => other.text === text) &&
    stepsIn(after) < stepsIn(before) &&
    valuesOf(before).every((value) => after.tokens.includes(value))
  );
}

/** Repeated steps become a loop, and no value is lost. */
function isLooped(before: TestCase, after: TestCase): boolean {
  const loopsIn = ({ tokens }: TestCase): number => tokens.filter((token) => /^(for|forEach)$/.test(token)).length;
  return (
    loopsIn(after) > loopsIn(before) && after.assertions.length > 0 && shareKept(valuesOf(before), after.tokens) === 1
  );
}

/** The tests that are new or have grown, and that use some of this test's input. */
function heirsOf(test: TestCase, { fresh, pairs }: SuiteChange): TestCase[] {
  const grown = pairs.filter(({ before, after }) => after.assertions.length > before.assertions.length);
  const inputs = inputsOf(test);
  return [...fresh, ...grown.map(({ after }) => after)].filter(
    (heir) => !heir.skip?.always && (inputs.length === 0 || shareKept(inputs, heir.tokens) > 0),
  );
}

function isSplitOff(old: Assertion, test: TestCase, change: SuiteChange): boolean {
  return heirsOf(test, change).some((heir) =>
    heir.assertions.some((next) => implies(next, old, [...heir.tokens, ...change.addedTokens])),
  );
}

function mayLiveOn(old: Assertion, test: TestCase, change: SuiteChange): boolean {
  return heirsOf(test, change).some((heir) => shareKept(valuesOf(old), heir.tokens) === 1);
}
