import type { Place } from "../../model/alert.ts";
import type { Snapshot } from "../../model/fix.ts";
import type { Weakness } from "../../weaknesses/weakness.ts";
import { Codebase } from "./codebase.ts";
import { type SinkSite, sinksIn } from "./sinks.ts";
import { type Inflow, trace } from "./trace.ts";

/** A sink that takes outside input, with every way in which it arrives and the guards on each. */
export interface Exposure extends Place {
  /** The call or assignment, such as `fs.readFile`. */
  operation: string;
  inflows: Inflow[];
}

/** The places in a revision where a weakness's sink takes outside input. Reads every source file. */
export async function findExposures(snapshot: Snapshot, weakness: Weakness): Promise<Exposure[]> {
  const codebase = await Codebase.whole(snapshot);
  return codebase.sources
    .flatMap((source) => sinksIn(source, weakness))
    .map((site) => exposureAt(codebase, site))
    .filter(({ inflows }) => inflows.length > 0);
}

export function exposureAt(codebase: Codebase, { source, line, operation, values }: SinkSite): Exposure {
  return { file: source.file, line, operation, inflows: trace(codebase, source, values).inflows };
}

/** Whether the input passes through a function of this name, or is checked by one. */
export function goesThrough({ guards }: Inflow, helper: string): boolean {
  return guards.some(({ names }) => names.some((name) => name === helper || name.endsWith(`.${helper}`)));
}
