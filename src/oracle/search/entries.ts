import { firstOfEach, grouped } from "../../model/groups.ts";
import { eventsOf } from "../../model/trace.ts";
import { keyOf } from "../inputs/keys.ts";
import type { Target } from "../plan.ts";
import { Explorer, type Tried } from "./explorer.ts";
import { Progress } from "./progress.ts";
import { trimmed } from "./trim.ts";

export const INPUTS_PER_ENTRY = 3;
const PATHS_PER_WAY = 6;

/**
 * An entry is known by its route or function and by the call stack at the line. Those that run other code on their way
 * come before those that only differ in their path, which is likely to hold a parameter.
 */
export async function entriesAmong(reaching: Tried[], target: Target, explorer: Explorer): Promise<Tried[][]> {
  const progress = explorer.progressTo(target);
  const best: Tried[] = [];
  // A handler that is served alone has no routes, so its paths differ only where its own code tells them apart.
  const wayOf = ({ input: { action }, trace }: Tried): string => {
    if (action.kind !== "http") return keyOf(action);
    return action.mount && explorer.routes.length === 0
      ? `${keyOf({ ...action, path: [] })} ${progress.blocksOnWay(trace).join()}`
      : `${keyOf(action)} ${JSON.stringify(action.path).replace(/"[^"]*\d[^"]*"/g, "*")}`;
  };
  for (const tries of byEntry(reaching, wayOf, progress))
    for (const tried of tries.slice(0, INPUTS_PER_ENTRY)) best.push(await trimmed(tried, explorer));
  return byEntry(
    firstOfEach(best, ({ input }) => JSON.stringify([input.action, input.setup.length])),
    wayOf,
    progress,
  );
}

function byEntry(reaching: Tried[], wayOf: (tried: Tried) => string, progress: Progress): Tried[][] {
  const stackOf = ({ trace }: Tried): string => eventsOf(trace, "line").find(({ stack }) => stack)?.stack ?? "";
  const entries = grouped(reaching, (tried) => `${wayOf(tried)} ${stackOf(tried)}`);
  const ways = grouped(entries, ([first]) =>
    first ? `${keyOf(first.input.action)} ${stackOf(first)} ${progress.blocksOnWay(first.trace).join()}` : "",
  );
  return [...ways.flatMap((same) => same.slice(0, 1)), ...ways.flatMap((same) => same.slice(1, PATHS_PER_WAY))];
}
