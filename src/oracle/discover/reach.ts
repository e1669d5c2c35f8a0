import type { Action } from "../../model/action.ts";
import type { OracleGap } from "../../model/oracle.ts";
import type { Slot } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "../search/arrival.ts";
import { arrivalsAt } from "../search/arrivals.ts";
import type { Explorer, Tried } from "../search/explorer.ts";
import { failingArrivals } from "../search/failures.ts";

/** Finds the inputs that get to a line under one harness. */
export interface Reacher {
  /** A sibling gets only the quick ways. */
  arrivals(target: Target, thorough: boolean): Promise<Arrival[]>;
  /** The arrivals of an input that takes another branch, where its slots cannot be read off the input. */
  along?(branch: Tried, target: Target): Promise<Arrival[]>;
  /** Fields and settings that the code reads and an input leaves out. */
  absentFrom(action: Action, target: Target): Slot[];
  /** What stood in the way for every line: a service that does not start, a recipe that does not work. */
  readonly gaps: OracleGap[];
  /** Why modules did not load. */
  readonly loadFailures: string[];
}

export function arrivalsBy(
  explorer: Explorer,
  target: Target,
  moreSlots: (action: Action) => Slot[],
): Promise<Arrival[]> {
  return target.probing.breakers ? failingArrivals(target, explorer) : arrivalsAt(target, explorer, moreSlots);
}

export function isSeen(arrivals: Arrival[]): boolean {
  return arrivals.some(({ seen }) => seen);
}
