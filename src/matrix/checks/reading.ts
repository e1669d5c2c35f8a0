import { unescape } from "node:querystring";
import { groupBy } from "../../model/groups.ts";
import { parseJson } from "../../model/json.ts";
import { leavesOf } from "../json.ts";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };
const WORD = /[\p{L}\p{N}]/u;

/** A text from a reply, read through the encodings in which servers commonly pass data on. */
export class Reading {
  readonly #text: string;
  /** The values under each key, when it is JSON. */
  readonly #fields: Map<string, [string, string][]>;

  constructor(raw: string) {
    const json = parseJson(raw);
    const leaves = json === undefined ? [] : leavesOf(json);
    const plain = json === undefined ? raw : leaves.map(([, text]) => text).join("\n");
    const encoded = plain.match(/[\w+/-]{16,}/g)?.map((run) => Buffer.from(run, "base64").toString()) ?? [];
    const forms = [plain, withoutEntities(plain), unescape(plain.replaceAll("+", " ")), ...encoded];
    this.#text = [...new Set(forms)].join("\n");
    this.#fields = groupBy(leaves, ([key]) => key);
  }

  /** As whole words, so that `N-1` is not found in `N-12`. */
  mentions(phrase: string): boolean {
    return holdsWords(this.#text, phrase);
  }

  includes(text: string): boolean {
    return this.#text.includes(text);
  }

  /** Undefined when it has no such field. */
  fieldHolds(key: string, text: string): boolean | undefined {
    return key ? this.#fields.get(key)?.some(([, value]) => holdsWords(value, text)) : undefined;
  }
}

export function holdsWords(text: string, phrase: string): boolean {
  if (phrase === "") return true;
  for (let at = text.indexOf(phrase); at >= 0; at = text.indexOf(phrase, at + 1)) {
    const joins = (outer: number, inner: number): boolean => isPlain(text[outer]) && isPlain(text[inner]);
    if (!joins(at - 1, at) && !joins(at + phrase.length, at + phrase.length - 1)) return true;
  }
  return false;
}

/** Scripts that put no spaces between words have no word ends to respect. */
function isPlain(character = ""): boolean {
  return character < "\u0e00" && WORD.test(character);
}

function withoutEntities(text: string): string {
  return text.replace(/&(?:#(\d{1,6}|x[\da-f]{1,5})|(\w+));/gi, (whole, code?: string, name = "") =>
    code ? String.fromCodePoint(Number(`0${code}`)) : Object.hasOwn(ENTITIES, name) ? `${ENTITIES[name]}` : whole,
  );
}
