import type { Value } from "../model/action.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { outputsOf } from "./effects/outputs.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const MAX_WORDS = 12;
const LONG_TEXTS = [40, 200, 2000];

export const typeConfusion: Weakness = {
  id: "type-confusion",
  title: "Type confusion",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: ["files", "sql", "processes"],
    samples: () => ["sample"],
    looksUp: false,
    // A line that only reads a length shows no value.
    decoded: true,
    concerns: ({ place, sample }) => /query|body|argument/.test(place) && typeof sample === "string",
    probes,
  },
};

/** Texts that the code may refuse or clean: for a word that it looks for, or for their length. */
function probes({ constants, mark }: Aim): Probe[] {
  const parts = [...constants.slice(0, MAX_WORDS), ...LONG_TEXTS.map((length) => "x".repeat(length))];
  return parts
    .map((part) => `${mark}${part}x`)
    .flatMap((text) => [[text], [text, "x"], [[text], "x"]].map((list) => inList(text, list)));
}

function inList(text: string, list: Value): Probe {
  const passes = (trace: Trace): boolean =>
    [...outputsOf(trace), ...eventsOf(trace, "file").map(({ path }) => path)].some((each) => each.includes(text));
  return {
    value: list,
    exact: true,
    attempt: async (send) =>
      passes(await send(list)) && !passes(await send(text))
        ? { word: "passes", detail: "A text that is refused or cleaned by itself gets through inside a list." }
        : undefined,
  };
}
