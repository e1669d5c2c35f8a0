import { classify } from "./classify.ts";
import { callsOf } from "./grammar/ordinary.ts";
import { distinct, textOf } from "./grammar/text.ts";
import { type Aim, probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const MAX_NAMES = 30;
const STYLE_SHEET = `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:template match="/">sample</xsl:template></xsl:stylesheet>`;

export const codeInjection: Weakness = {
  id: "code-injection",
  title: "Code injection",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: ({ alert }) => (classify(alert) === "code-injection:style-sheet" ? [STYLE_SHEET] : ["sample", "1 + 2"]),
    special: /['"`\\]/,
    hostile: /\b(process|require|constructor|globalThis|import|eval|__\w+__)\b|while\s*\(/,
    looksUp: false,
    ordinary: (_, seen) => callsOf(seen),
    probes: (aim) => probesOf(aim.own.code?.(aim, namesAtHand(aim)) ?? []),
    effect: ({ markerRan }) =>
      markerRan ? { word: "ran", detail: "The input ran as code and called the marker function." } : undefined,
  },
};

/** The names that an evaluator may hand to the code that it runs. */
function namesAtHand({ sample, words, constants, code }: Aim): string[] {
  return distinct([
    ...(textOf(sample).match(/[a-z_]\w*/gi) ?? []),
    // The keys of an object are how a scope is usually written.
    ...(code.match(/(?<=[{,]\s*['"]?)[a-z_]\w*(?=['"]?: )/gi) ?? []),
    ...constants.filter((text) => /^[a-z_]\w*$/i.test(text)),
    ...words,
  ]).slice(0, MAX_NAMES);
}
