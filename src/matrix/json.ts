import { isRecord, type Value } from "../model/action.ts";

/** The value at a dotted path, such as `data.items.0.id`. */
export function valueAt(root: Value | undefined, path: string): Value | undefined {
  return path
    .split(".")
    .reduce<Value | undefined>(
      (outer, key) =>
        typeof outer === "object" && outer !== null && Object.hasOwn(outer, key) ? Reflect.get(outer, key) : undefined,
      root,
    );
}

export function mapText(value: Value, change: (text: string) => Value): Value {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapText(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapText(item, change)]));
}

/** Every value with the key that it stands under. It does not recurse, since a reply may nest without end. */
export function partsOf(root: Value): [key: string, value: Value][] {
  const parts: [string, Value][] = [["", root]];
  for (const [key, value] of parts) {
    if (Array.isArray(value)) for (const item of value) parts.push([key, item]);
    else if (isRecord(value)) for (const part of Object.entries(value)) parts.push(part);
  }
  return parts;
}

/** Every value that holds no other, as text. */
export function leavesOf(root: Value): [key: string, text: string][] {
  return partsOf(root).flatMap(([key, value]): [string, string][] =>
    typeof value === "object" ? [] : [[key, String(value)]],
  );
}
