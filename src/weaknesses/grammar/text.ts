import type { Special, Value } from "../../model/action.ts";

/** Every way to join one part of each list, the first parts first. */
export function product(...lists: string[][]): string[] {
  return lists.reduce((texts, parts) => texts.flatMap((text) => parts.map((part) => text + part)), [""]);
}

export function verbatim(text: string): Special {
  return { $fixtrial: "verbatim", text };
}

/** Encodes every byte, also those that need none. */
export function percentEncode(text: string): string {
  return Buffer.from(text).toString("hex").replace(/../g, "%$&");
}

/** The forms that NFKC normalization turns back into ASCII punctuation. */
export function fullWidth(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, (character) => String.fromCharCode(character.charCodeAt(0) + 0xfee0));
}

export function textOf(sample: Value): string {
  return typeof sample === "string" || typeof sample === "number" ? `${sample}` : "";
}

/** Every string in a value, without its keys. */
export function stringsIn(value: Value | undefined): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

export function distinct<Item>(items: Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

/** A text behind its length, as binary formats write it. */
export function withLength(text: string): string {
  return String.fromCharCode(text.length) + text;
}
