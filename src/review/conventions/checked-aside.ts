import { at } from "../../model/wording.ts";
import { all, type Call, covers, holds, type Routine, routinesAround } from "../../syntax/outline.ts";
import { kindOf } from "../../syntax/parse.ts";
import type { Source } from "../../syntax/source.ts";
import { wordsOf } from "../../syntax/tokens.ts";
import type { Codebase } from "../flow/codebase.ts";
import type { SinkSite } from "../flow/sinks.ts";
import type { Inflow } from "../flow/inflow.ts";
import { trace } from "../flow/trace.ts";

/** Whether a helper sees the input without handing it on: as a statement, in a condition, as middleware or as a decorator. */
export function isCheckedAside(codebase: Codebase, site: SinkSite, inflow: Inflow, helper: string): boolean {
  const { origin } = inflow;
  const name = helper.split(".").at(-1) ?? "";
  const entry = codebase.source(origin.file);
  const handlers = entry?.text.includes(name) ? all(entry, "routines").filter((span) => covers(span, origin.line)) : [];
  if (handlers.some((handler) => wordsOf(preambleOf(handler)).has(name))) return true;

  const checksIn = (source: Source, routines: Routine[], before: number): boolean =>
    all(source, "calls").some(
      (call) =>
        call.name === name &&
        call.end <= before &&
        routines.includes(routinesAround(source, call)[0] as Routine) &&
        isCheck(source, call) &&
        trace(codebase, source, call.arguments).inflows.some(
          (seen) => at(seen.origin) === at(origin) || isBeside(seen),
        ),
    );
  // `check(req.query.name)` and `read(req.query.name)` read the same input on two lines.
  const isBeside = ({ origin: other }: Inflow): boolean =>
    other.file === origin.file && handlers.some((handler) => covers(handler, other.line)) && readAlike(other.line);
  const inputsOn = (line: number): string[] =>
    entry?.lines[line - 1]?.match(/\breq(uest)?\.[\w.]+(\(?\[?["']\w+)?/g) ?? [];
  const readAlike = (line: number): boolean => inputsOn(line).some((input) => inputsOn(origin.line).includes(input));

  const isSameFunction = entry === site.source && handlers.some((handler) => holds(handler, site));
  return (
    (site.source.text.includes(name) && checksIn(site.source, routinesAround(site.source, site), site.start)) ||
    (entry !== undefined && !isSameFunction && handlers.length > 0 && checksIn(entry, handlers, Infinity))
  );
}

/** What stands before a handler in its registration or its definition: middleware and decorators. */
function preambleOf({ node }: Routine): string {
  const parent = node.parent();
  if (!parent || !/^(arguments|decorated_definition)$/.test(kindOf(parent))) return "";
  const earlier = node.prevAll().filter((sibling) => !/function|comment/.test(kindOf(sibling)));
  return earlier.map((sibling) => sibling.text()).join(" ");
}

/** Its result is thrown away or only tested, so the call is there to refuse. */
function isCheck(source: Source, call: Call): boolean {
  const user = call.node.ancestors().find((outer) => !kindOf(outer).startsWith("await"));
  if (user && kindOf(user) === "expression_statement") return true;
  const names = all(source, "bindings").findLast((binding) => holds(binding, call))?.names ?? [];
  return all(source, "conditions").some(
    (condition) =>
      holds(condition, call) ||
      (condition.start >= call.end &&
        condition.line <= call.lastLine + 2 &&
        names.some((name) => wordsOf(condition.node.text()).has(name))),
  );
}
