// GitHub's expressions, parsed and evaluated by GitHub's own library.
import { data, Evaluator, type Expr, Lexer, Parser } from "@actions/expressions";
import {
  Binary,
  ContextAccess,
  FunctionCall,
  Grouping,
  IndexAccess,
  Literal,
  Logical,
  Star,
  Unary,
} from "@actions/expressions/ast";
import { messageOf } from "../../model/errors.ts";
import { groupBy } from "../../model/groups.ts";

/** Values by their path, as in `github.event.commits.0.message`. */
export type Values = Map<string, string | number | boolean | null>;

/** The contexts that an expression may read, by where it stands. GitHub refuses a workflow that reads another. */
const CONTEXTS = {
  workflowEnv: ["github", "secrets", "inputs", "vars"],
  jobEnv: ["github", "secrets", "inputs", "vars", "needs", "strategy", "matrix"],
  jobCondition: ["github", "inputs", "vars", "needs"],
  step: ["github", "secrets", "inputs", "vars", "needs", "strategy", "matrix", "job", "runner", "env", "steps"],
};
export type Position = keyof typeof CONTEXTS;

/** The functions that the runner adds, as they answer in a run where nothing has failed. */
const FUNCTIONS = new Map(
  Object.entries({ success: true, always: true, failure: false, cancelled: false, hashfiles: "0123abcd" }).map(
    ([name, answer]) => [name, { name, minArgs: 0, maxArgs: 255, call: () => data.reviver("", answer) }],
  ),
);

/** Closing braces inside a string do not end an expression. */
const EMBEDDED = /\$\{\{((?:'[^']*(?:'|$)|[^'])*?)(\}\}|$)/g;

export class InvalidExpression extends Error {}

function parse(text: string, position: Position): Expr {
  try {
    const expression = new Parser(new Lexer(text).lex().tokens, CONTEXTS[position], [...FUNCTIONS.values()]).parse();
    if (expression) return expression;
    throw new Error("It is empty");
  } catch (error) {
    throw new InvalidExpression(`the expression "${text.trim().slice(0, 80)}" is not valid: ${messageOf(error)}`);
  }
}

export interface Embedded {
  /** With its braces. */
  text: string;
  index: number;
  expression: Expr;
}

/** Each `${{ }}` of a text. Throws an InvalidExpression where GitHub would refuse one. */
export function expressionsIn(text: string, position: Position = "step"): Embedded[] {
  return Array.from(text.matchAll(EMBEDDED), ({ 0: whole, 1: inner = "", 2: closing, index }) => {
    if (!closing) throw new InvalidExpression(`the expression "${whole.slice(0, 80)}" is not closed`);
    return { text: whole, index, expression: parse(inner, position) };
  });
}

/** An `if`, whose braces are optional. With text beside its braces it is a string, and so always true. */
export function parseCondition(condition = "", position: Position): Expr {
  const [first] = expressionsIn(condition, position);
  if (!first) return parse(condition.trim() || "true", position);
  return first.text === condition ? first.expression : parse("true", position);
}

/** The expression and all that are inside it, but not the parts of a path. */
export function partsOf(expression: Expr): Expr[] {
  return [expression, ...(pathOf(expression) ? [] : childrenOf(expression).flatMap(partsOf))];
}

function childrenOf(expression: Expr): Expr[] {
  if (expression instanceof Logical || expression instanceof FunctionCall) return expression.args;
  if (expression instanceof Binary) return [expression.left, expression.right];
  if (expression instanceof IndexAccess) return [expression.expr, expression.index];
  if (expression instanceof Unary) return [expression.expr];
  return expression instanceof Grouping ? [expression.group] : [];
}

/** A star stands for the first item. */
function pathOf(expression: Expr): string | undefined {
  if (expression instanceof ContextAccess) return expression.name.lexeme.toLowerCase();
  if (!(expression instanceof IndexAccess)) return undefined;
  const { expr, index } = expression;
  const key = index instanceof Literal ? index.literal.coerceString() : index instanceof Star ? "0" : undefined;
  const start = pathOf(expr);
  return start && key ? `${start}.${key}` : undefined;
}

/** The paths of the values that an expression reads. */
export function referencesOf(expression: Expr): string[] {
  return partsOf(expression).flatMap((part) => pathOf(part) ?? []);
}

export function referencesIn(text: string): string[] {
  return expressionsIn(text).flatMap(({ expression }) => referencesOf(expression));
}

/** The values below a path as one JSON text. A value that has others below it gives way to them. */
export function jsonOf(values: Values, below = ""): string {
  const build = (entries: [string[], unknown][]): unknown => {
    const groups = groupBy(
      entries.filter(([path]) => path.length > 0),
      ([[key]]) => key,
    );
    const children = [...groups].map(([key, group]) => [
      key,
      build(group.map(([[, ...rest], value]) => [rest, value])),
    ]);
    if (children.length === 0) return entries[0]?.[1] ?? null;
    return groups.has("0") ? children.map(([, child]) => child) : Object.fromEntries(children);
  };
  const inside = [...values].filter(([path]) => path.startsWith(below));
  return JSON.stringify(build(inside.map(([path, value]) => [path.slice(below.length).split("."), value])));
}

export function evaluate(expression: Expr, values: Values): data.ExpressionData {
  const empty = CONTEXTS.step.map((name) => [name, null] as const);
  const contexts = JSON.parse(jsonOf(new Map([...empty, ...values])), data.reviver) as data.Dictionary;
  return new Evaluator(expression, contexts, FUNCTIONS).evaluate();
}

/** The text as the runner hands it to a step. */
export function render(text: string, values: Values): string {
  return text.replace(EMBEDDED, (_, inner: string) => evaluate(parse(inner, "step"), values).coerceString());
}
