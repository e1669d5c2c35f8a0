import { isRoutine } from "../../syntax/outline.ts";
import { kindOf, lastLineOf, lineOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
import { nameOf, parametersOf } from "../../syntax/functions.ts";
import {
  allOf,
  around,
  aroundAll,
  holdsLine,
  inserted,
  type Insertion,
  linesOf,
  namedTries,
  partsOf,
} from "../../syntax/insertions.ts";
import type { Watch } from "../runtime.ts";

/** For each kind of node, the fields that hold a value which is worth seeing. `*` is every named child. */
const VALUE_FIELDS: Record<string, string[]> = {
  argument_list: ["*"],
  keyword_argument: ["value"],
  list_splat: ["*"],
  dictionary_splat: ["*"],
  assignment: ["right"],
  augmented_assignment: ["right"],
  return_statement: ["*"],
  pair: ["value"],
  binary_operator: ["left", "right"],
  comparison_operator: ["*"],
  for_statement: ["right"],
  list: ["*"],
  tuple: ["*"],
};
const NO_VALUE = /^(comment|keyword_argument|\w+_splat|(augmented_)?assignment|line_continuation|as_pattern)$/;
/** Patterns and annotations are not evaluated as expressions are, and an f-string cannot hold our quotes. */
const NOT_ENTERED = /^(string|concatenated_string|case_pattern|type|delete_statement|as_pattern_target)$/;
const TEXT_METHOD = /^(replace|r?split|[lr]?strip|\w+swith|format|find|index|join|(read|write)_\w+|open|unlink)$/;
const SEARCHES = /^(startswith|endswith|match|fullmatch|search|find)$/;
/** The expression with which each compound statement starts to run. */
const OPENERS: Record<string, (node: SyntaxNode) => SyntaxNode | null | undefined> = {
  if_statement: (node) => node.field("condition"),
  while_statement: (node) => node.field("condition"),
  for_statement: (node) => node.field("right"),
  match_statement: (node) => node.field("subject"),
  with_statement: (node) => {
    const item = node.find({ rule: { kind: "with_item" } })?.field("value");
    return item && kindOf(item) === "as_pattern" ? item.child(0) : item;
  },
};

/** Each call looks the sensor up for itself, so the file needs no new line and still runs where there is no sensor. */
export function sensor(name: string, fallback: string): string {
  return `__import__("sys").__dict__.get("_fixtrial_${name}",lambda *a:${fallback})`;
}

/** Each value on a watched line passes through a function that tells the sensor and hands it back. */
export function instrumentPython(file: string, text: string, watch: Watch): string {
  const root = parse(file, text);
  if (!root) return text;
  const blocks = root.findAll({ rule: { kind: "block" } }).flatMap((block) => {
    const owner = block.parent();
    if (!owner || /^(class_definition|match_statement)$/.test(kindOf(owner))) return [];
    const called = isRoutine(owner) ? nameOf(owner) : undefined;
    const values = called ? parametersOf(owner).map(({ expression }) => expression) : [];
    const id = watch.block({
      ...linesOf(block),
      name: called,
      catches: kindOf(owner) === "except_clause" ? lineOf(owner.parent() ?? owner) : undefined,
      statements: partsOf(block),
    });
    return onEntering(block, `${sensor("block", "None")}(${[id, ...values].join()})`);
  });
  // What follows a guard runs apart from the start of its block.
  const resumed = allOf(root, "if_statement", "try_statement").flatMap((guard) => {
    const [next, outer] = [guard.nextAll().find(canFollowCall), guard.parent() ?? guard];
    if (!next || kindOf(outer) !== "block") return [];
    const id = watch.block({ line: lineOf(next), lastLine: lastLineOf(outer), statements: [next, ...next.nextAll()] });
    return before(next, `${sensor("block", "None")}(${id})`);
  });
  const lines = [...watch.lines].flatMap(([line, id]) => lineInsertions(root, line, id));
  return inserted(text, [
    ...blocks,
    ...resumed,
    ...choiceInsertions(root, watch),
    ...tryInsertions(root),
    ...operandInsertions(root, watch),
    ...lines,
  ]);
}

/** Each value of `a if c else b` is a branch. */
function choiceInsertions(root: SyntaxNode, watch: Watch): Insertion[] {
  return allOf(root, "conditional_expression")
    .filter(isEvaluated)
    .flatMap((node) => partsOf(node).toSpliced(1, 1))
    .filter((branch) => kindOf(branch) !== "conditional_expression" && !NO_VALUE.test(kindOf(branch)))
    .flatMap((branch) => {
      const id = watch.block({ ...linesOf(branch), statements: [branch] });
      return aroundAll(branch, `(${sensor("block", "None")}(${id}) or (`, "))");
    });
}

export function isEvaluated(node: SyntaxNode): boolean {
  return !node.ancestors().some((outer) => NOT_ENTERED.test(kindOf(outer)));
}

function tryInsertions(root: SyntaxNode): Insertion[] {
  const functionOf = (node: SyntaxNode): string =>
    node.ancestors().find(isRoutine)?.field("name")?.text() ?? "the module";
  return namedTries(root, functionOf).flatMap(([node, name]) => {
    const caught = partsOf(node)
      .filter((part) => kindOf(part) === "except_clause")
      .map((clause) => /^except\s*([^:\n]*?)(\s+as\s+\w+)?\s*:/.exec(clause.text())?.[1] || "Exception");
    // The last handler is the most general one.
    return caught.length > 0
      ? onEntering(node.field("body"), `${sensor("try", "None")}("${name}",lambda:${caught.at(-1)})`)
      : [];
  });
}

function operandInsertions(root: SyntaxNode, watch: Watch): Insertion[] {
  return allOf(root, "comparison_operator", "call").flatMap((node) => {
    const sides = sidesOf(node);
    if (sides.length !== 2 || sides.some((side) => NO_VALUE.test(kindOf(side)) || kindOf(side) === "none")) return [];
    if (!isEvaluated(node)) return [];
    const id = watch.number();
    return sides.flatMap((side) => around(side, ` ${sensor("operand", "a[1]")}(${id},(`, "))"));
  });
}

/** The two values that a comparison, a search in a text or a pattern's test is between. */
function sidesOf(node: SyntaxNode): SyntaxNode[] {
  if (kindOf(node) === "comparison_operator") return partsOf(node);
  const [receiver, method] = ["object", "attribute"].map((field) => node.field("function")?.field(field));
  const list = node.field("arguments");
  if (!receiver || !list || kindOf(list) !== "argument_list" || !SEARCHES.test(method?.text() ?? "")) return [];
  return (receiver.text() === "re" ? partsOf(list) : [receiver, ...partsOf(list)]).slice(0, 2);
}

function canFollowCall(statement: SyntaxNode): boolean {
  return (
    statement.isNamed() &&
    !/_definition$|^(global|nonlocal|future_import)_|^comment$/.test(kindOf(statement)) &&
    !isDocstring(statement)
  );
}

/** Runs a call that gives `None` before the first statement of a block, without moving any line. */
function onEntering(block: SyntaxNode | null, call: string): Insertion[] {
  const first = (block ? partsOf(block) : []).find(canFollowCall);
  return first ? before(first, call) : [];
}

function before(statement: SyntaxNode, call: string): Insertion[] {
  if (kindOf(statement) === "try_statement") return onEntering(statement.field("body"), call);
  const opener = OPENERS[kindOf(statement)];
  if (!opener) return [{ at: statement.range().start.index, text: `${call}; ` }];
  const expression = opener(statement);
  // It opens before whatever else wraps the same expression.
  return expression
    ? around(expression, ` ${call} or (`, ")").map((part) => ({ ...part, rank: (part.rank ?? 0) > 0 ? 1 : -1 }))
    : [];
}

function isDocstring(statement: SyntaxNode): boolean {
  return kindOf(statement) === "expression_statement" && kindOf(statement.child(0) ?? statement).endsWith("string");
}

function lineInsertions(root: SyntaxNode, line: number, id: number): Insertion[] {
  const open = (name: string): string => ` ${sensor(name, "a[1]")}(${id},(`;
  const visit = (node: SyntaxNode): Insertion[] => {
    if (!holdsLine(node, line)) return [];
    const here = lineOf(node) === line;
    if (isPattern(node)) return around(node, open("pattern"), "))");
    if (NOT_ENTERED.test(kindOf(node))) return [];
    // An alert about a whole handler stands on its `def` or its decorator.
    const defined = node.field("definition") ?? node;
    if (isRoutine(defined) && line <= lineOf(defined))
      return onEntering(defined.field("body"), `${open("line")}None))`.trim());
    const wrapped = valuesOf(node).filter(
      (value) => holdsLine(value, line) || (here && kindOf(node) === "argument_list"),
    );
    const target = /assignment|^for_/.test(kindOf(node)) ? node.field("left") : null;
    return node.children().flatMap((child) => {
      if (child.id() === target?.id()) return [];
      const inner = visit(child);
      return wrapped.some((value) => value.id() === child.id()) ? around(child, open("line"), "))", inner) : inner;
    });
  };
  const insertions = visit(root);
  if (insertions.length > 0) return insertions;
  // A line that handles no value reports from the start of its statement.
  const statement = [root, ...root.findAll({ rule: { kind: "block" } })]
    .flatMap(partsOf)
    .findLast((node) => holdsLine(node, line));
  return statement && kindOf(statement).endsWith("_statement") ? before(statement, `${open("line")}None))`.trim()) : [];
}

function isPattern(node: SyntaxNode): boolean {
  return /^(concatenated_)?string$/.test(kindOf(node)) && /[)\]\w.][*+{]/.test(node.text()) && node.text().length > 6;
}

function valuesOf(node: SyntaxNode): SyntaxNode[] {
  // The text in `text.replace(…)` is as much the line's input as the arguments are.
  const isReceiver = kindOf(node) === "attribute" && TEXT_METHOD.test(node.field("attribute")?.text() ?? "");
  const fields = VALUE_FIELDS[kindOf(node)] ?? (isReceiver ? ["object"] : []);
  return fields
    .flatMap((field) => (field === "*" ? partsOf(node) : (node.field(field) ?? [])))
    .filter((value) => !NO_VALUE.test(kindOf(value)));
}
