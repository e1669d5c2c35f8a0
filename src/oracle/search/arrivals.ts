import { distinct } from "../../weaknesses/grammar/text.ts";
import { fits, routesOf } from "../discover/routes.ts";
import { displayAction, displaySlot } from "../inputs/display.ts";
import type { Arrival } from "./arrival.ts";
import { type Action, changesState } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import { type Input, isShown } from "../inputs/input.ts";
import { settingsBeside, type Slot, slotsOf, valueAt } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { entriesAmong, INPUTS_PER_ENTRY } from "./entries.ts";
import type { Explorer, Tried } from "./explorer.ts";
import { openSlots } from "./asks.ts";
import { withLookup } from "./file-names.ts";
import { follow, repeatable, withInfluence, withoutLookalikes } from "./follow.ts";
import { storedArrivals } from "./stored.ts";
import { findWorkingInput, withOrdinaryValue } from "./working.ts";

const MAX = { unseen: 12, slotless: 3, setUp: 12, slots: 90 };
/** The one input that matters even to a line that reads none. */
const CLIENT_ADDRESS: Slot = { at: ["headers", "x-forwarded-for"], place: "headers", name: "" };
const LOGIN: Slot = { at: ["headers", "authorization"], place: "headers", name: "authorization" };
const NO_SLOT: Slot = { at: [], place: "none", name: "" };

/** Puts the mark in each slot of the inputs that reach the line, and sees where it turns up. */
export async function arrivalsAt(
  target: Target,
  explorer: Explorer,
  moreSlots: (action: Action) => Slot[],
): Promise<Arrival[]> {
  const reaching = explorer.reaching(target);
  const entries = await entriesAmong(reaching, target, explorer);
  const unseen = (slots: (input: Input) => Slot[]): Arrival[] =>
    entries.flatMap((tries) => {
      // Each slot once, in the best input that has it.
      const all = tries.slice(0, INPUTS_PER_ENTRY).flatMap(({ input, trace }) => {
        const seen = Boolean(target.probing.slotless);
        return slots(input).map((slot) => ({
          input,
          slot,
          form: target.scene.mark,
          marked: trace,
          ordinary: trace,
          seen,
        }));
      });
      return firstOfEach(all, ({ slot }) => `${slot.place} ${slot.at.join()}`);
    });
  if (target.probing.slotless) {
    const all = unseen(({ action }) => [action.kind === "http" ? CLIENT_ADDRESS : NO_SLOT]);
    for (const route of target.probing.guardsEveryWrite ? untriedWrites(explorer, all.slice(0, MAX.setUp)) : [])
      explorer.coverageOf(target).cut("entry", route);
    // What is set up once may hold for some routes and not for others.
    const most = target.probing.showsSetUp ? MAX.setUp : MAX.slotless;
    return explorer.coverageOf(target).atMost(all, most, "search", ({ input }) => displayAction(input.action));
  }

  // What a service gives is tried only where nothing that the caller chooses gets to the line.
  const arrivals = await arrivalsThrough(entries, isCallers, target, explorer, moreSlots);
  if (arrivals.length === 0)
    arrivals.push(
      ...(await arrivalsThrough(
        entries,
        ({ place }) => place === "stand-in",
        target,
        explorer,
        () => [],
      )),
    );
  if (await findWorkingInput(arrivals, target, explorer)) return arrivalsAt(target, explorer, moreSlots);
  arrivals.push(
    ...(await storedArrivals(explorer.standsAlone ? entries.flat() : reaching, target, explorer, moreSlots)),
  );
  if (arrivals.length > 0 && !target.probing.decoded) return arrivals;
  const others = unseen(({ action }) =>
    explorer
      .coverageOf(target)
      .atMost(
        [
          ...(target.probing.probesLogin && action.kind === "http" ? [LOGIN] : []),
          ...slotsOf(action),
          ...moreSlots(action),
        ].filter(isCallers),
        MAX.unseen,
        "search",
        (slot) => displaySlot(action, slot),
      ),
  );
  return [
    ...arrivals,
    ...others.filter(({ slot }) => !arrivals.some((seen) => seen.slot.at.join() === slot.at.join())),
  ];
}

