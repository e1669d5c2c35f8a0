import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import { answerOf } from "./effects/outputs.ts";
import { textOf } from "./grammar/text.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** The hyphen was often meant as itself, and the underscore is a word's character to most readers. */
const PUNCTUATION = Array.from("!\"#$%&'()*+,./:;<=>?@[\\]^`{|}~");

export const wideRange: Weakness = {
  id: "wide-range",
  title: "Over-wide range in a pattern",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: () => ["sample"],
    looksUp: false,
    isAboutFunction: true,
    probes,
  },
};

function classesIn({ source, flags }: Aim["patterns"][number]): AST.CharacterClass[] {
  const classes: AST.CharacterClass[] = [];
  try {
    const pattern = new RegExpParser().parsePattern(source, 0, source.length, { unicode: flags.includes("u") });
    visitRegExpAST(pattern, { onCharacterClassEnter: (node) => classes.push(node) });
  } catch {
    // Another language's syntax, which gives no probes.
  }
  return classes;
}

function holds(element: AST.CharacterClassElement, character: string): boolean {
  const code = character.charCodeAt(0);
  return element.type === "CharacterClassRange"
    ? element.min.value <= code && code <= element.max.value
    : element.type === "Character" && element.value === code;
}

/** Each mark of punctuation that only lies between a range's ends, and that neither revision lists by itself. */
function probes(aim: Aim): Probe[] {
  // The first pattern is that of the alert's line.
  const own = aim.patterns.slice(0, 1).flatMap(classesIn);
  const bare = (text: string): string => text.replaceAll("\\", "");
  const added = aim.patterns.filter(({ source }) => bare(aim.added).includes(bare(source))).flatMap(classesIn);
  const listed = [...own, ...added].flatMap(({ elements }) => elements.filter(({ type }) => type === "Character"));
  return own.flatMap(({ elements }) => {
    const outside = PUNCTUATION.findLast((mark) => !elements.some((element) => holds(element, mark))) ?? "§";
    return elements.flatMap((range) => {
      if (range.type !== "CharacterClassRange") return [];
      const strays = PUNCTUATION.filter(
        (mark) => holds(range, mark) && ![range.min, range.max, ...listed].some((element) => holds(element, mark)),
      );
      const meant = String.fromCharCode(range.min.value);
      return strays.map((stray) => probe(textOf(aim.sample) || "sample", { stray, meant, outside }, range.raw));
    });
  });
}

/** Whether the program treats the stray character like one that was meant, and unlike one outside the class. */
function probe(sample: string, characters: Record<"stray" | "meant" | "outside", string>, range: string): Probe {
  const textWith = (character: string): string => sample.slice(0, 1) + character + sample.slice(2);
  return {
    value: textWith(characters.stray),
    exact: true,
    async attempt(send) {
      const answerTo = async (character: string): Promise<string> => {
        const text = textWith(character);
        return answerOf(await send(text), text);
      };
      const meant = await answerTo(characters.meant);
      return meant === (await answerTo(characters.stray)) && meant !== (await answerTo(characters.outside))
        ? { word: "matches", detail: `${characters.stray} is treated like the ends of the range ${range}.` }
        : undefined;
    },
  };
}
