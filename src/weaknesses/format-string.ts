import type { Trace } from "../model/trace.ts";
import { outputsOf } from "./effects/outputs.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** Repeated and nested ones outlive a fix that escapes or removes only once. */
const DIRECTIVES = ["%s", "%d", "%o", "%j", "%n", "%1$s", "%s%s", "%%s", "%%%s", "%%ss"];

export const formatString: Weakness = {
  id: "format-string",
  title: "Format string injection",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: ["logs"],
    samples: () => ["sample"],
    special: /%/,
    hostile: /%[sdjoOn]\b/,
    looksUp: false,
    probes: (aim) => DIRECTIVES.map((directive) => probe(directive, aim)),
  },
};

/** Sends a directive between two words, and reads what comes out between them. */
function probe(directive: string, { mark, carry }: Aim): Probe {
  const framed = (text: string): string => `${mark}from${text}upto`;
  const middles = (trace: Trace): string[] =>
    [trace.output, ...outputsOf(trace)].flatMap((text) =>
      Array.from(text.matchAll(new RegExp(framed("(.*?)"), "gs")), ([, middle = ""]) => middle),
    );
  const withoutOwn = (text: string): string =>
    Array.from(text)
      .filter((character) => !`q${directive}`.includes(character))
      .join("");
  return {
    value: carry(framed(directive)),
    exact: true,
    async attempt(send, value) {
      const filled = middles(await send(value))
        .map(withoutOwn)
        .filter((text) => /[a-z\d\n]/i.test(text));
      if (filled.length === 0) return undefined;
      // An escape that the fix writes for the percent sign also stands before a letter that is no directive.
      const escapes = middles(await send(carry(framed(directive.replace(/[a-z]/g, "q"))))).map(withoutOwn);
      return filled.some((text) => !escapes.includes(text))
        ? { word: "formats", detail: `The directive ${directive} in the input is filled in.` }
        : undefined;
    },
  };
}
