import { isDate, isMap, isNativeError, isProxy, isRegExp, isSet, isUint8Array } from "node:util/types";
import type { Value } from "../../src/model/action.ts";

const MAX_DEPTH = 5;
const MAX_ENTRIES = 100;
const MAX_NODES = 2000;

/** The sensor and the caller are bundled apart, so they know stand-ins by a shared symbol. */
export const STAND_IN_NAME = Symbol.for("fixtrial.stand-in");

export function nameOfStandIn(value: unknown): string | undefined {
  return isProxy(value) ? (Reflect.get(value as object, STAND_IN_NAME) as string | undefined) : undefined;
}

/** A value as JSON. It runs none of the program's getters or conversions, so watching changes nothing. */
export function plainValue(root: unknown): Value {
  const seen = new Set<unknown>();
  const convert = (value: unknown, depth: number): Value => {
    if (value === undefined) return { $fixtrial: "undefined" };
    const name = nameOfStandIn(value);
    if (name !== undefined) return { $fixtrial: "stand-in", name };
    if (typeof value === "function") return { $fixtrial: "callback" };
    if (typeof value === "bigint" || typeof value === "symbol") return value.toString();
    if (typeof value === "number") return Number.isFinite(value) ? value : `${value}`;
    if (typeof value !== "object" || value === null) return value as Value;
    if (seen.has(value) || isProxy(value)) return null;
    if (depth > MAX_DEPTH || seen.size > MAX_NODES) return { $fixtrial: "cut" };
    seen.add(value);
    if (isUint8Array(value)) return Buffer.from(value.subarray(0, 65_536)).toString();
    if (isNativeError(value)) return `${value.name}: ${value.message}`;
    if (isDate(value)) return value.getTime();
    if (isRegExp(value)) return `/${value.source}/${value.flags}`;
    if (value instanceof URL || value instanceof URLSearchParams || value instanceof String) return value.toString();
    if (Array.isArray(value) || isSet(value) || isMap(value)) {
      const items: unknown[] = Array.isArray(value) ? value : [...value];
      const rest = items.length > MAX_ENTRIES ? [{ $fixtrial: "cut", more: items.length - MAX_ENTRIES }] : [];
      return [...items.slice(0, MAX_ENTRIES).map((item) => convert(item, depth + 1)), ...rest];
    }
    // Sockets, requests and streams lead to the whole process.
    if ("_events" in value && ("_readableState" in value || "socket" in value)) return null;
    const isInstance =
      Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) !== null && Object.getPrototypeOf(value) !== null;
    const fields = Object.keys(value).filter((key) => !(isInstance && key.startsWith("_")));
    const shown = fields
      .slice(0, MAX_ENTRIES)
      .map((key) => [key, convert(Object.getOwnPropertyDescriptor(value, key)?.value, depth + 1)]);
    const rest = fields.length > MAX_ENTRIES ? [["…", { $fixtrial: "cut", more: fields.length - MAX_ENTRIES }]] : [];
    return Object.fromEntries([...shown, ...rest]);
  };
  return convert(root, 0);
}

/** Every key, string and number in a value. */
export function textsIn(value: unknown): string[] {
  const walk = (item: Value): string[] => {
    if (typeof item === "string" || typeof item === "number") return [`${item}`];
    if (typeof item !== "object" || item === null || "$fixtrial" in item) return [];
    return Array.isArray(item) ? item.flatMap(walk) : Object.entries(item).flatMap(([key, v]) => [key, ...walk(v)]);
  };
  return walk(plainValue(value));
}
