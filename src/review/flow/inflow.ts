import type { Place } from "../../model/alert.ts";
import type { Routine } from "../../syntax/outline.ts";
import type { Guard } from "./guards.ts";

/** One way in which outside input arrives at an expression. */
export interface Inflow {
  /** A request, or a parameter of a function that nothing in the codebase calls. */
  from: "request" | "parameter";
  origin: Place;
  guards: Guard[];
  /** The project's own functions that the value is handed to on its way. */
  via?: string[];
}

export function handedTo({ name = "" }: Routine, inflow: Inflow): Inflow {
  return { ...inflow, via: [...new Set([...(inflow.via ?? []), name])] };
}

export function guarded(inflows: Inflow[], guards: Guard[]): Inflow[] {
  return inflows.map((inflow) => {
    const isKnown = (guard: Guard): boolean =>
      inflow.guards.some(
        ({ file, line, names }) => line === guard.line && file === guard.file && names[0] === guard.names[0],
      );
    return { ...inflow, guards: [...inflow.guards, ...guards.filter((guard) => !isKnown(guard))] };
  });
}
