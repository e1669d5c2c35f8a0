// What goes into a function and what comes out of it.
import { all, holds, type Routine, routinesAround } from "../../syntax/outline.ts";
import { kindOf, type SyntaxNode } from "../../syntax/parse.ts";
import type { Source } from "../../syntax/source.ts";
import { REQUEST_PARAMETER, ROUTE_DECORATOR } from "./vocabulary.ts";

export function isFilledFromRequest(source: Source, routine: Routine, parameter: SyntaxNode): boolean {
  if (REQUEST_PARAMETER.test(parameter.text())) return true;
  if (source.language !== "python") return false;
  const parent = routine.node.parent();
  const isDjangoView = routine.parameters[0]?.text() === "request";
  return (
    isDjangoView ||
    (parent !== null && kindOf(parent) === "decorated_definition" && ROUTE_DECORATOR.test(parent.text()))
  );
}

export function resultsOf(source: Source, routine: Routine): SyntaxNode[] {
  if (routine.body && !kindOf(routine.body).endsWith("block")) return [routine.body];
  return all(source, "returns")
    .filter((statement) => holds(routine, statement) && routinesAround(source, statement)[0] === routine)
    .map(({ node }) => node);
}
