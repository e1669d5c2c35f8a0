// Functions that carry a helper's fault under another name.
import { tokensIn } from "../../review/conventions/helpers.ts";
import type { Codebase, Located } from "../../review/flow/codebase.ts";
import { isFilledFromRequest, resultsOf } from "../../review/flow/routines.ts";
import { all, type Call, holds, namesBoundBy, type Routine, routinesAround, spanOf } from "../../syntax/outline.ts";
import { isString, wordsOf } from "../../syntax/tokens.ts";

/** Shorter functions are alike by chance. */
const LEAST_TOKENS = 20;

/** The function that hands its own parameter to this call and returns what comes of it. A request handler is none. */
export function wrapperAround({ source, at: call }: Located<Call>): Located<Routine> | undefined {
  const [routine] = routinesAround(source, call);
  if (!routine?.name || routine.parameters.some((parameter) => isFilledFromRequest(source, routine, parameter)))
    return undefined;
  const parameters = routine.parameters.flatMap(namesBoundBy);
  const given = wordsOf(call.arguments.map((node) => node.text()).join());
  if (parameters.some((name) => /^(req|request|ctx)$/.test(name)) || !parameters.some((name) => given.has(name)))
    return undefined;
  const bound = all(source, "bindings").flatMap((binding) =>
    holds(routine, binding) && holds(binding, call) ? binding.names : [],
  );
  const isReturned = resultsOf(source, routine).some(
    (result) => holds(spanOf(result), call) || bound.some((name) => wordsOf(result.text()).has(name)),
  );
  return isReturned ? { source, at: routine } : undefined;
}

export function copiesOf({ sources }: Codebase, original: Located<Routine>): Located<Routine>[] {
  const called = all(original.source, "calls").filter((call) => holds(original.at, call));
  return sources
    .filter(({ text }) => called.every(({ name }) => text.includes(name)))
    .flatMap((source) => all(source, "routines").map((at) => ({ source, at })))
    .filter((other) => other.at !== original.at && isCopy(original, other));
}

export function isCopy(original: Located<Routine>, other: Located<Routine>): boolean {
  const shape = shapeOf(original);
  return shape.length >= LEAST_TOKENS && shape.join(" ") === shapeOf(other).join(" ");
}

/** A function's body, whatever it calls its variables and however it words its messages. */
function shapeOf({ source, at }: Located<Routine>): string[] {
  const locals = all(source, "bindings").flatMap((binding) => (holds(at, binding) ? binding.names : []));
  const names = [...at.parameters.flatMap(namesBoundBy), ...locals];
  return tokensIn({ source, at: { ...at, ...spanOf(at.body ?? at.node) } }).map((token) => {
    if (names.includes(token)) return `$${names.indexOf(token)}`;
    return isString(token) && /[a-z]{3}/i.test(token) ? '""' : token;
  });
}