/** The routes that the framework takes writes on, and that none of these arrivals goes to. */
function untriedWrites({ routes: told, plan }: Explorer, arrivals: Arrival[]): string[] {
  const { routes } = routesOf(told.length > 0 ? new Map() : plan.project.sources, told);
  const requests = arrivals.flatMap(({ input: { action } }) => (action.kind === "http" ? action : []));
  return routes.flatMap((route) =>
    route.methods
      .filter(
        (method) =>
          changesState({ method }) && !requests.some((request) => request.method === method && fits(route, request)),
      )
      .map((method) => `${method} ${route.path}`),
  );
}

/** The slots that get to the line in an input which takes another branch. */
export function arrivalsAlong(branch: Tried, target: Target, explorer: Explorer): Promise<Arrival[]> {
  return arrivalsThrough([[branch]], isCallers, target, explorer, () => []);
}

function isCallers({ place }: Slot): boolean {
  return place !== "stand-in";
}

async function arrivalsThrough(
  entries: Tried[][],
  isWanted: (slot: Slot) => boolean,
  target: Target,
  explorer: Explorer,
  moreSlots: (action: Action) => Slot[],
): Promise<Arrival[]> {
  const arrivals: Arrival[] = [];
  const coverage = explorer.coverageOf(target);
  for (const tries of entries) {
    if (tries.some(({ input }) => isCovered(input.action, arrivals))) continue;
    const arrived = new Set<string>();
    for (const [index, tried] of tries.slice(0, INPUTS_PER_ENTRY).entries()) {
      const input = asDocument(await repeatable(tried, explorer), tried.trace, target);
      const start = { ...tried, input };
      const absent = index === 0 ? await absentSlots(start, moreSlots(input.action), target, explorer) : [];
      const telling = await withInfluence(absent.filter(isWanted), start, target, explorer);
      const slots = [...slotsOf(input.action).filter(isWanted), ...telling];
      for (const slot of coverage.atMost(slots, MAX.slots, "slot", (cut) => displaySlot(input.action, cut))) {
        // A function may treat a list otherwise than a text in the same place.
        const sample = valueAt(input.action, slot);
        const key = `${slot.place} ${slot.at.join()} ${Array.isArray(sample)} ${typeof sample === "object"} ${isShown(input) ? settingsBeside(input.action, slot) : ""}`;
        const found = arrived.has(key) ? [] : await follow(input, slot, tried.trace, target, explorer);
        if (found.length > 0) arrived.add(key);
        for (const arrival of found)
          arrivals.push(await withLookup(await withOrdinaryValue(arrival, target, explorer), target, explorer));
      }
    }
  }
  return arrivals;
}

/** What the running code asked for and did not get, then what its source suggests. */
async function absentSlots(tried: Tried, suggested: Slot[], target: Target, explorer: Explorer): Promise<Slot[]> {
  const sought = openSlots(tried.input.action, tried.trace);
  return distinct([...sought, ...(await withoutLookalikes(suggested, tried, target, explorer))]);
}

/** Where the line gets a request's body as one text, that text is the slot, whatever form it happened to have. */
function asDocument(input: Input, trace: Trace, { id }: Target): Input {
  const { action } = input;
  if (action.kind !== "http" || action.encoding !== "json") return input;
  const body = JSON.stringify(action.body);
  const isWhole = eventsOf(trace, "line").some((event) => event.id === id && event.values.includes(body));
  const headers = { "content-type": "application/json", ...action.headers };
  return isWhole && body.length > 2 ? { ...input, action: { ...action, encoding: "text", headers, body } } : input;
}

/** A path that differs from an earlier one only in a segment which gets to the line is the same route again. */
function isCovered(action: Action, arrivals: Arrival[]): boolean {
  if (action.kind !== "http") return false;
  return arrivals.some(({ input: { action: earlier }, input }) => {
    if (earlier.kind !== "http" || earlier.method !== action.method || earlier.path.length !== action.path.length)
      return false;
    if (JSON.stringify(earlier.mount) !== JSON.stringify(action.mount)) return false;
    const parameters = arrivals
      .filter((other) => other.input === input && other.slot.place === "path")
      .map(({ slot }) => slot.at[1]);
    return action.path.every((segment, index) => parameters.includes(index) || segment === earlier.path[index]);
  });
}
