import { isOfBase } from "./effects/faults.ts";
import { answerOf } from "./effects/outputs.ts";
import { textsMatching } from "./grammar/pumps.ts";
import { distinct, textOf } from "./grammar/text.ts";
import type { Aim, Probe, Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

// In a string, `\.` is any character and `\b` a backspace. What the author meant is the text read as a pattern itself.

export const patternEscape: Weakness = {
  id: "pattern-escape",
  title: "Mistaken escape in a pattern",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: (scene) => [
      ...(readingsOf(scene) ?? []).toReversed().flatMap(({ source }) => textsMatching(`/${source}/`).slice(0, 1)),
      "sample",
    ],
    looksUp: false,
    isAboutFunction: true,
    concerns: ({ sample, place }) => typeof sample === "string" && place !== "env",
    probes,
  },
};

function readingsOf({ line }: Scene): [actual: RegExp, meant: RegExp] | undefined {
  const written = line
    .match(/(?<=(["']))(?:(?!\1)[^\\]|\\.)+(?=\1)/g)
    ?.find((text) => /\\[^\\nrt"'/ux]/.test(text.replaceAll("\\\\", "")));
  const actual = written?.replace(/\\(.)/g, (escape, character: string) =>
    character === "b" ? "\b" : /[nrtux]/.test(character) ? escape : character,
  );
  try {
    return written && actual ? [new RegExp(actual), new RegExp(written.replaceAll("\\\\", "\\"))] : undefined;
  } catch {
    // Another language's syntax, which gives no probes.
    return undefined;
  }
}

/** Each text with one of its characters changed. */
function neighboursOf(text: string): string[] {
  return Array.from(text).map(
    (character, at) => text.slice(0, at) + (character === "q" ? "z" : "q") + text.slice(at + 1),
  );
}

/** For each text on which the two readings disagree: whether the program still treats it by the actual one. */
function probes(aim: Aim): Probe[] {
  const [actual, meant] = readingsOf(aim) ?? [];
  if (!actual || !meant) return [];
  const matching = [meant, actual].flatMap(({ source }) => textsMatching(`/${source}/`));
  const texts = distinct([textOf(aim.sample), ...matching].flatMap((text) => [text, ...neighboursOf(text)]));
  const matched = texts.find((text) => actual.test(text));
  /** What base answers to no match, where it answers a match otherwise. */
  let noMatch: string | undefined;
  return texts
    .filter((text) => actual.test(text) !== meant.test(text))
    .flatMap((value): Probe[] => {
      const unmatched = neighboursOf(value).find((text) => !actual.test(text) && !meant.test(text));

      if (unmatched === undefined || matched === undefined) return [];
      const attempt: Probe["attempt"] = async (send) => {
        const answerTo = async (text: string): Promise<string> => answerOf(await send(text), text);
        const other = await answerTo(unmatched);
        // Only base still matches what the mistaken pattern does, and a text that cannot be sent shows nothing.
        const match = await send(matched);
        if (isOfBase(match) && other !== answerOf(match, matched)) noMatch = other;
        const isMatch = other !== (await answerTo(value));
        return other === noMatch && isMatch === actual.test(value)
          ? {
              word: isMatch ? "matches" : "missed",
              detail: `It is treated as ${isMatch ? "a" : "no"} match, unlike what ${String(meant)} says.`,
            }
          : undefined;
      };
      return [{ value, exact: true, attempt }];
    });
}
