import { leftOutName } from "../../model/action.ts";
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
  arguments: ["*"],
  variable_declarator: ["value"],
  assignment_expression: ["right"],
  augmented_assignment_expression: ["right"],
  return_statement: ["*"],
  throw_statement: ["*"],
  arrow_function: ["body"],
  template_substitution: ["*"],
  subscript_expression: ["index"],
  pair: ["value"],
  binary_expression: ["left", "right"],
  ternary_expression: ["consequence", "alternative"],
  for_in_statement: ["right"],
  field_definition: ["value"],
  public_field_definition: ["value"],
  array: ["*"],
  jsx_expression: ["*"],
};
/** Wrapping these would lose a function's name, hide an import from a bundler, or not parse. */
const LEFT_ALONE =
  /^(comment|spread_element|statement_block|string|number|class|sequence_expression|private_property_identifier)$/;

/** What `typeof` says of the values that an input can have. */
const INPUT_TYPE = /^["'](string|number|boolean|object)["']$/;
const COMPARES = /^([!=]==?|[<>]=?|in)$/;
const SEARCHES = /^(includes|indexOf|lastIndexOf|startsWith|endsWith|has|test|match|exec|hasOwnProperty)$/;

/**
 * V8's own coverage counts a line as run when a guard before it throws, so the line reports for itself: each value on
 * it passes through a function that tells the sensor and hands it back.
 */
export function instrumentJavaScript(file: string, text: string, watch: Watch): string {
  const root = parse(file, text);
  if (!root) return text;
  // One name a file, since TypeScript files without imports share a scope.
  const name = `__fixtrial${watch.number()}`;
  const insertions = [
    ...blockInsertions(root, file, name, watch),
    ...branchInsertions(root, name, watch),
    ...operandInsertions(root, name, watch),
    ...tryInsertions(root, name),
  ];
  for (const [line, id] of watch.lines) {
    const [handler] = watch.handlers ? namedHandlersOn(root, line) : [];
    insertions.push(
      ...(handler ? around(handler, ` ${name}h(${id},`, ")") : lineInsertions(root, line, `${name}(${id},`)),
    );
  }

  const typed = /\.[cm]?tsx?$/.test(file);
  const sensor = `var s = ${typed ? "(globalThis as any)" : "globalThis"}.process; s = s && s.__fixtrial;`;
  const passing = typed ? "<T>(id: number, value: T): T" : "(id, value)";
  const helpers = [
    `function ${name}${passing} { ${sensor} if (s) s.line(id, value); return value; }`,
    `function ${name}o${passing} { ${sensor} if (s) s.operand(id, value); return value; }`,
    `function ${name}h${passing} { ${sensor} return s ? s.handler(id, value) : value; }`,
    `function ${name}b(${typed ? "id: number, values?: unknown" : "id, values"}) { ${sensor} if (s) s.block(id, values); }`,
    `function ${name}g(${typed ? "name: string" : "name"}) { ${sensor} return s && s.leftOut && s.leftOut(name); }`,
    `function ${name}t(${typed ? "name: string" : "name"}) { ${sensor} if (s) s.enterTry(name); }`,
  ];
  const afterShebang = text.startsWith("#!") ? text.indexOf("\n") + 1 : 0;
  const preamble = { at: afterShebang, rank: -1, text: `${typed ? "// @ts-nocheck\n" : ""}/* eslint-disable */ ` };
  return `${inserted(text, [preamble, ...insertions])}\n${helpers.join("\n")}\n`;
}

/** After the brace and any directives, which have to stay first. */
function startOf(block: SyntaxNode): number {
  const directives = block
    .children()
    .slice(1)
    .filter((child) => kindOf(child) !== "comment");
  const last = directives.findIndex((child) => !/^["']use \w+["'];?$/.test(child.text().slice(0, 20)));
  return directives[last - 1]?.range().end.index ?? block.range().start.index + 1;
}

function* blockInsertions(root: SyntaxNode, file: string, name: string, watch: Watch): Generator<Insertion> {
  for (const block of root.findAll({ rule: { kind: "statement_block" } })) {
    const owner = block.parent();
    if (!owner || /module|ambient/.test(kindOf(owner))) continue;
    const called = isRoutine(owner) ? nameOf(owner) : undefined;
    const parameters = parametersOf(owner)
      .map((parameter) => parameter.expression)
      .join();
    const values = called ? `,${kindOf(owner) === "arrow_function" ? `[${parameters}]` : "arguments"}` : "";
    const id = watch.block({
      ...linesOf(block),
      name: called,
      catches: kindOf(owner) === "catch_clause" ? lineOf(owner.parent() ?? owner) : undefined,
      statements: partsOf(block),
    });
    // Middleware that is left out still has to pass the request on.
    const key = JSON.stringify(leftOutName(called ?? "", file));
    const answer = /(^|,)next$/.test(parameters) ? "next()" : `${name}g(${key})[0]`;
    const leaving = called ? `if(${name}g(${key}))return ${answer};` : "";
    yield { at: startOf(block), text: `;${name}b(${id}${values});${leaving}` };
  }
  // What follows a guard, and each case of a switch, runs apart from the start of its braces.
  const resumed = [
    ...allOf(root, "if_statement", "try_statement", "switch_statement").flatMap(
      (node) => node.nextAll().find(isStatement) ?? [],
    ),
    ...allOf(root, "switch_case").flatMap((node) => node.field("body") ?? []),
  ];
  for (const statement of resumed) {
    const outer = statement.parent() ?? statement;
    if (!/^(statement_block|switch_case)$/.test(kindOf(outer))) continue;
    const id = watch.block({
      line: lineOf(statement),
      lastLine: lastLineOf(outer),
      statements: [statement, ...statement.nextAll()],
    });
    yield { at: statement.range().start.index, text: `;${name}b(${id});` };
  }
}

/** The branches that have no braces of their own. */
function branchInsertions(root: SyntaxNode, name: string, watch: Watch): Insertion[] {
  const report = (branch: SyntaxNode): string =>
    `${name}b(${watch.block({ ...linesOf(branch), statements: [branch] })})`;
  const statements = allOf(root, "if_statement", "else_clause")
    .flatMap((node) => node.field("consequence") ?? partsOf(node))
    .filter((branch) => !/^(statement_block|if_statement)$|_declaration$/.test(kindOf(branch)));
  const values = allOf(root, "ternary_expression")
    .flatMap((node) => ["consequence", "alternative"].flatMap((field) => node.field(field) ?? []))
    .filter((branch) => kindOf(branch) !== "ternary_expression");
  return [
    ...statements.flatMap((branch) => aroundAll(branch, `{${report(branch)};`, "}")),
    ...values.flatMap((branch) => aroundAll(branch, `(${report(branch)},`, ")")),
  ];
}

function isStatement(node: SyntaxNode): boolean {
  return /_(statement|declaration)$/.test(kindOf(node));
}

function operandInsertions(root: SyntaxNode, name: string, watch: Watch): Insertion[] {
  // Every case of a switch is compared with its subject.
  const switches = allOf(root, "switch_statement").flatMap((node) => {
    const id = watch.number();
    const cases = partsOf(node.field("body") ?? node).flatMap((each) => each.field("value") ?? []);
    const subject = partsOf(node.field("value") ?? node).filter((part) => kindOf(part) !== "sequence_expression");
    return [...subject, ...cases].flatMap((side) => around(side, ` ${name}o(${id},`, ")"));
  });
  const pairs = allOf(root, "binary_expression", "call_expression", "subscript_expression").flatMap((node) => {
    const sides = sidesOf(node).filter((side) => side !== null && side !== undefined);
    if (
      sides.length < 2 ||
      sides.some((side) =>
        /^(spread_element|super|private_property_identifier|sequence_expression)$/.test(kindOf(side)),
      )
    )
      return [];
    const id = watch.number();
    return sides.flatMap((side) => around(side, ` ${name}o(${id},`, ")"));
  });
  return [...switches, ...pairs];
}

/** The two values that a comparison, a search in a text or a list, a pattern's test or a look-up in a table is between. */
function sidesOf(node: SyntaxNode): (SyntaxNode | null | undefined)[] {
  switch (kindOf(node)) {
    case "binary_expression": {
      const sides = [node.field("left"), node.field("right")];
      const isOfKind = sides.some((side) =>
        /^(null|undefined|unary_expression|true|false)$/.test(kindOf(side ?? node)),
      );
      const namesInputType = sides.some((side) => INPUT_TYPE.test(side?.text() ?? ""));
      return COMPARES.test(node.field("operator")?.text() ?? "") && (!isOfKind || namesInputType) ? sides : [];
    }
    default: {
      const callee = kindOf(node) === "call_expression" ? node.field("function") : node;
      const receiver = callee?.field("object");
      // Wrapping part of an optional chain would end it early.
      if (!receiver || node.text().includes("?.")) return [];
      if (callee === node) return /^[A-Z]/.test(receiver.text()) ? [receiver, node.field("index")] : [];
      return SEARCHES.test(callee?.field("property")?.text() ?? "")
        ? [receiver, partsOf(node.field("arguments") ?? node)[0]]
        : [];
    }
  }
}

function tryInsertions(root: SyntaxNode, name: string): Insertion[] {
  // A route's handler has no name but its path.
  const labelOf = (owner: SyntaxNode): string | undefined =>
    nameOf(owner) ??
    (kindOf(owner.parent() ?? owner) === "arguments"
      ? /^\(\s*["'`]([^"'`]*)/.exec(owner.parent()?.text() ?? "")?.[1]
      : undefined);
  const functionOf = (node: SyntaxNode): string =>
    node.ancestors().filter(isRoutine).map(labelOf).find(Boolean) ?? "the module";
  return namedTries(root, functionOf).flatMap(([node, label]) => {
    const body = node.field("body");
    return body && node.field("handler") ? [{ at: startOf(body), text: `;${name}t(${JSON.stringify(label)});` }] : [];
  });
}

/** The last argument of each call on the line that names a path first, where that is not a function written in place. */
function namedHandlersOn(root: SyntaxNode, line: number): SyntaxNode[] {
  return allOf(root, "arguments")
    .filter((list) => holdsLine(list, line))
    .filter((list) => /\.(get|post|put|patch|delete|all|use)$/.test(list.parent()?.field("function")?.text() ?? ""))
    .map(partsOf)
    .filter(
      ([path, ...handlers]) =>
        path &&
        /^["'`][/*]/.test(path.text()) &&
        handlers.some((handler) => lineOf(handler) === line && !isRoutine(handler)),
    )
    .flatMap((parts) => parts.slice(-1));
}

function lineInsertions(root: SyntaxNode, line: number, open: string): Insertion[] {
  const insertions: Insertion[] = [];
  const visit = (node: SyntaxNode): void => {
    const { start, end } = node.range();
    if (start.line + 1 > line || end.line + 1 < line) return;
    const kind = kindOf(node);
    const here = lineOf(node) === line;
    const body = node.field("body");
    if (isRoutine(node) && here && body && kindOf(body) === "statement_block") {
      insertions.push({ at: startOf(body), text: `;${open}0);` });
    }
    const wrapped = valuesOf(node, kind).filter((value) => lineOf(value) === line || (here && kind === "arguments"));
    for (const child of node.children()) {
      const wraps = wrapped.some((value) => value.id() === child.id());
      const reportsBefore = insertions.length;
      visit(child);
      // A call such as `next()` may send the reply, and a report after that could be taken for the next input's.
      const isLate = insertions.length === reportsBefore && isLastCall(child, kind);
      if (wraps) insertions.push(...around(child, isLate ? ` ${open}(${open}0),` : ` ${open}`, isLate ? "))" : ")"));
    }
  };
  visit(root);
  if (insertions.length > 0) return insertions;
  // A line that handles no value reports from the start of its statement.
  const statements = [root, ...allOf(root, "statement_block")].flatMap((block) => block.children());
  const statement = statements.findLast((node) => node.isNamed() && holdsLine(node, line));
  return statement ? [{ at: statement.range().start.index, text: `;${open}0);` }] : [];
}

function isLastCall(value: SyntaxNode, holder: string): boolean {
  return /^(arrow_function|return_statement)$/.test(holder) && kindOf(value) === "call_expression";
}

function valuesOf(node: SyntaxNode, kind: string): SyntaxNode[] {
  const fields = VALUE_FIELDS[kind] ?? (isReceiver(node, kind) ? ["object"] : []);
  const values = fields.flatMap((field) =>
    field === "*" ? node.children().filter((child) => child.isNamed()) : (node.field(field) ?? []),
  );
  return values.filter((value) => !LEFT_ALONE.test(kindOf(value)) && !isRoutine(value));
}

/** The text in `text.replace(…)` is as much the line's input as the arguments are. */
function isReceiver(node: SyntaxNode, kind: string): boolean {
  if (kind !== "member_expression" || kindOf(node.parent() ?? node) !== "call_expression") return false;
  const method = node.field("property")?.text() ?? "";
  const receiver = node.field("object")?.text() ?? "";
  return (
    /^(match\w*|replace\w*|split|search|includes|indexOf|\w+sWith|test|exec|join)$/.test(method) &&
    !/\?\.|^super$/.test(receiver)
  );
}
