// What a piece of code does with its variables, as far as the grammars of all languages agree.
import { isRoutine, partsOf } from "./outline.ts";
import { kindOf, type SyntaxNode } from "./parse.ts";

const CALL = /^call(_expression)?$/;
const MEMBER = /^(member_expression|selector_expression|attribute)$/;
const ASSIGNMENT = /^(variable_declarator|short_var_declaration|(augmented_)?assignment(_expression|_statement)?)$/;
const REFUSAL = /^(throw|raise)_statement$/;
/** Calls that log, or that make or send an error where a language throws none. */
const REPORTING = /^(print|panic|(\w+\.)*(console|log\w*|errors)\.\w+|fmt\.Errorf|http\.(Error|NotFound))$/i;
/** A constant, a class, or the error that is being handled. */
const NO_DATA = /^([A-Z]|(e|ex|exc|err\w*|undefined)$)/;

function descendants(node: SyntaxNode, kinds: RegExp): SyntaxNode[] {
  const walk = (inner: SyntaxNode): SyntaxNode[] => [inner, ...inner.children().flatMap(walk)];
  return walk(node).filter((inner) => kinds.test(kindOf(inner)));
}

function namesIn(node: SyntaxNode): SyntaxNode[] {
  // A keyword or a member's name is no variable, and a module that holds a constant is no data.
  const isLabel = (name: SyntaxNode): boolean =>
    ["attribute", "name"].some((field) => name.parent()?.field(field)?.id() === name.id()) ||
    (MEMBER.test(kindOf(name.parent() ?? name)) && /\.[A-Z][A-Z_]+$/.test(name.parent()?.text() ?? ""));
  return descendants(node, /^(shorthand_property_)?identifier$/).filter(
    (name) => !NO_DATA.test(name.text()) && !isLabel(name),
  );
}

/** Whether a name only says what is called, as `res` does in `res.status(400)`. */
function isCallee(name: SyntaxNode): boolean {
  const outer = name.parent();
  if (!outer) return false;
  return MEMBER.test(kindOf(outer)) ? isCallee(outer) : outer.field("function")?.id() === name.id();
}

/** Whether these statements do nothing with their function's data, beyond logging it, overwriting it or naming it in an error. */
export function onlyRefuses(statements: SyntaxNode[]): boolean {
  const scope = statements[0]?.ancestors().find(isRoutine)?.field("body");
  const names = statements.flatMap(namesIn);
  const data = new Set(names.flatMap((name) => (isCallee(name) ? [] : name.text())));
  // A name that is only called here may be data elsewhere in the function, as `name` is in `name.trim()`.
  const called = new Set(names.map((name) => name.text()).filter((name) => !data.has(name)));
  for (const name of scope && called.size > 0
    ? scope.findAll({ rule: { kind: "identifier", regex: `^(${[...called].join("|").replaceAll("$", "\\$")})$` } })
    : [])
    if (!isCallee(name)) data.add(name.text());
  const isHarmless = (node: SyntaxNode): boolean =>
    REFUSAL.test(kindOf(node)) || (CALL.test(kindOf(node)) && REPORTING.test(node.field("function")?.text() ?? ""));
  const isAssigned = (name: SyntaxNode): boolean =>
    [name, ...name.ancestors()].some(
      (node) => ASSIGNMENT.test(kindOf(node.parent() ?? node)) && node.parent()?.field("left")?.id() === node.id(),
    );
  return names.every((name) => !data.has(name.text()) || isAssigned(name) || name.ancestors().some(isHarmless));
}

/** The assignments in a function from which a value can get to one of its nodes, with calls such as `parts.push(x)`. */
export function feeding(sink: SyntaxNode): SyntaxNode[] {
  const scope = sink.ancestors().find(isRoutine);
  const changes = (scope ? descendants(scope, /call|assignment|declarator|short_var/) : []).flatMap((node) => {
    const isStatement = CALL.test(kindOf(node)) && kindOf(node.parent() ?? node) === "expression_statement";
    const changed = ASSIGNMENT.test(kindOf(node))
      ? (node.field("left") ?? node.field("name"))
      : isStatement && node.field("function")?.field("object");
    const isBefore = node.range().end.index <= sink.range().start.index;
    const names = changed && kindOf(changed) === "expression_list" ? partsOf(changed) : [changed || []].flat();
    return isBefore && !returnsFirst(node, sink) ? names.map((name) => ({ node, name: name.text() })) : [];
  });
  const used = (node: SyntaxNode): string[] => namesIn(node).map((name) => name.text());
  const names = new Set(namesIn(sink).flatMap((name) => (isCallee(name) ? [] : name.text())));
  for (const name of names)
    for (const change of changes) if (change.name === name) for (const other of used(change.node)) names.add(other);
  return changes.filter(({ name }) => names.has(name)).map(({ node }) => node);
}

/** The names of the functions whose results can get to a node, also by way of the function around a callback. */
export function calledFor(sink: SyntaxNode): string[] {
  const callback = sink.ancestors().find(isRoutine);
  const makers = [sink, ...feeding(sink), ...(callback ? feeding(callback) : [])];
  return makers
    .flatMap((maker) => descendants(maker, CALL).filter((call) => scopeOf(call) === scopeOf(maker)))
    .flatMap((call) => /[\w$]+$/.exec(call.field("function")?.text() ?? "") ?? []);
}

function scopeOf(node: SyntaxNode): number | undefined {
  return node.ancestors().find(isRoutine)?.id();
}

/** Whether a node lies in a branch that ends in `return`, so that the function never goes on from it to the sink. */
function returnsFirst(node: SyntaxNode, sink: SyntaxNode): boolean {
  const around = sink.ancestors();
  // A handler also runs when the branch fails on its way to `return`.
  if (around.some((outer) => /^(catch|except|finally)_clause$/.test(kindOf(outer)))) return false;
  const apart = node.ancestors().filter((outer) => !around.some((shared) => shared.id() === outer.id()));
  // The `return` of an inner function leaves only that one.
  return apart
    .slice(apart.findLastIndex(isRoutine) + 1)
    .some(
      (outer) =>
        /(block|statement_list)$/.test(kindOf(outer)) && kindOf(partsOf(outer).at(-1) ?? outer) === "return_statement",
    );
}
