import { kindOf, lastLineOf, lineOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
import { allOf, aroundAll, holdsLine, inserted, type Insertion, linesOf, partsOf } from "../../syntax/insertions.ts";
import type { Watch } from "../runtime.ts";
import { wrapValues } from "../wrap-values.ts";
import { namesIn, statementsIn, withImport } from "./syntax.ts";

const SENSOR = "fixtrialSensor";
const FUNCTION = /^(function_declaration|method_declaration|func_literal)$/;
const HANDLER = /http\.Request|\b(gin|echo)\.Context/;
/** Comparisons and shifts have no type of their own, so a generic function would give them the wrong one. */
const TYPED = /^(identifier|(call|selector|index|slice|type_conversion)_expression|composite_literal)$/;
const ARITHMETIC = /^[-+*/%]$/;
const DECLARING = ["short_var_declaration", "range_clause", "var_spec", "parameter_declaration"];

const SEARCH = /^(strings|bytes)\.(HasPrefix|HasSuffix|Contains|ContainsAny|EqualFold)$/;
const COMPARISON = /^([=!<>]=|[<>])$/;
const CONSTANT = /^(\w+_literal|identifier|selector_expression)$/;
const CASES = ["expression_case", "default_case", "type_case", "communication_case"];

export function instrumentGo(file: string, text: string, watch: Watch): string {
  const root = parse(file, text);
  if (!root) return text;
  const insertions = [
    ...allOf(root, "block", ...CASES).flatMap((block) => blockInsertions(block, watch)),
    ...partsOf(root).flatMap((declaration) => operandInsertions(declaration, watch)),
    ...[...watch.lines].flatMap(([line, id]) => lineInsertions(root, line, id)),
  ];
  return insertions.length > 0 ? withImport(inserted(text, insertions), SENSOR, "fixtrial/sensor") : text;
}

function blockInsertions(block: SyntaxNode, watch: Watch): Insertion[] {
  const owner = kindOf(block) === "block" ? (block.parent() ?? block) : block;
  const opener = block.children().find((child) => /^[{:]$/.test(kindOf(child))) ?? block;
  const statements = statementsIn(block).filter((node) => node.range().start.index >= opener.range().end.index);
  const isFunction = FUNCTION.test(kindOf(owner));
  const names = isFunction ? namesIn(owner.field("parameters")).filter((name) => name !== "_") : [];
  const id = watch.block({
    ...linesOf(block),
    name: isFunction ? owner.field("name")?.text() : undefined,
    catches: givesUpOnError(block, statements) ? lineOf(owner) : undefined,
    statements,
  });
  const isHandler = isFunction && HANDLER.test(owner.field("parameters")?.text() ?? "");
  const recording = isHandler ? ` defer ${SENSOR}.Handler(${names.join()})();` : "";
  // What follows a guard runs apart from the start of its block.
  const resumed = statements.flatMap((next, at) => {
    if (kindOf(statements[at - 1] ?? block) !== "if_statement") return [];
    const later = watch.block({ line: lineOf(next), lastLine: lastLineOf(block), statements: statements.slice(at) });
    return { at: next.range().start.index, text: `${SENSOR}.Block(${later});` };
  });
  return [{ at: opener.range().end.index, text: `${SENSOR}.Block(${[id, ...names].join()});${recording}` }, ...resumed];
}

/** Go has no `catch`. Its place is taken by a branch on an error that leaves the function or the loop. */
function givesUpOnError(block: SyntaxNode, statements: SyntaxNode[]): boolean {
  const branch = block.parent();
  const isOnError = /^\w*[eE]rr\w* != nil$/.test(branch?.field("condition")?.text() ?? "");
  return (
    isOnError &&
    branch?.field("consequence")?.id() === block.id() &&
    /^(return|continue|panic|[\w.]+\.(Fatal\w*|Exit))\b/.test(statements.at(-1)?.text() ?? "")
  );
}

/** Without types, only an expression that has a variable in it is known to be a value, and no constant. */
function valueTest(declaration: SyntaxNode): (node: SyntaxNode) => boolean {
  const variables = new Set(
    allOf(declaration, ...DECLARING)
      .flatMap((node) => [...node.fieldChildren("name"), ...(node.field("left")?.children() ?? [])])
      .map((name) => name.text()),
  );
  return (node) =>
    (TYPED.test(kindOf(node)) ||
      (ARITHMETIC.test(node.field("operator")?.text() ?? "") && !node.text().includes("<<"))) &&
    allOf(node, "identifier").some((name) => variables.has(name.text()));
}

function operandInsertions(declaration: SyntaxNode, watch: Watch): Insertion[] {
  const comparisons = allOf(declaration, "binary_expression", "call_expression", "expression_switch_statement")
    .map(sidesOf)
    .filter((sides) => sides.length > 1 && !sides.some((side) => /^(nil|true|false)$/.test(kindOf(side))));
  const isValue = comparisons.length > 0 ? valueTest(declaration) : () => false;
  return comparisons.flatMap((sides) => {
    // The labels of a switch are compared only up to the first that fits.
    const values = sides.filter(
      (side, at) => isValue(side) && (at === 0 || kindOf(side.parent() ?? side) !== "expression_list"),
    );
    const constants = sides.filter(
      (side) => !isValue(side) && CONSTANT.test(kindOf(side)) && !/[(\n]/.test(side.text().replace(/".*"/, "")),
    );
    const id = watch.number();
    const others = constants.map((constant) => `,${constant.text()}`).join("");
    return values.flatMap((value) => aroundAll(value, `${SENSOR}.Operand(${id},`, `${others})`));
  });
}

/** The values that a comparison, a search in a text or a switch is between. */
function sidesOf(node: SyntaxNode): SyntaxNode[] {
  if (kindOf(node) === "binary_expression")
    return COMPARISON.test(node.field("operator")?.text() ?? "") ? partsOf(node) : [];
  if (kindOf(node) === "call_expression")
    return SEARCH.test(node.field("function")?.text() ?? "") ? partsOf(node.field("arguments") ?? node) : [];
  const labels = partsOf(node).flatMap((each) =>
    kindOf(each) === "expression_case" ? partsOf(each.field("value") ?? each) : [],
  );
  return [node.field("value") ?? []].flat().flatMap((value) => [value, ...labels]);
}

function lineInsertions(root: SyntaxNode, line: number, id: number): Insertion[] {
  const open = `${SENSOR}.Line(${id},`;
  const declaration = root.children().find((node) => holdsLine(node, line));
  if (!declaration) return [];
  const isValue = valueTest(declaration);
  const insertions = wrapValues(declaration, line, open, ")", (node) => valuesOf(node).filter(isValue));
  if (insertions.length > 0) return insertions;
  // A line that handles no value reports from the start of its statement, or of the function that it opens.
  const blocks = allOf(declaration, "block");
  const opened = blocks.find((block) => block.range().start.line + 1 === line);
  if (opened && FUNCTION.test(kindOf(opened.parent() ?? opened)))
    return [{ at: opened.range().start.index + 1, text: `${open}0);` }];
  const statements = blocks.flatMap(statementsIn);
  const statement = statements.findLast((node) => holdsLine(node, line));
  return statement ? [{ at: statement.range().start.index, text: `${open}0);` }] : [];
}

function valuesOf(node: SyntaxNode): SyntaxNode[] {
  const parts = partsOf(node);
  const owner = node.parent() ?? node;
  switch (kindOf(node)) {
    case "argument_list":
      // A lone call may give several results.
      return parts.length === 1 ? parts.filter((part) => !mayGiveSeveral(part)) : parts;
    case "expression_list": {
      const left = owner.field("left") ?? owner.field("name");
      const isOneForOne = left ? left.id() !== node.id() && !left.text().includes(",") : false;
      if (isOneForOne && owner.fieldChildren("name").length < 2) return parts;
      return kindOf(owner) === "return_statement" ? parts.filter((part) => !mayGiveSeveral(part)) : [];
    }
    case "binary_expression":
      return parts;
    case "literal_element":
      // A key may be a field's name.
      return node.next()?.text() === ":" ? [] : parts.filter((part) => kindOf(part) !== "composite_literal");
    default:
      return [];
  }
}

function mayGiveSeveral(node: SyntaxNode): boolean {
  const oneResult =
    /^((file)?path\.(Join|Clean)|fmt\.Sprint\w*|strings\.(?!Cut)\w+|string|u?int\d*)\(|\.(Get|FormValue)\("\w+"\)$/;
  return kindOf(node) === "call_expression" && !oneResult.test(node.text());
}
