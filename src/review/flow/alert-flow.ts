import type { Alert, Place } from "../../model/alert.ts";
import type { Fix } from "../../model/fix.ts";
import { all, covers, holds, type Routine, routinesAround } from "../../syntax/outline.ts";
import { remembered } from "../../syntax/remembered.ts";
import type { Source } from "../../syntax/source.ts";
import { weaknessOf } from "../../weaknesses/catalogue.ts";
import type { Weakness } from "../../weaknesses/weakness.ts";
import { Codebase, type Located } from "./codebase.ts";
import { type SinkSite, sinksIn } from "./sinks.ts";
import type { Inflow } from "./inflow.ts";
import { trace } from "./trace.ts";

/** How input reaches an alert's line on base: the scanner's flow, filled in by reading the code. */
export interface AlertFlow {
  alert: Alert;
  weakness: Weakness | undefined;
  base: Codebase;
  head: Codebase;
  /** The known sinks on the alert's line, or else those that are handed the value which that line builds. */
  sinks: SinkSite[];
  inflows: Inflow[];
  /** Where the input enters. */
  entries: Place[];
  routines: Located<Routine>[];
  files: Set<string>;
}

/** Keeps a triage within its time in a repository of any size. */
const MAX_FILES_READ = 200;

const flows = new WeakMap<Fix, Map<string, Promise<AlertFlow>>>();

export function flowOf(fix: Fix, alert: Alert): Promise<AlertFlow> {
  return remembered(flows, fix, JSON.stringify(alert), () => readFlow(fix, alert));
}

async function readFlow(fix: Fix, alert: Alert): Promise<AlertFlow> {
  const places = [alert, ...alert.flow];
  const base = await Codebase.around(
    fix.base,
    places.map(({ file }) => file),
    MAX_FILES_READ,
  );
  const weakness = weaknessOf(alert);
  const source = base.source(alert.file);
  const sinks = source && weakness ? sinksAt(source, weakness, alert.line) : [];
  const onLine = source ? all(source, "calls").filter(({ line }) => line === alert.line) : [];
  const values =
    sinks.length > 0
      ? sinks.flatMap((site) => site.values)
      : onLine.flatMap((call) => [...call.arguments, ...(call.receiver ? [call.receiver] : [])]);
  const { inflows, routines: traced } = source ? trace(base, source, values) : { inflows: [], routines: [] };
  const routines = [...places.flatMap((place) => routinesAt(base, place)), ...traced];
  return {
    alert,
    weakness,
    base,
    head: await base.after(fix.head, fix.changes),
    sinks,
    inflows,
    entries: [
      ...alert.flow.slice(0, 1),
      ...inflows.filter(({ from }) => from === "request").map(({ origin }) => origin),
    ],
    routines,
    files: new Set([...places.map(({ file }) => file), ...routines.map((routine) => routine.source.file)]),
  };
}

export function sinksAt(source: Source, weakness: Weakness, line: number): SinkSite[] {
  const sites = sinksIn(source, weakness);
  const covering = sites.filter((site) => covers(site, line));
  if (covering.length > 0) return covering.filter((site) => site.line === covering.at(-1)?.line);
  const built = all(source, "bindings").findLast((binding) => covers(binding, line));
  const [scope] = built ? routinesAround(source, built) : [];
  if (!built || !scope) return [];
  return sites.filter(
    (site) =>
      holds(scope, site) && site.start >= built.end && site.values.some((value) => built.names.includes(value.text())),
  );
}

/** The innermost function on a line, and those around it up to the first that has a name. */
export function routinesAt(codebase: Codebase, { file, line }: Place): Located<Routine>[] {
  const source = codebase.source(file);
  if (!source) return [];
  const around = all(source, "routines").filter((routine) => covers(routine, line));
  const named = around.findLastIndex(({ name, line: first, lastLine }) => name !== undefined && lastLine > first);
  const handler = around.findLastIndex(({ parameters }) => /^(req|request|ctx|c)\b/.test(parameters[0]?.text() ?? ""));
  return around.slice(Math.max(0, named, handler)).map((at) => ({ source, at }));
}
