import { isRecord, type Value } from "./action.ts";

const MAX_REFERENCES = 10;

export function parseJson(text: string): Value | undefined {
  try {
    return JSON.parse(text) as Value;
  } catch {
    return undefined;
  }
}

/** An object's fields, after following `$ref` within the document. A reference to another file is never fetched. */
export function dereference(document: Value, value: Value | undefined, followed = 0): Record<string, Value> {
  if (!isRecord(value) || followed > MAX_REFERENCES) return {};
  if (typeof value.$ref !== "string") return value;
  const [file, ...keys] = value.$ref.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const found = keys.reduce<Value | undefined>((outer, key) => Object(outer)[key], document);
  return file === "#" ? dereference(document, found, followed + 1) : {};
}
