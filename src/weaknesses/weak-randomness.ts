import type { Value } from "../model/action.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { rewritten } from "./effects/outputs.ts";
import type { Effect, Send } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const weakRandomness: Weakness = {
  id: "weak-randomness",
  title: "Weak randomness",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: ["randomness"],
    samples: () => ["sample", 8],
    looksUp: false,
    slotless: true,
    comparable: (trace) => rewritten(trace, () => "value"),
    probes: () => [{ value: "127.0.0.1", exact: true, attempt: repeats }],
  },
};

function wordsOf({ replies }: Trace): string[] {
  const said = replies.map(({ headers, text, value }) => [
    headers["set-cookie"],
    headers.location,
    text,
    JSON.stringify(value),
  ]);
  return said.join().match(/[\w.+/=-]{4,}/g) ?? [];
}

/** The sensor makes the weak generator repeat on every second request. What repeats with it, it alone decided. */
async function repeats(send: Send, value: Value): Promise<Effect | undefined> {
  const traces = [await send(value), await send(value), await send(value)];
  const [first = [], second = [], third = []] = traces.map(wordsOf);
  if (first.some((word) => third.includes(word) && !second.includes(word))) {
    return { word: "repeats", detail: "The value repeats whenever the state of the ordinary random generator does." };
  }
  const isSecure = traces.every((trace) =>
    eventsOf(trace, "crypto").some(({ primitive }) => primitive === "secure-random"),
  );
  return isSecure ? undefined : { word: "unknown", detail: "No secure generator was called.", doubtful: true };
}
