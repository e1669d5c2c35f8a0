import { firstOfEach, grouped } from "../../model/groups.ts";
import { eventsOf, type Trace, succeeded } from "../../model/trace.ts";
import type { Action } from "../../model/action.ts";
import { keyOf } from "../inputs/keys.ts";
import { asksOf, FAILURE, isFailure } from "./asks.ts";
import { entriesAmong } from "./entries.ts";
import { steer } from "./steer.ts";
import { givenSlot, type Slot, slotsOf, valueAt, without, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "./arrival.ts";
import type { Explorer, Tried } from "./explorer.ts";
import { trimmed } from "./trim.ts";
import { reaches } from "./progress.ts";

const MAX = { entries: 12, slots: 10, steering: 60 };

/** For a line that runs only when something fails: the slots in which a bad value leads to it. */
export async function failingArrivals(target: Target, explorer: Explorer): Promise<Arrival[]> {
  const { probing, scene } = target;
  const made = await madeToFail(target, explorer);
  const rank = ({ trace }: Tried): number => Number(succeeded(trace));
  const entries = grouped(
    explorer.tried.toSorted((a, b) => rank(b) - rank(a)),
    ({ input }) => keyOf(input.action),
  )
    .sort(
      (a, b) =>
        Number(b.some(({ trace }) => reaches(trace, target))) - Number(a.some(({ trace }) => reaches(trace, target))),
    )
    .flatMap((tries) => tries.filter(({ input }) => failuresIn(input.action).length === 0).slice(0, 1));
  const arrivals: Arrival[] = [...made];
  const smallest: Tried[] = [];
  for (const tried of entries.slice(0, MAX.entries)) smallest.push(await trimmed(tried, explorer));
  for (const { input, trace: ordinary } of firstOfEach(smallest, ({ input: { action } }) => JSON.stringify(action))) {
    for (const slot of slotsOf(input.action)
      .filter(({ place }) => place !== "path-tail" && place !== "stand-in")
      .slice(0, MAX.slots)) {
      let marked = reaches(ordinary, target) ? ordinary : undefined;
      for (const value of explorer.exhausted
        ? []
        : (probing.breakers?.(valueAt(input.action, slot) ?? null, scene) ?? [])) {
        const { trace } = await explorer.try({
          ...input,
          action: withValue(input.action, slot, value),
          standing: "guessed",
        });
        if (reaches(trace, target)) marked ??= trace;
        // The segment is a part of the route, and no parameter.
        else if (slot.place === "path" && eventsOf(trace, "block").length === 0 && trace.replies[0]?.status === 404)
          break;
      }
      if (marked) arrivals.push({ input, slot, form: scene.mark, marked, ordinary, seen: true });
    }
  }
  return arrivals;
}

function failuresIn(action: Action): Slot[] {
  return Object.entries(action.given ?? {}).flatMap(([name, value]) =>
    isFailure(value) ? givenSlot(action, name) : [],
  );
}

/** Where the line runs once a `try` or a stand-in fails: that failure, in an input that works without it. */
async function madeToFail(target: Target, explorer: Explorer): Promise<Arrival[]> {
  const progress = explorer.progressTo(target);
  const arrivals: Arrival[] = [];
  const entries = await entriesAmong(explorer.reaching(target), target, explorer);
  // A line that success runs too may have been reached first without any failure.
  const failing = explorer.reaching(target).filter(({ input }) => failuresIn(input.action).length > 0);
  const firsts = [...failing.slice(0, 1), ...entries.flatMap((tries) => tries.slice(0, 1))];
  for (const first of firstOfEach(firsts, ({ input }) => keyOf(input.action))) {
    const plain = failuresIn(first.input.action).reduce(without, first.input.action);
    const start = await explorer.settle({ ...first.input, action: plain }, target);
    const score = (action: Action, trace: Trace): number =>
      failuresIn(action).length > 0 ? -1 : progress.besideLine(action, trace);
    // An input that works may already be known, and then needs no steering.
    const working = explorer.tried
      .filter(({ input }) => keyOf(input.action) === keyOf(plain))
      .sort((a, b) => score(b.input.action, b.trace) - score(a.input.action, a.trace))
      .slice(0, 1);
    const best = await steer(explorer, target, [start, ...working], { budget: MAX.steering, score });
    // The input that works best may stay clear of a `try` that another one enters.
    const triesOf = ({ trace }: Tried): string =>
      eventsOf(trace, "ask")
        .flatMap(({ name, use }) => (use === "try" ? name : []))
        .join();
    const others = explorer.tried.filter(
      ({ input: { action } }) => keyOf(action) === keyOf(plain) && failuresIn(action).length === 0,
    );
    const tried = new Set<string>();
    for (const candidate of firstOfEach([best ?? start, start, ...others], triesOf)) {
      const { input, trace: ordinary } = await trimmed(candidate, explorer);
      const asked = asksOf(input.action, ordinary)
        .filter(({ kind }) => kind === "try")
        .map(({ slot }) => slot);
      for (const slot of [...failuresIn(first.input.action), ...asked]) {
        if (tried.size === tried.add(slot.at.join()).size) continue;
        const marked = await explorer.play(input, withValue(input.action, slot, FAILURE));
        if (reaches(marked, target)) arrivals.push({ input, slot, form: FAILURE, marked, ordinary, seen: true });
      }
    }
  }
  return arrivals;
}
