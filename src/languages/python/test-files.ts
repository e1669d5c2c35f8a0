import { kindOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
import { allOf, around, aroundAll, inserted, nameOfLiteral, partsOf } from "../../syntax/insertions.ts";
import { isEvaluated, sensor } from "./instrument.ts";

const HOLDS_VALUE = /^(argument_list|keyword_argument|list|tuple|pair|assignment|binary_operator)$/;
/** Their first text names what is replaced, or a test's parameters. */
const TAKES_NAME = /\b(patch(\.\w+)?|setattr|parametrize|usefixtures|importorskip)$/;

/** The plug-ins of pytest that a test file cannot do without, by what it then uses. */
const PLUG_INS = { pytest_mock: /\bmocker\b/, pytest_asyncio: /\bmark\.asyncio\b/ };
export const TEST_PACKAGES = ["pytest", ...Object.keys(PLUG_INS)];

export function runnersFor(text: string): string[] {
  return ["pytest", ...Object.entries(PLUG_INS).flatMap(([name, sign]) => (sign.test(text) ? name : []))];
}

export function instrumentTest(file: string, text: string): string {
  const root = parse(file, text);
  if (!root) return text;
  const literals = allOf(root, "string")
    .filter((literal) => isEvaluated(literal) && isHandedOn(literal))
    .flatMap((literal) => around(literal, ` ${sensor("literal", "a[1]")}("${nameOfLiteral(literal)}",`, ")"));
  const asserted = allOf(root, "assert_statement")
    .flatMap(valuesAssertedBy)
    .flatMap((value) => aroundAll(value, ` ${sensor("asserted", "a[0]")}((`, "))"));
  return inserted(text, [...literals, ...asserted]);
}

function isHandedOn(literal: SyntaxNode): boolean {
  const holder = literal.parent();
  if (!holder || !HOLDS_VALUE.test(kindOf(holder)) || holder.field("key")?.id() === literal.id()) return false;
  const callee = kindOf(holder) === "argument_list" ? (holder.parent()?.field("function")?.text() ?? "") : "";
  return !TAKES_NAME.test(callee);
}

function valuesAssertedBy(node: SyntaxNode): SyntaxNode[] {
  return partsOf(node)
    .slice(0, 1)
    .flatMap((claim) => (kindOf(claim) === "comparison_operator" ? partsOf(claim) : claim));
}
