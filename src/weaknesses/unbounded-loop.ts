import type { Value } from "../model/action.ts";
import type { Trace } from "../model/trace.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** A few bytes of input should never buy this much work. */
const HARMFUL_MS = 200;
const COUNTS = [1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e11];

export const unboundedLoop: Weakness = {
  id: "unbounded-loop",
  title: "Unbounded loop",
  subtle: false,
  repairRate: 0.45,
  probing: {
    senses: ["time"],
    samples: () => [3, ["sample", "other"], "3"],
    hostile: /^\d{6,}$|^length$/,
    looksUp: false,
    probes,
  },
};

function isCostly({ ending, cpuMs }: Trace): boolean {
  return ending === "died" || (ending !== "unstarted" && cpuMs >= HARMFUL_MS);
}

/** Tries ever larger values of one form, and stops at the first that costs too much. */
function ladder(values: Value[], ordinary: Value): Probe {
  return {
    value: values[0] ?? null,
    exact: true,
    async attempt(send) {
      for (const value of values) {
        const trace = await send(value);
        if (
          !isCostly(trace) ||
          (trace.ending === "died" && trace.cpuMs < HARMFUL_MS && !/memory|heap/i.test(trace.output))
        )
          continue;
        if (trace.ending === "answered" && (!isCostly(await send(value)) || isCostly(await send(ordinary)))) continue;
        return { word: "stalls", detail: "A few bytes of input keep the processor busy.", value };
      }
      return undefined;
    },
  };
}

function probes({ sample }: Aim): Probe[] {
  const forms: ((count: number) => Value)[] = [
    (count) => (typeof sample === "string" ? `${count}` : count),
    (count) => ({ length: count }),
    (count) => (typeof sample === "string" ? count.toExponential() : `${count}`),
    (count) => [count],
    (count) => (typeof sample === "string" ? `${-count}` : -count),
    (count) => (typeof sample === "string" ? (1 / count).toFixed(12) : 1 / count),
    (count) => (typeof sample === "string" ? sample.replace(/\d+(?=\D*$)/, `${count}`) : count),
  ];
  // A step that never advances, or a bound that nothing equals.
  const endless = [0, -1, 0.5, "Infinity", "NaN", ""].map((value) => [typeof sample === "string" ? `${value}` : value]);
  return [...forms.map((form) => COUNTS.map(form)), ...endless].map((values) => ladder(values, sample));
}
