import type { Place } from "../../model/alert.ts";
import { routinesAround } from "../../syntax/outline.ts";
import type { Codebase } from "./codebase.ts";
import type { SinkSite } from "./sinks.ts";
import type { Inflow } from "./inflow.ts";
import { trace } from "./trace.ts";

/** A sink that takes outside input, with every way in which it arrives and the guards on each. */
export interface Exposure extends Place {
  /** The call or assignment, such as `fs.readFile`. */
  operation: string;
  inflows: Inflow[];
}

export function exposureAt(codebase: Codebase, { source, line, operation, values }: SinkSite): Exposure {
  return { file: source.file, line, operation, inflows: trace(codebase, source, values).inflows };
}

/** Steps of one operation, such as a check for a file and its reading, are one place, and share this key. */
export function stepKey(site: SinkSite, inflows: Inflow[]): string {
  return JSON.stringify([
    site.source.file,
    routinesAround(site.source, site)[0]?.start,
    inflows.map(({ origin }) => origin),
  ]);
}

/** Whether the input passes through a function of this name, or is checked by one. */
export function goesThrough({ guards, via = [] }: Inflow, helper: string): boolean {
  return [...via, ...guards.flatMap(({ names }) => names)].some((name) => `.${name}`.endsWith(`.${helper}`));
}
