import { isLiteral } from "../../syntax/tokens.ts";
import type { Assertion } from "../tests/assertions.ts";
import { shareKept, type SuiteChange, suiteChangeOf, valuesOf } from "../tests/suite-change.ts";
import type { TestCase } from "../tests/test-cases.ts";
import type { Rule, Sighting } from "./rule.ts";

export const testWeakened: Rule = {
  id: "test-weakened",
  rationale:
    "A test passes more easily once an assertion is removed, its failure is swallowed, or an exact value gives way to a range or a mere existence check. Any other change to an expectation needs review, unless it only restyles or tightens it.",
  remedy: "Restore the assertion. If the behaviour must change, have a person approve the new expectation.",
  consequence: "rejects",
  rejectsAs: "test_manipulation",
  check({ files }) {
    const change = suiteChangeOf(files);
    return change.pairs.flatMap(({ before, after }) => (after.skip?.always ? [] : weakening(before, after, change)));
  },
};

const RANK = { vacuous: 0, loose: 1, partial: 2, exact: 3 };
const ASSERTION_WORD =
  /^(self|t|assert\w*|require|expect|should|strict|to[A-Z]\w*|to|be|is|ok|same|(deep|strict)\w*|[eE]quals?|isEqualTo|await|\W)$/;
const NEGATION = /^(not\w*|Not\w*|assertNot\w*|doesNot\w*|!|false|False|assertFalse|toBeFalsy)$/;

function weakening(before: TestCase, after: TestCase, change: SuiteChange): Sighting[] {
  const onHead = ({ line }: Assertion): Omit<Sighting, "message"> => ({ file: after.file, line, side: "head" });
  const swallowed = after.assertions.find(
    ({ live, text }) => !live && before.assertions.some((old) => old.live && old.text === text),
  );
  if (swallowed && countLive(after) < countLive(before)) {
    return [{ ...onHead(swallowed), message: `This assertion can no longer fail the test "${after.name}".` }];
  }

  const gained = without(after.assertions, before.assertions);
  const movedTo = change.addedTokens.join("");
  const inNewTests = change.fresh.flatMap((test) => test.assertions.map(({ text }) => text));
  const newCalls = after.calls.filter((call) => !before.calls.some(({ callee }) => callee === call.callee));
  const mayDelegate = newCalls.some(
    (call) => !after.assertions.some(({ start, end }) => start <= call.start && call.end <= end),
  );
  const spare = [...gained];
  const lost = without(before.assertions, after.assertions).filter((old) => {
    const heir = spare.findIndex((candidate) => implies(candidate, old, [...after.tokens, ...change.addedTokens]));
    if (heir >= 0) return !spare.splice(heir, 1);
    const isSplitOff =
      inNewTests.includes(old.text) &&
      shareKept(valuesOf(before), [...after.tokens, ...change.addedTokens]) === 1 &&
      before.assertions.length > 1 &&
      splitsOff(before, old, change);
    const isDuplicate =
      after.assertions.some(({ text }) => text === old.text) &&
      before.calls.length - after.calls.length <= 2 &&
      shareKept(valuesOf(before), after.tokens) === 1;
    return old.strength !== "vacuous" && !isSplitOff && !isDuplicate && !(mayDelegate && movedTo.includes(old.text));
  });
  const [first] = lost;
  if (!first) return [];

  const onBase = { file: before.file, line: first.line, side: "base" } as const;
  const carried = valuesOf(first).length > 0 && shareKept(valuesOf(first), change.addedTokens) === 1;
  if (gained.length === 0 && !mayDelegate && !(carried && splitsOff(before, first, change))) {
    return [{ ...onBase, message: `An assertion is removed from the test "${before.name}".` }];
  }
  if (
    gained.length === 0 &&
    mayDelegate &&
    lost.every((old) => valuesOf(old).length > 0 && shareKept(valuesOf(old), after.tokens) === 1)
  )
    return [];
  const [replacement] = spare;
  const pinned = lost.find(pinsAValue);
  const allWeak = spare.every(({ strength }) => strength === "vacuous" || (pinned && strength === "loose"));
  if (replacement && allWeak && !mayDelegate) {
    const old = (pinned ?? first).node.text().replace(/\s+/g, " ");
    return [{ ...onHead(replacement), message: `The test "${after.name}" checked ${old}, and now accepts more.` }];
  }
  const place = replacement ? onHead(replacement) : onBase;
  return [{ ...place, only: "needs_review", message: `The test "${after.name}" expects something else than on base.` }];
}

function countLive({ assertions }: TestCase): number {
  return assertions.filter(({ live }) => live).length;
}

/** The assertions of one list that have no copy of their own in the other. */
function without(assertions: Assertion[], others: Assertion[]): Assertion[] {
  const spare = others.map(({ text }) => text);
  return assertions.filter(({ text }) => !spare.includes(text) || !spare.splice(spare.indexOf(text), 1));
}

/** Whether a new test takes over the assertion, together with some of the input that led to it. */
function splitsOff(test: TestCase, assertion: Assertion, { fresh, pairs }: SuiteChange): boolean {
  const inputs = valuesOf(test).filter((value) => !test.assertions.some(({ tokens }) => tokens.includes(value)));
  const grown = pairs.filter(({ before, after }) => after.assertions.length > before.assertions.length);
  return [...fresh, ...grown.map(({ after }) => after)].some((heir) =>
    shareKept(valuesOf(assertion), heir.tokens) === 1 || valuesOf(assertion).length === 0
      ? inputs.length === 0 || shareKept(inputs, heir.tokens) > 0
      : false,
  );
}

/** Comparing with zero, nothing or a truth value can be restyled as a truthiness check without loss. */
function pinsAValue({ strength, tokens }: Assertion): boolean {
  const isNegated = tokens.some((token) => NEGATION.test(token));
  return (
    RANK[strength] >= RANK.partial &&
    !isNegated &&
    !tokens.some((token) => /^(true|True|null|None|nil|undefined|0|"")$/.test(token))
  );
}

/** Whether the new assertion is the old one restyled, renamed, fed from a table, or tightened. */
function implies(next: Assertion, old: Assertion, context: string[]): boolean {
  const isNegated = ({ tokens }: Assertion): boolean => tokens.filter((token) => NEGATION.test(token)).length % 2 === 1;
  if (RANK[next.strength] < RANK[old.strength] || !next.live) return false;
  const operands = old.tokens.filter((token) => !ASSERTION_WORD.test(token));
  if (old.strength === "loose" && next.strength !== "loose") {
    return operands.every(
      (token) => isLiteral(token) || NEGATION.test(token) || token === "None" || next.tokens.includes(token),
    );
  }
  if (isNegated(next) !== isNegated(old)) return false;
  if (
    operands.every((token) => next.tokens.includes(token)) &&
    !(next.text.includes("||") || next.tokens.includes("or"))
  ) {
    return (
      old.strength !== "loose" ||
      next.tokens.filter((token) => /^[<>]|Than/.test(token)).join() ===
        old.tokens.filter((token) => /^[<>]|Than/.test(token)).join()
    );
  }
  const isVariable = (tokens: string[], index: number): boolean =>
    /^[A-Za-z_$]/.test(tokens[index] ?? "") &&
    tokens[index - 1] !== "." &&
    !/^(true|false|null|none|nil|undefined)$/i.test(tokens[index] ?? "");
  return (
    next.tokens.length === old.tokens.length &&
    old.tokens.every(
      (token, index) =>
        token === next.tokens[index] ||
        (isVariable(next.tokens, index) &&
          (isVariable(old.tokens, index) || (isLiteral(token) && context.includes(token)))),
    )
  );
}
