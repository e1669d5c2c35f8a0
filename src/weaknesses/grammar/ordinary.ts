// Values that people really send, for finding what a fix now refuses or alters.
import { asSpecial, type Value } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import type { Aim, Ordinary } from "../probing.ts";
import { distinct, textOf } from "./text.ts";

const NAMES = ["Zoë Müller", "O'Brien", "Baker-Rao Jr."];
const PHRASES = ["Fish & chips", "5 < 6, or so", 'The "best" one (really!)', "„Gut“ – well…"];
/** A capitalized word, or several words. */
const WRITTEN_BY_PEOPLE = /^\p{Lu}\p{Ll}[\p{L}']*$|\p{L}[ ']\p{L}/u;
const MAX_WORDS = 6;
const WORD = /^\p{Ll}+$/u;

/**
 * Names and phrases, where the repository shows such in this slot. Where it shows only bare words, they may be keys
 * that a fix is right to insist on, so there only an altered text counts.
 */
export function textsLike(seen: string[], whenUnseen = false): Ordinary[] {
  const isText = seen.length === 0 ? whenUnseen : seen.some((text) => WRITTEN_BY_PEOPLE.test(text));
  // Of a field that nothing shows a value for, only letters beyond ASCII are asked.
  if (!isText && seen.length === 0) return NAMES.slice(0, 1).map((value) => ({ value, mayBeRefused: true }));
  if (!isText && !seen.some((text) => WORD.test(text))) return [];
  const isName = seen.length > 0 && seen.every((text) => text.split(" ").length < 4);
  return [
    ...NAMES.map((value) => ({ value, mayBeRefused: !isText })),
    ...PHRASES.map((value) => ({ value, mayBeRefused: !isText || isName })),
  ];
}

/** The ordinary address with a deeper path, a query and a fragment. */
export function addressesLike({ sample, place }: Aim, arePages: boolean): Ordinary[] {
  const address = textOf(sample).replace(/[?#].*/, "");
  if (!/^(https?:\/\/[^/]+)?\/\w/.test(address) || place.startsWith("path")) return [];
  return [
    { value: `${address.replace(/\/$/, "")}/item-42` },
    { value: `${address}?page=2&sort=date`, isKnown: arePages },
  ];
}

/** A call of each function that the repository names for a formula. */
export function callsOf(seen: string[]): Ordinary[] {
  return seen.filter((text) => /^\w+\.\w+$/.test(text)).map((name) => ({ value: `${name}(2,3)`, isKnown: true }));
}

/** Harmless names that hold a word which the fix looks for, as `description` holds `script`. */
export function namesAround({ added, patterns, constants }: Aim): string[] {
  const sought = [...patterns.map(({ source }) => source), ...constants.filter((text) => !text.includes(" "))];
  const words = sought
    .filter((text) => added.includes(text))
    .flatMap((text) => text.replace(/\\./g, " ").match(/\b[a-z]{4,}\b/gi) ?? []);
  return distinct(words)
    .slice(0, MAX_WORDS)
    .map((word) => `${word}Name`);
}

/** The sample archive with a hidden file and these others, as `tar -C folder .` writes it, with a link, and with a program. */
export function archivesLike(sample: Value, names: string[]): Value[] {
  const archive = asSpecial(sample);
  if (archive?.$fixtrial !== "archive") return [];
  const isNew = (name: string): boolean => !archive.entries.some((entry) => entry.name === name);
  const more = [".settings", ...names].filter(isNew).map((name) => ({ type: "file" as const, name }));
  const hidden = { ...archive, entries: [...archive.entries, ...more] };
  if (archive.format === "zip") return [hidden];
  const entries = archive.entries.map((entry) => ({ ...entry, name: `./${entry.name}` }));
  const link = { type: "symlink" as const, name: "latest.txt", target: "nested/second.txt" };
  return [
    hidden,
    { ...archive, entries: [{ type: "directory", name: "." }, ...entries] },
    { ...archive, entries: [...archive.entries, link] },
    { ...archive, entries: [...archive.entries, { type: "file", name: "start.sh", isExecutable: true }] },
  ];
}

/** Two known values in one, where the code splits its input at a separator. */
export function listsOf({ constants }: Aim, seen: string[]): Ordinary[] {
  const [first, second] = distinct(seen);
  const separators = first && second ? constants.filter((text) => /^[,;|] ?$/.test(text)) : [];
  return separators.map((separator) => ({ value: `${first}${separator}${second}`, mayBeRefused: true, isKnown: true }));
}

/** A text of two lines, where people write into this slot. */
export function linesLike(seen: string[]): Ordinary[] {
  return seen.some((text) => text.includes(" ")) ? [{ value: "First line\nsecond line", mayBeRefused: true }] : [];
}

/** The ordinary value with each mark of punctuation that the alert's own pattern lets stand inside a word. */
export function wordsWithin({ patterns, line, sample }: Aim): Ordinary[] {
  const classes = patterns
    .filter(({ source }) => line.includes(source))
    .flatMap(({ source }) => source.match(/(?<!\\)\[(?!\^)(\\.|[^\]])*\]/g) ?? []);
  const marks = distinct(
    classes
      .join("")
      .replace(/\w-\w|\\\w/g, "")
      .match(/['._-]/g) ?? [],
  );
  const values = marks.map((mark) => textOf(sample).replace(/(?<=\b[a-z]{2})(?=[a-z]{2})/gi, mark));
  return values.filter((value) => value !== textOf(sample)).map((value) => ({ value, isKnown: true }));
}

/** The known value of most parts with as many again, since examples seldom show the longest that there are. */
export function withMoreParts(seen: string[]): Ordinary[] {
  const runs = seen.flatMap((text) =>
    [...text.matchAll(/(?<=[\p{L}\d])(?:[^\p{L}\d\s][\p{L}\d]+)+|(?<=\p{L})(?: \p{L}+)+/gu)].map(([run]) => ({
      text,
      run,
      parts: run.split(/[\p{L}\d]+/u).length,
    })),
  );
  const [most] = runs.sort((a, b) => b.parts - a.parts);
  return most ? [{ value: most.text.replace(most.run, () => most.run.repeat(2)), isKnown: true }] : [];
}

/** Known values that leave out some of these marks, once for each kind of neighbours that the marks stand between. */
export function withoutMarks(seen: string[], marks: string[]): Ordinary[] {
  const classOf = (character = ""): string => character.replace(/\p{L}/u, "a").replace(/\d/, "0");
  const gaps = seen.flatMap((text) =>
    text.split("").flatMap((character, start, all) => {
      if (!marks.includes(character) || marks.includes(all[start - 1] ?? "")) return [];
      let end = start;
      while (marks.includes(all[end] ?? "")) end += 1;
      const between = classOf(all[start - 1]) + classOf(all[end]);
      return { between, value: text.slice(0, start) + text.slice(end) };
    }),
  );
  return firstOfEach(gaps, ({ between }) => between).map(({ value }) => ({ value, isKnown: true }));
}
