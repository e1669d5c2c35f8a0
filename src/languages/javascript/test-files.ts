import { kindOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
import { allOf, around, inserted, nameOfLiteral } from "../../syntax/insertions.ts";

const HOLDS_VALUE = /^(arguments|array|pair|variable_declarator|assignment_expression|binary_expression)$/;
/** Their texts name modules, tests and events. */
const TAKES_NAMES = /^(require|import|describe|suite|context|it|test|specify|jest|vi)(\.\w+)*$|\.(test|on|once)$/;
const ASSERT = /^["'](node:)?(power-)?assert(\/strict)?["']$/;
const MOCK = /^(jest|vi)\.mock\(/;

/** The caller runs tests with assertions and mocks of its own, so these packages are never needed. */
export const TEST_TOOLS = /^(vitest|@jest\/globals|mocha|tap|tape|ava|chai|expect(\.js)?|power-assert)$/;

export function instrumentTest(file: string, text: string): string {
  const root = parse(file, text);
  if (!root) return text;
  const literals = allOf(root, "string", "template_string")
    .filter(isHandedOn)
    .flatMap((literal) => around(literal, ` process.__fixtrial.literal("${nameOfLiteral(literal)}",`, ")"));
  // The project's own code needs the real module, so only the test's import of it is renamed.
  const renamed = (code: string): string =>
    code.replace(/(?<=\b(?:require\(|from ))["'][^"']+["']/g, (name) => (ASSERT.test(name) ? '"chai"' : name));
  // Both runners move these calls above the imports.
  const mocks = root.children().flatMap((statement) => (MOCK.test(statement.text()) ? statement.text() : []));
  const rest = mocks.reduce((code, mock) => code.replace(mock, ""), inserted(text, literals));
  return renamed([...mocks.map((mock) => `globalThis.${mock};`), rest.replace(/^#!.*/, "")].join("\n"));
}

function isHandedOn(literal: SyntaxNode): boolean {
  const holder = literal.parent();
  if (!holder || !HOLDS_VALUE.test(kindOf(holder)) || holder.field("key")?.id() === literal.id()) return false;
  const callee = kindOf(holder) === "arguments" ? (holder.parent()?.field("function")?.text() ?? "") : "";
  return (
    !TAKES_NAMES.test(callee) &&
    !literal.ancestors().some((outer) => MOCK.test(outer.text().slice(0, 10)) && kindOf(outer) !== "program")
  );
}
