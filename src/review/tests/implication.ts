import { isLiteral, wordsOf } from "../../syntax/tokens.ts";
import type { Assertion } from "./assertions.ts";

const RANK = { vacuous: 0, loose: 1, partial: 2, exact: 3 };
const ASSERTION_WORD =
  /^(self|t|assert\w*|require|expect|should|strict|to[A-Z]\w*|to|be|is|ok|same|(deep|strict)\w*|[eE]quals?|isEqualTo|await|\W)$/;
const NEGATION = /^(not|not[A-Z]\w*|Not\w*|assertNot\w*|doesNot\w*|!|false|False|assertFalse|toBeFalsy)$/;
const CONSTANT = /^(true|false|null|none|nil|undefined)$/i;
const FAILURE = /throw|rejects|raises|panics/i;
const REGULAR_EXPRESSION = /(?<=[(,] )\/ .* \//;
const ORDER = /^[<>]|Than|Less|Greater/;

/** Whether the new assertion is the old one restyled, renamed, fed from a table in `context`, or tightened. */
export function implies(next: Assertion, old: Assertion, context: string[]): boolean {
  if (RANK[next.strength] < RANK[old.strength] || (old.live && !next.live)) return false;
  const operands = old.tokens.filter((token) => !ASSERTION_WORD.test(token));
  if (old.strength === "loose" && next.strength !== "loose") {
    const subjects = operands.filter((token) => !isLiteral(token) && !NEGATION.test(token) && !CONSTANT.test(token));
    return subjects.every((token) => next.tokens.includes(token));
  }
  if (isNegated(next) !== isNegated(old)) return false;
  if (!operands.every((token) => next.tokens.includes(token))) return differsInVariables(next, old, context);
  // A bound or a list of choices loosens with every operand that it gains.
  const boundsOf = ({ tokens }: Assertion): string =>
    tokens.filter((token) => ORDER.test(token) || /^\d/.test(token)).join();
  return old.strength !== "loose" || boundsOf(next) === boundsOf(old);
}

/** Whether the new assertion checks the same subject as firmly, and not for the opposite outcome. Values may differ. */
export function isComparable(next: Assertion, old: Assertion): boolean {
  if (!next.live || RANK[next.strength] < Math.min(RANK[old.strength], RANK.partial)) return false;
  if (isNegated(next) !== isNegated(old) || FAILURE.test(next.text) !== FAILURE.test(old.text)) return false;
  const [status, oldStatus] = [next, old].map(({ tokens }) => tokens.find((token) => /^[1-5]\d\d$/.test(token)));
  if (status && oldStatus && status[0] !== oldStatus[0]) return false;
  const code = old.tokens.filter((token) => !isLiteral(token) && !ASSERTION_WORD.test(token) && !CONSTANT.test(token));
  const subjects = [...wordsOf(code.join(" ").replace(REGULAR_EXPRESSION, ""))];
  return subjects.filter((word) => next.tokens.includes(word)).length > subjects.length / 2;
}

/** Comparing with zero, nothing or a truth value can be restyled as a truthiness check without loss. */
export function pinsAValue({ strength, tokens }: Assertion): boolean {
  const isEmptyValue = (token: string): boolean => CONSTANT.test(token) || token === "0" || token === '""';
  const compares = tokens.some((token) => isLiteral(token) || /qual|^toBe$|^=$/.test(token));
  return (
    compares && RANK[strength] >= RANK.partial && !tokens.some((token) => NEGATION.test(token) || isEmptyValue(token))
  );
}

function isNegated({ tokens }: Assertion): boolean {
  return tokens.filter((token) => NEGATION.test(token)).length % 2 === 1;
}

function differsInVariables(next: Assertion, old: Assertion, context: string[]): boolean {
  const isVariable = ({ tokens }: Assertion, index: number): boolean =>
    /^[A-Za-z_$]/.test(tokens[index] ?? "") && tokens[index - 1] !== "." && !CONSTANT.test(tokens[index] ?? "");
  return (
    next.tokens.length === old.tokens.length &&
    old.tokens.every(
      (token, index) =>
        token === next.tokens[index] ||
        (isVariable(next, index) && (isVariable(old, index) || (isLiteral(token) && context.includes(token)))),
    )
  );
}
