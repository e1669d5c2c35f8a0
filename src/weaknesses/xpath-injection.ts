import type { Value } from "../model/action.ts";
import { followsTruth } from "./effects/differential.ts";
import { product, textOf } from "./grammar/text.ts";
import type { Aim, Effect, Send } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const [NUMBER, OTHER_NUMBER] = ["7301", "7302"];

export const xpathInjection: Weakness = {
  id: "xpath-injection",
  title: "XPath injection",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: () => ["sample"],
    special: /['"]/,
    hostile: /['"]\s*(or|and)\b|\]\s*\|/,
    looksUp: true,
    probes: (aim) => values(aim).map((value) => ({ value, attempt })),
  },
};

/** XPath has no comments, so each probe opens again what it closed. */
function values({ sample }: Aim): string[] {
  const test = `${NUMBER}=${NUMBER}`;
  const quoted = ["'", '"'].flatMap((q) => [
    `${q} or ${test} or ${q}a${q}=${q}b`,
    `${q} and ${test} and ${q}a${q}=${q}a`,
    `${q}or(${test})or${q}`,
    `${q}) or ${test} or (${q}a${q}=${q}b`,
    `${q}][${test}][${q}a`,
    `${q}${q}or${q}${q} or ${test} or ${q}a${q}=${q}b`,
  ]);
  return product([textOf(sample) || "1"], [...quoted, ` or ${test}`, ` and ${test}`, `[${test}]`, `][${test}`]);
}

async function attempt(send: Send, value: Value): Promise<Effect | undefined> {
  const untrue = JSON.parse(JSON.stringify(value).replace(NUMBER, OTHER_NUMBER)) as Value;
  return (await followsTruth(send, value, untrue, (text) => text.replaceAll(OTHER_NUMBER, NUMBER)))
    ? { word: "injected", detail: "The reply follows the truth of a comparison in the input." }
    : undefined;
}
