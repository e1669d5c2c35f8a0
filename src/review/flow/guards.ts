import type { Place } from "../../model/alert.ts";
import { all, holds, routinesAround, type Span, spanOf } from "../../syntax/outline.ts";
import { kindOf, type SyntaxNode } from "../../syntax/parse.ts";
import { remembered } from "../../syntax/remembered.ts";
import type { Source } from "../../syntax/source.ts";
import { wordsOf } from "../../syntax/tokens.ts";
import { CHECKS, INSPECTS } from "./vocabulary.ts";

/** Something between the input and the sink that may make it safe. Whether it does is for the oracle to say. */
export interface Guard extends Place {
  /** A call that the value passes through, or a check that it must pass. */
  kind: "call" | "check";
  /** The functions involved, outermost first: `["safeJoin", "path.relative"]`. */
  names: string[];
}

const found = new WeakMap<Source, Map<number, Guard[]>>();

/** The checks that look at this value, or at one derived from it, before it is used. */
export function guardsOn(source: Source, value: SyntaxNode): Guard[] {
  return remembered(found, source, value.id(), () => findGuards(source, value));
}

function findGuards(source: Source, value: SyntaxNode): Guard[] {
  const use = spanOf(value);
  const scopes = routinesAround(source, use);
  const outermost = scopes.at(-1);
  if (!outermost) return [];
  const isInScope = (span: Span): boolean =>
    holds(outermost, span) && scopes.includes(routinesAround(source, span)[0] ?? outermost);
  // Python writes a conditional expression's test after its value.
  const precedes = (span: Span): boolean =>
    (span.end <= use.start || (span.line === use.line && !holds(span, use))) && isInScope(span);

  const text = value.text();
  const aliases = new Set<string>();
  const mentions = (node: SyntaxNode): boolean => {
    const code = node.text();
    const names = wordsOf(code.replace(/\.\w+|"[^"\n{]*"|'[^'\n{]*'/g, ""));
    return (
      (kindOf(value) === "identifier" ? names.has(text) : code.includes(text)) ||
      [...aliases].some((alias) => names.has(alias))
    );
  };
  for (const binding of all(source, "bindings")) {
    if (!precedes(binding)) continue;
    const isLookup = /\bawait\b/.test(binding.value.text()) && !/realpath|valid/i.test(binding.value.text());
    if (!isLookup && mentions(binding.value)) for (const name of binding.names) aliases.add(name);
  }

  const calls = all(source, "calls").filter(precedes);
  const conditions = all(source, "conditions").filter(
    (condition) =>
      precedes(condition) &&
      mentions(condition.node) &&
      (INSPECTS.test(condition.node.text()) ||
        /^switch|_switch_/.test(kindOf(condition.node.parent() ?? condition.node)) ||
        isMembership(condition.node.text())),
  );
  const checks = calls.filter((call) => CHECKS.test(call.name) && call.arguments.some(mentions));
  return [...conditions, ...checks].map((span) => ({
    file: source.file,
    line: span.line,
    kind: "check",
    names: calls.filter((call) => holds(span, call)).map(({ callee }) => callee),
  }));
}

/** `!TABLE[key]`, or a project's own predicate such as `!isSlug(name)`. */
function isMembership(condition: string): boolean {
  return /!\w+\[\w+\]|(^|[^.\w])is_?(?!instance|NaN|Empty|Blank|String)[A-Za-z]\w*\(|["']\.\.["']/.test(condition);
}
