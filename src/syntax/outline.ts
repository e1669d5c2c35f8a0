// The constructs of a source file in terms that all grammars share.
import { GRAMMARS } from "../languages/grammars.ts";
import { countWhile } from "../model/groups.ts";
import { kindOf, type SyntaxNode } from "./parse.ts";
import { remembered } from "./remembered.ts";
import type { Source } from "./source.ts";

export interface Span {
  node: SyntaxNode;
  start: number;
  end: number;
  line: number;
  lastLine: number;
}

export interface Call extends Span {
  /** The called expression, without white space or `new`. */
  callee: string;
  /** The callee's last name. */
  name: string;
  receiver: SyntaxNode | null;
  arguments: SyntaxNode[];
}

export interface Routine extends Span {
  /** Its own name, or the name that it is assigned to. */
  name: string | undefined;
  parameters: SyntaxNode[];
  body: SyntaxNode | null;
}

/** A declaration, an assignment or a loop variable. */
interface Binding extends Span {
  target: SyntaxNode;
  names: string[];
  value: SyntaxNode;
}

export interface Outline {
  calls: Call[];
  routines: Routine[];
  bindings: Binding[];
  /** The tests of `if`, `switch`, `assert` and conditional expressions. */
  conditions: Span[];
  returns: Span[];
  comments: Span[];
  /** Strings, numbers and regular expressions. */
  literals: Span[];
  lists: Span[];
}

const CALLS = new Set(Object.values(GRAMMARS).flatMap(({ kinds }) => kinds.calls.split(" ")));

const ROUTINES = new Set(Object.values(GRAMMARS).flatMap(({ kinds }) => kinds.routines.split(" ")));

const READERS: { [Part in keyof Outline]: (node: SyntaxNode) => Outline[Part][number] | undefined } = {
  calls: callAt,
  routines: routineAt,
  bindings: bindingAt,
  conditions: (node) => spanOf(conditionOf(node)),
  returns: spanOf,
  comments: spanOf,
  literals: spanOf,
  lists: spanOf,
};

const outlines = new WeakMap<Source, Map<keyof Outline, Span[]>>();

/** Every construct of one kind, in source order. Empty for a file that has no syntax tree. */
export function all<Part extends keyof Outline>(source: Source, part: Part): Outline[Part] {
  return remembered(outlines, source, part, () => {
    const kinds = source.language ? GRAMMARS[source.language].kinds[part].split(" ") : [];
    const nodes = source.tree()?.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } }) ?? [];
    return nodes.flatMap((node): Span | Span[] => READERS[part](node) ?? []);
  }) as Outline[Part];
}

export function isRoutine(node: SyntaxNode): boolean {
  return ROUTINES.has(kindOf(node)) && node.isNamed();
}

export function spanOf(node: SyntaxNode): Span {
  const { start, end } = node.range();
  return { node, start: start.index, end: end.index, line: start.line + 1, lastLine: end.line + 1 };
}

