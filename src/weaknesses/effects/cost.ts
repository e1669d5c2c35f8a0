import type { Value } from "../../model/action.ts";
import type { Effect, Send } from "../probing.ts";

/** One input that holds a processor this long lets a single client keep it busy. */
const HARMFUL_MS = 40;
const SAMPLES = 3;
const NOTICEABLE_MS = 4;
/** Twice the input costs twice as much when the work is linear, and four times when it is quadratic. */
const SUPERLINEAR = 3;

/**
 * Grows an input until its cost is harmful and grows faster than it does. It creeps through small sizes, so that it
 * finds exponential growth below a length limit, and mostly before the program stalls.
 */
export async function costGrows(
  send: Send,
  sized: (size: number) => Value,
  largest: number,
): Promise<Effect | undefined> {
  for (let size = Math.min(14, largest); ; ) {
    const first = await send(sized(size));
    if (first.ending === "stalled") {
      return first.cpuMs < HARMFUL_MS
        ? undefined
        : { word: "stalls", detail: "The input kept the processor busy until the deadline.", value: sized(size) };
    }
    if (first.ending !== "answered") return undefined;
    const cost = first.cpuMs < HARMFUL_MS ? first.cpuMs : await leastCost(send, sized(size));
    if (cost >= HARMFUL_MS && (await isSuperlinear(send, sized, size, cost))) {
      return {
        word: "stalls",
        detail: "Processor time grows faster than the input, to a harmful level.",
        value: sized(size),
      };
    }
    if (size >= largest) return undefined;
    const factor = size < 56 ? (cost > NOTICEABLE_MS ? 1.1 : 1.28) : cost > NOTICEABLE_MS ? 2 : 4;
    size = Math.min(largest, Math.ceil(size * factor));
  }
}

/** A first run is interpreted, and a busy machine only ever adds to a cost, so the least of several is what repeats. */
async function leastCost(send: Send, value: Value): Promise<number> {
  const costs: number[] = [];
  while (costs.length < SAMPLES) costs.push((await send(value)).cpuMs);
  return Math.min(...costs);
}

/** What any input costs is left out, since it hides the growth. */
async function isSuperlinear(send: Send, sized: (size: number) => Value, size: number, cost: number): Promise<boolean> {
  const floor = await leastCost(send, sized(1));
  return cost - floor >= Math.max(HARMFUL_MS / 2, SUPERLINEAR * ((await leastCost(send, sized(size >> 1))) - floor));
}
