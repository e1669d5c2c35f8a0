import type { Action } from "../../model/action.ts";
import { eventsOf, succeeded } from "../../model/trace.ts";
import { valueAt, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "./arrival.ts";
import type { Explorer, Tried } from "./explorer.ts";
import { reaches } from "./progress.ts";
import { guessesFor, longShots } from "./guesses.ts";

const MAX = { slots: 3, files: 60 };
/** How many values are tried in a module that runs alone, where a failure is likelier a stand-in's doing. */
const ALONE = { optional: 12, shipped: 40 };

async function firstWorking(
  actions: Action[],
  { input }: Arrival,
  target: Target,
  explorer: Explorer,
): Promise<Tried | undefined> {
  for (const action of actions) {
    if (explorer.exhausted) break;
    const tried = await explorer.try({ ...input, action, standing: "guessed" });
    if (succeeded(tried.trace) && reaches(tried.trace, target)) return tried;
  }
  return undefined;
}

/** Gives an optional field, which the input left out, a value that works. Probes build on that value. */
export async function withOrdinaryValue(arrival: Arrival, target: Target, explorer: Explorer): Promise<Arrival> {
  const {
    input: { action },
    slot,
  } = arrival;
  if (valueAt(action, slot) !== undefined) return arrival;
  const values = [
    ...guessesFor(slot.name, target, explorer.groups),
    ...(action.kind === "http" ? longShots(target, explorer.groups, []) : []),
  ];
  const actions = values.filter((value) => typeof value === "string").map((value) => withValue(action, slot, value));
  const found = await explorer.within(explorer.standsAlone ? ALONE.optional : Infinity, () =>
    firstWorking(actions, arrival, target, explorer),
  );
  return found ? { ...arrival, input: found.input, ordinary: found.trace } : arrival;
}

/** Where inputs get to the line and all fail there, tries the shipped names in their slots. Says whether one worked. */
export async function findWorkingInput(arrivals: Arrival[], target: Target, explorer: Explorer): Promise<boolean> {
  const [first] = arrivals;
  if (!first || explorer.reaching(target).some(({ trace }) => succeeded(trace))) return false;
  const { files } = explorer.plan.project;
  const position = ({ marked }: Arrival): number =>
    eventsOf(marked, "line")
      .flatMap(({ values }) => values)
      .join()
      .indexOf(target.scene.mark);
  const slots = arrivals
    .filter(({ input, slot }) => input === first.input && slot.place !== "path-tail")
    .sort((a, b) => position(a) - position(b))
    .slice(0, MAX.slots)
    .map(({ slot }) => slot);
  // Several inputs may each name one part of a file's path, in the order in which they get to the line.
  const parts =
    slots.length < 2
      ? []
      : files
          .map((file) => file.split("/"))
          .filter(({ length }) => length > slots.length)
          .slice(0, MAX.files);
  const together = parts.flatMap((segments) =>
    [segments, segments.map((segment) => segment.replace(/\.\w+$/, ""))].map((names) =>
      slots.reduce(
        (action, slot, index) => withValue(action, slot, names.at(index - slots.length) ?? ""),
        first.input.action,
      ),
    ),
  );
  const values = longShots(target, explorer.groups, files).filter((value) => typeof value === "string");
  const alone = slots.flatMap((slot) => values.map((value) => withValue(first.input.action, slot, value)));
  const found = await explorer.within(explorer.standsAlone ? ALONE.shipped : Infinity, () =>
    firstWorking([...together, ...alone], first, target, explorer),
  );
  return found !== undefined;
}
