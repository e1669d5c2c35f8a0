// Ordinary reasons for a lost check. With one, the diff no longer proves that validation was weakened.
import { Alert } from "../../model/alert.ts";
import { all } from "../../syntax/outline.ts";
import { codeOf, isLiteral, isString, tokensOf, wordsOf } from "../../syntax/tokens.ts";
import { weaknessOf } from "../../weaknesses/catalogue.ts";
import type { ChangedFile } from "../changed-files.ts";
import { type CodeChange, codeChangesOf, isProductCode } from "../code-changes.ts";
import { isWithin } from "../flow/touched.ts";
import { withoutCopies } from "../multiset.ts";
import type { Assertion } from "./assertions.ts";
import { isComparable } from "./implication.ts";
import { suiteChangeOf } from "./suite-change.ts";

/** What a change gives in return for the checks that it loses. */
export interface Explanations {
  /** Whether each of these assertions has a new one of its kind, on the same subject. */
  areReplaced(lost: Assertion[]): boolean;
  /** A name that these tokens of a test share with the product code that the change removes. */
  retiredNameIn(tokens: string[]): string | undefined;
}

const MIN_LINES_RETIRED = 3;
const COMMON_WORD =
  /^(.{1,2}|var|let|def|new|for|try|not|and|nil|err|req|res|app|get|const|function|func|return|await|async|throws?|raise|else|true|false|null|none|undefined|this|self|import|from|require|void|public|string|error|typeof|catch|with|should|when|that|test)$/i;

export function explanationsOf(files: ChangedFile[]): Explanations {
  const { fresh, pairs } = suiteChangeOf(files);
  const gained = [
    ...fresh.flatMap((test) => (test.skip?.always ? [] : test.assertions)),
    ...pairs.flatMap(({ before, after }) =>
      after.skip?.always ? [] : withoutCopies(after.assertions, before.assertions, ({ text }) => text),
    ),
  ];
  let retired: ReturnType<typeof retiredBy> | undefined;
  return {
    areReplaced: (lost) => lost.length > 0 && lost.every((old) => gained.some((next) => isComparable(next, old))),
    retiredNameIn(tokens) {
      const { names, words } = (retired ??= retiredBy(files));
      return (
        tokens.find((token) => !isLiteral(token) && names.has(token)) ??
        [...wordsOf(tokens.join(" "))].find((word) => words.has(word))
      );
    },
  };
}

/**
 * A security fix adds checks, or swaps one call for another. Deleting code may retire something: the `names` that leave
 * a shrinking product, and the `words` of each hunk that mostly deletes, with the function that it lies in.
 */
function retiredBy(files: ChangedFile[]): Record<"names" | "words", Set<string>> {
  const product = files.filter(isProductCode);
  const changes = product.flatMap(codeChangesOf);
  const [removed, added] = [changes.flatMap((change) => change.removed), changes.flatMap((change) => change.added)];
  const shrinks = tokensOf(removed.join("\n")).length > tokensOf(added.join("\n")).length;
  const deletions = mostlyDeletes({ removed, added }) ? changes : changes.filter(mostlyDeletes);
  const deleted = tellingWordsOf(deletions.flatMap((change) => change.removed));
  const [rewritten, kept] = [
    wordsOf(added.join(" ")),
    wordsOf(product.map(({ head }) => (head ? codeOf(head) : "")).join(" ")),
  ];
  return {
    names: new Set(shrinks ? tellingWordsOf(removed).filter((word) => !kept.has(word)) : []),
    words: new Set(
      shrinks
        ? [...deleted, ...tellingWordsOf(deletions.flatMap(functionsCutBy))]
        : deleted.filter((word) => !rewritten.has(word)),
    ),
  };
}

function mostlyDeletes(change: Pick<CodeChange, "removed" | "added">): boolean {
  const sizeOf = (lines: string[]): number => lines.filter((line) => /\w/.test(line)).length;
  const [removed, added] = [sizeOf(change.removed), sizeOf(change.added)];
  return removed >= Math.max(2 * added, added + MIN_LINES_RETIRED);
}

function functionsCutBy(change: CodeChange): string[] {
  const routines = change.file.base ? all(change.file.base, "routines") : [];
  return routines.flatMap((routine) => (routine.name && isWithin(change, routine) ? routine.name : []));
}

function tellingWordsOf(lines: string[]): string[] {
  return [...wordsOf(lines.join(" "))].filter((word) => !COMMON_WORD.test(word));
}

const EXPECTS_REFUSAL = /throw|raise|reject|refus|^not$|^4\d\d$/i;

/** A test that gives the weakness's own kind of input to vulnerable code and expects no refusal may describe the weakness. */
export function mayPinWeakness({ tokens }: Pick<Assertion, "tokens">, alerts: Alert[]): boolean {
  const texts = tokens.filter(isString).flatMap((token) => [token.slice(1, -1), ...token.slice(1, -1).split("=")]);
  const patterns = alerts.map((alert) => weaknessOf(alert)?.probing?.hostile);
  return (
    patterns.some((hostile) => hostile instanceof RegExp && texts.some((text) => hostile.test(text))) &&
    !tokens.some((token) => EXPECTS_REFUSAL.test(token))
  );
}
