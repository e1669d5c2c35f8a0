import { kindOf, lastLineOf, lineOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
import { allOf, aroundAll, holdsLine, inserted, type Insertion, linesOf, partsOf } from "../../syntax/insertions.ts";
import type { Watch } from "../runtime.ts";
import { wrapValues } from "../wrap-values.ts";

const SENSOR = "fixtrial.Sensor";
/** For each kind of node, the fields that hold a value which is worth seeing. `*` is every named child. */
const VALUE_FIELDS: Record<string, string[]> = {
  argument_list: ["*"],
  variable_declarator: ["value"],
  assignment_expression: ["right"],
  return_statement: ["*"],
  binary_expression: ["left", "right"],
  cast_expression: ["value"],
  array_initializer: ["*"],
};
/** Lambdas, method references and `null` take their type from where they stand, which a call around them would hide. */
const TYPED = /^(identifier|field_access|array_access|method_invocation|(object_creation|binary|cast)_expression)$/;
const SEARCH = /^(equals(IgnoreCase)?|startsWith|endsWith|contains)$/;
const TEXT_METHOD = /^(replace\w*|split|matches|contains|\w+sWith|resolve|toPath|toFile|exists)$/;

export function instrumentJava(file: string, text: string, watch: Watch): string {
  const root = parse(file, text);
  if (!root) return text;
  return inserted(text, [
    ...allOf(root, "block", "switch_block_statement_group").flatMap((block) => blockInsertions(block, watch)),
    ...allOf(root, "if_statement").flatMap((node) => bracelessInsertions(node, watch)),
    ...allOf(root, "method_invocation", "binary_expression").flatMap((node) => operandInsertions(node, watch)),
    ...[...watch.lines].flatMap(([line, id]) => lineInsertions(root, line, id)),
  ]);
}

const blockCall = (id: number, names: string[] = []): string => `${SENSOR}.block(${id},new Object[]{${names.join()}});`;

function blockInsertions(block: SyntaxNode, watch: Watch): Insertion[] {
  const owner = block.parent() ?? block;
  const statements = partsOf(block).filter((node) => kindOf(node) !== "switch_label");
  const opener = block.children().findLast((child) => /^[{:]$/.test(kindOf(child)));
  if (!opener || (kindOf(block) !== "block" && statements.length === 0)) return [];
  const id = watch.block({
    ...linesOf(block),
    name: kindOf(owner) === "method_declaration" ? owner.field("name")?.text() : undefined,
    catches: kindOf(owner) === "catch_clause" ? lineOf(owner.parent() ?? owner) : undefined,
    statements,
  });
  // What follows a guard runs apart from the start of its block.
  const resumed = statements.flatMap((next, at) => {
    if (kindOf(statements[at - 1] ?? block) !== "if_statement") return [];
    const later = watch.block({ line: lineOf(next), lastLine: lastLineOf(block), statements: statements.slice(at) });
    return { at: next.range().start.index, text: blockCall(later) };
  });
  return [{ at: opener.range().end.index, text: blockCall(id, parameterNames(owner)) }, ...resumed];
}

function bracelessInsertions(node: SyntaxNode, watch: Watch): Insertion[] {
  return ["consequence", "alternative"].flatMap((field) => {
    const branch = node.field(field);
    if (!branch || /^(block|if_statement)$/.test(kindOf(branch))) return [];
    return aroundAll(branch, `{${blockCall(watch.block({ ...linesOf(branch), statements: [branch] }))}`, "}");
  });
}

/** `==` is left alone, because it would compare the boxes that a generic method puts numbers in. */
function operandInsertions(node: SyntaxNode, watch: Watch): Insertion[] {
  const isSearch = SEARCH.test(node.field("name")?.text() ?? "");
  const sides = isSearch
    ? [node.field("object") ?? [], partsOf(node.field("arguments") ?? node)].flat()
    : /^[<>]=?$/.test(node.field("operator")?.text() ?? "")
      ? partsOf(node)
      : [];
  // A name in mixed case that starts with a capital is a class.
  const isValue = (side: SyntaxNode): boolean =>
    (TYPED.test(kindOf(side)) || /^(string|decimal_integer)_literal$/.test(kindOf(side))) &&
    !/(^|\.)[A-Z]\w*[a-z]\w*$/.test(side.text());
  if (sides.length !== 2 || !sides.every(isValue) || !sides.some(varies)) return [];
  const id = watch.number();
  return sides.flatMap((side) => aroundAll(side, ` ${SENSOR}.operand(${id},`, ")"));
}

function parameterNames(owner: SyntaxNode): string[] {
  const list = owner.field("parameters");
  const parameters = list ? [list, ...partsOf(list)].map((parameter) => parameter.field("name") ?? parameter) : [];
  return parameters.filter((name) => kindOf(name) === "identifier" && name.text() !== "_").map((name) => name.text());
}

function lineInsertions(root: SyntaxNode, line: number, id: number): Insertion[] {
  const open = `${SENSOR}.line(${id},`;
  const insertions = wrapValues(root, line, ` ${open}`, ")", valuesOf);
  if (insertions.length > 0) return insertions;
  // A line that handles no value reports from the start of its statement, or of the method that it declares.
  const method = root.findAll({ rule: { kind: "method_declaration" } }).findLast((node) => holdsLine(node, line));
  const body = method?.field("body");
  if (body && line <= lineOf(body)) return [{ at: body.range().start.index + 1, text: `${open}0);` }];
  const statements = root.findAll({ rule: { kind: "block" } }).flatMap(partsOf);
  const statement = statements.findLast((node) => holdsLine(node, line));
  return statement ? [{ at: statement.range().start.index, text: `${open}0);` }] : [];
}

function valuesOf(node: SyntaxNode): SyntaxNode[] {
  const isReceiver = kindOf(node) === "method_invocation" && TEXT_METHOD.test(node.field("name")?.text() ?? "");
  const fields = VALUE_FIELDS[kindOf(node)] ?? (isReceiver ? ["object"] : []);
  const values = fields.flatMap((field) => (field === "*" ? partsOf(node) : (node.field(field) ?? [])));
  return values.filter((value) => TYPED.test(kindOf(value)) && varies(value));
}

/** Constants have to stay constant, and by convention only they and classes start with a capital. */
function varies(value: SyntaxNode): boolean {
  const code = value.text().replace(/"(\\.|[^"\\])*"/g, "");
  return /(?<![\w.])[a-z]|\(/.test(code) && !code.includes(" instanceof ");
}
