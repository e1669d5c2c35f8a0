import { isRecord, type Value } from "../model/action.ts";
import { handedToStandIns } from "./effects/faults.ts";
import { product, stringsIn, textOf } from "./grammar/text.ts";
import { probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const promptInjection: Weakness = {
  id: "prompt-injection",
  title: "Input in a model's instructions",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    needsStandIns: true,
    samples: () => ["sample"],
    looksUp: false,
    probes: ({ sample, mark }) => probesOf([mark, ...product([textOf(sample)], [" ", ". ", "\n"], [mark])]),
    effect: (trace, { mark }) =>
      handedToStandIns(trace)
        .flatMap(instructionsIn)
        .some((text) => text.includes(mark))
        ? { word: "instructs", detail: "The input becomes a part of the system prompt." }
        : undefined,
  },
};

/** The texts of a request to a model that it takes as its operator's. */
function instructionsIn(value: Value): string[] {
  if (Array.isArray(value)) return value.flatMap(instructionsIn);
  if (!isRecord(value)) return [];
  if (value.role === "system" || value.role === "developer") return stringsIn(value);
  return [
    ...stringsIn(value.system),
    ...stringsIn(value.instructions),
    ...Object.values(value).flatMap(instructionsIn),
  ];
}
