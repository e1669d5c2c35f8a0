import { classify } from "../classify.ts";
import { outputsOf } from "../effects/outputs.ts";
import type { Aim, Effect, Probe, Send } from "../probing.ts";
import { distinct, product } from "./text.ts";

const NAMED_ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** How many backslashes go before a character: an escape may treat only the last of them, or only pairs. */
const RUNS = [1, 2, 3];

/** Entities without their ampersand, and what they stand for. */
const ENTITIES: Record<string, string> = { "lt;": "<", "quot;": '"', "#39;": "'", "amp;": "&" };

/** The characters that some code replaces, and so means to deal with. */
function handledCharacters(line: string): string[] {
  const searched = [
    ...line.matchAll(
      /\.(?:replace\w*|sub|split)\(\s*r?(?:\/((?:\\.|\[[^\]]*\]|[^/])+)\/|(['"`])((?:\\.|(?!\2).)+)\2)/g,
    ),
  ];
  const characters = searched.flatMap(({ 1: pattern, 3: text = "" }) => {
    const written = pattern?.replace(/\\[^\Wnrt]|(?<!\\)[[\]()|^+*?]/g, "") ?? text;
    return [...written.matchAll(/\\(.)|\W/g)].map(([plain, escaped]) =>
      escaped ? (NAMED_ESCAPES[escaped] ?? escaped) : plain,
    );
  });
  return distinct(characters).slice(0, 8);
}

/** An escape has to treat every occurrence alike, must not be undone by a backslash, and must not decode twice. */
export function escapingProbes(aim: Aim): Probe[] {
  const { mark } = aim;
  /** What became of the texts between the marks. */
  const between = async (send: Send, ...texts: string[]): Promise<string[]> => {
    const outputs = outputsOf(await send(mark + texts.join(mark) + mark)).map((text) =>
      text.split(mark).slice(1, texts.length + 1),
    );
    const whole = outputs.filter((parts) => parts.length === texts.length);
    // A reply may repeat the input beside its escaped form.
    return whole.find((parts) => parts.join() !== texts.join()) ?? whole[0] ?? [];
  };
  const probe = (
    texts: string[],
    judge: (parts: string[], send: Send) => Effect | undefined | Promise<Effect | undefined>,
  ): Probe => ({
    value: mark + texts.join(mark) + mark,
    exact: true,
    attempt: async (send) => judge(await between(send, ...texts), send),
  });

  if (classify(aim.alert) === "incomplete-sanitization:double-escaping") {
    const twice = (detail: string): Effect => ({ word: "twice", detail });
    return [
      ...product(["&amp;", "&#38;", "&#x26;"], Object.keys(ENTITIES)).map((text) =>
        probe([text], ([part]) =>
          part === ENTITIES[text.replace(/^.*?;/, "")] ? twice("An escaped entity is decoded twice.") : undefined,
        ),
      ),
      probe(["<"], ([part]) => (part === "&amp;lt;" ? twice("A character is escaped twice.") : undefined)),
    ];
  }
  const own = handledCharacters(aim.line);
  return distinct([...own, ...handledCharacters(aim.added)]).flatMap((character) => {
    const shown = JSON.stringify(character);
    const repeated = probe([character, character, character], ([first, ...later]) => {
      if (/["'`]/.test(character) && first === `\\\\${character}`)
        return { word: "survives", detail: `The backslash that escapes ${shown} is itself escaped.` };
      if (first === undefined || !later.includes(character)) return undefined;
      if (first !== character) return { word: "survives", detail: `Only the first ${shown} is escaped.` };
      const detail = `${shown} is no longer escaped at all.`;
      return own.includes(character) ? { word: "survives", detail, doubtful: true } : undefined;
    });
    // An even run of backslashes escapes only itself.
    const cancelled = RUNS.map((length) =>
      probe(["\\".repeat(length) + character], async ([part = ""], send) => {
        const run = part.endsWith(character) ? part.slice(0, -1) : "";
        if (character === "\\" || !/^(\\\\)+$/.test(run) || (await between(send, character))[0] !== `\\${character}`)
          return undefined;
        return { word: "survives", detail: `A backslash in the input cancels the one that escapes ${shown}.` };
      }),
    );
    return [repeated, ...cancelled];
  });
}