export function holds(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** The spans that lie inside another, from a list in source order. */
export function inside<Inner extends Span>(outer: Span, spans: Inner[]): Inner[] {
  const firstFrom = (offset: number): number => countWhile(spans, ({ start }) => start < offset);
  return spans.slice(firstFrom(outer.start), firstFrom(outer.end)).filter((span) => holds(outer, span));
}

/** Whether an earlier statement stands in a block that also holds the later one, and not in a branch beside it. */
export function alwaysRunsBefore({ node }: Span, later: Span): boolean {
  const block = node
    .ancestors()
    .find((outer) =>
      /block$|^(statement_list|if_statement|else_clause|switch_case|binary_expression|ternary_expression)$/.test(
        kindOf(outer),
      ),
    );
  return block !== undefined && holds(spanOf(block), later);
}

export function covers(span: Span, line: number): boolean {
  return span.line <= line && line <= span.lastLine;
}

/** The functions that enclose a span, innermost first. */
export function routinesAround(source: Source, span: Span): Routine[] {
  return all(source, "routines")
    .filter((routine) => holds(routine, span))
    .reverse();
}

/** The first of these fields that the node has. Grammars name the same part differently. */
export function fieldOf(node: SyntaxNode, ...fields: string[]): SyntaxNode | null {
  for (const field of fields) {
    const child = node.field(field as never);
    if (child) return child;
  }
  return null;
}

export function partsOf(node: SyntaxNode | null): SyntaxNode[] {
  return node?.children().filter((child) => child.isNamed() && !kindOf(child).endsWith("comment")) ?? [];
}

/** The variables that a parameter or the left side of a binding names. `a.b = c` counts as a change to `a`. */
export function namesBoundBy(node: SyntaxNode): string[] {
  const kind = kindOf(node);
  if (/^(identifier|shorthand_property_identifier_pattern)$/.test(kind)) return [node.text()];
  if (/^(type|type_annotation|modifiers|decorator)$/.test(kind)) return [];
  const inner = /^(parameter_declaration|(object|array|tuple|list)_pattern|\w+_list)$/.test(kind)
    ? null
    : fieldOf(node, "pattern", "name", "left", "object", "operand", "value");
  return (inner ? [inner] : partsOf(node)).flatMap(namesBoundBy);
}

export function callAt(node: SyntaxNode): Call | undefined {
  if (!CALLS.has(kindOf(node))) return undefined;
  const called = fieldOf(node, "function", "constructor", "type", "name");
  if (!called) return undefined;
  // In some grammars the receiver is a part of the call itself, not of its callee.
  const ownReceiver = fieldOf(node, "object");
  const callee = `${ownReceiver ? `${ownReceiver.text()}.` : ""}${called.text()}`
    .replace(/^(new|await)\s+/, "")
    .replace(/\s+|\?(?=\.)|<\w*>$/g, "");
  const list = fieldOf(node, "arguments");
  return {
    ...spanOf(node),
    callee,
    name: /[\w$]*$/.exec(callee.slice(-80))?.[0] ?? "",
    receiver: ownReceiver ?? fieldOf(called, "object", "operand"),
    arguments: list && !kindOf(list).startsWith("argument") ? [list] : partsOf(list),
  };
}

function routineAt(node: SyntaxNode): Routine {
  const parent = node.parent();
  const isAssigned = parent && /declarator|assignment|^pair$|field_definition/.test(kindOf(parent));
  const named = (isAssigned ? fieldOf(parent, "name", "left", "key", "property") : null) ?? fieldOf(node, "name");
  const list = fieldOf(node, "parameters", "parameter");
  const parameters = list && kindOf(list) === "identifier" ? [list] : partsOf(list);
  return {
    ...spanOf(node),
    name: named?.text().split(".").at(-1),
    parameters: parameters
      .filter((parameter) => !/^(self|cls|\*|\/)$/.test(parameter.text()))
      // Go gives several parameters one type.
      .flatMap((parameter) => {
        const names = kindOf(parameter) === "parameter_declaration" ? parameter.fieldChildren("name" as never) : [];
        return names.length > 1 ? names : [parameter];
      }),
    body: fieldOf(node, "body"),
  };
}

function bindingAt(node: SyntaxNode): Binding | undefined {
  const target = fieldOf(node, "left", "name");
  const value = fieldOf(node, "right", "value");
  if (!target || !value) return undefined;
  // A loop binds its variable in its header, not across its body.
  const { end, lastLine } = spanOf(value);
  return { ...spanOf(node), end, lastLine, target, names: namesBoundBy(target), value };
}

function conditionOf(node: SyntaxNode): SyntaxNode {
  const position = kindOf(node) === "conditional_expression" ? 1 : 0;
  return fieldOf(node, "condition", "value") ?? partsOf(node)[position] ?? node;
}
