import { type Action, asSpecial, isRecord, type Value } from "../../model/action.ts";
import { grouped } from "../../model/groups.ts";
import type { Aim } from "../../weaknesses/probing.ts";

/** A place in an action where a value can go. It need not hold one yet. */
export interface Slot {
  at: (string | number)[];
  place: Aim["place"];
  name: string;
}

/** So many items of one shape stand for the others of their list. */
const LIKE_ITEMS = 3;
const TRANSPORT_HEADER = /^(content-type|accept|authorization|x-(csrf|xsrf)-token)$/;

export function slotsOf(action: Action): Slot[] {
  const given = Object.entries(action.given ?? {}).flatMap(([name, value]) => within(value, givenSlot(action, name)));
  return [...ownSlots(action), ...given];
}

/** What the page, a route or the entry's own arguments give is the caller's choice. What a service gives is not. */
export function givenSlot(action: Action, name: string): Slot {
  const [root = ""] = name.split(/[.[(#]/);
  const steps = action.kind === "call" ? action.steps : [];
  const isCallers =
    /^(page|params|test line .*)$/.test(root) ||
    JSON.stringify(steps.at(-1) ?? "").includes(`"stand-in","name":"${root}`);
  const place = root === "env" ? "env" : isCallers ? "argument" : "stand-in";
  return {
    at: ["given", name],
    place,
    name: /([\w-]+)\W*$/.exec(name.replace(/^test line [\d:]+/, "").replace(/\.(then|value|\d+)$/, ""))?.[1] ?? "",
  };
}

/** A field of a request that the project is unlikely to know. */
export function unknownField(place: "query" | "body"): Slot {
  return { at: [place, "unlisted"], place, name: "unlisted" };
}

/** The stand-ins that an input holds, by name, each with its place there. */
export function standInsAmong(action: Action): Map<string, Slot> {
  const found = new Map<string, Slot>();
  const visit = (value: Value | undefined, at: Slot["at"]): void => {
    const special = asSpecial(value);
    if (special?.$fixtrial === "stand-in") found.set(special.name, { ...givenSlot(action, special.name), at });
    else if (!special && typeof value === "object" && value)
      for (const [key, item] of Object.entries(value)) visit(item, [...at, Array.isArray(value) ? Number(key) : key]);
  };
  if (action.kind === "call") visit(action.steps, ["steps"]);
  visit(action.given, ["given"]);
  return found;
}

function ownSlots(action: Action): Slot[] {
  const fields = (place: "query" | "headers" | "cookies" | "env", values: Record<string, Value>): Slot[] =>
    Object.entries(values).flatMap(([name, value]) => within(value, { at: [place, name], place, name }));
  switch (action.kind) {
    case "http":
      return [
        ...fields("query", action.query),
        ...(action.encoding === "none" ? [] : within(action.body, { at: ["body"], place: "body", name: "" })),
        ...action.path.flatMap((_, index) =>
          (["path-tail", "path"] as const).map((place) => ({ at: ["path", index], place, name: "" })),
        ),
        ...fields("headers", action.headers).filter(({ name }) => !TRANSPORT_HEADER.test(name)),
        ...fields("cookies", action.cookies),
      ];
    case "call":
      return [
        ...action.steps.flatMap((step, index) =>
          Object.entries(step).flatMap(([verb, given]: [string, Value]) => {
            const slot = (...at: number[]): Slot => ({
              at: ["steps", index, verb, ...at],
              place: "argument",
              name: "",
            });
            if (verb === "feed" || verb === "render") return within(given, slot());
            return Array.isArray(given) ? given.flatMap((value, position) => within(value, slot(position))) : [];
          }),
        ),
        ...fields("env", action.env ?? {}),
      ];
    case "run":
      return [
        ...action.argv.flatMap((value, index) =>
          index < (action.fixed ?? 0) ? [] : within(value, { at: ["argv", index], place: "argument", name: "" }),
        ),
        ...(action.input === undefined ? [] : [{ at: ["input"], place: "body" as const, name: "" }]),
        ...fields("env", action.env).filter(({ name }) => !name.startsWith("npm_")),
      ];
  }
}

/** The slot itself and those nested in its value. */
function within(value: Value, slot: Slot): Slot[] {
  const inner = (key: string | number, item: Value): Slot[] =>
    within(item, { ...slot, at: [...slot.at, key], name: typeof key === "string" ? key : slot.name });
  const special = asSpecial(value);
  // An upload's name is its sender's choice. A file that is given as an argument is one that the harness has written.
  if (special?.$fixtrial === "file")
    return [...inner("content", special.content), ...(slot.place === "argument" ? [] : inner("name", special.name))];
  if (special) return special.$fixtrial === "archive" || special.$fixtrial === "bytes" ? [slot] : [];
  if (typeof value !== "object" || value === null) return [slot];
  const shapeOf = ([, item]: [number, Value]): string => (isRecord(item) ? Object.keys(item).join() : typeof item);
  const entries = Array.isArray(value)
    ? grouped([...value.entries()], shapeOf).flatMap((like) => like.slice(0, LIKE_ITEMS))
    : Object.entries(value);
  return [...entries.flatMap(([key, item]) => inner(key, item)), slot];
}

export function valueAt(action: Action, { at, place }: Slot): Value | undefined {
  if (place === "path-tail" && action.kind === "http") return action.path.slice(Number(at[1])).map(String).join("/");
  return at.reduce<Value | undefined>(
    (value, key) => (Object.hasOwn(Object(value), key) ? Object(value)[key] : undefined),
    action as Value,
  );
}

export function withValue<Kind extends Action>(action: Kind, { at, place }: Slot, value: Value): Kind {
  if (place === "none") return action;
  if (place === "path-tail" && action.kind === "http") {
    const tail = typeof value === "string" ? value.split("/") : [value];
    return { ...action, path: [...action.path.slice(0, Number(at[1])), ...tail] };
  }
  return replaced(action as Value, at, value) as Kind;
}

/** The input without a named field. */
export function without<Kind extends Action>(action: Kind, slot: Slot): Kind {
  const outer = { ...slot, at: slot.at.slice(0, -1) };
  const fields = valueAt(action, outer);
  if (!isRecord(fields) || asSpecial(fields)) return action;
  return withValue(action, outer, Object.fromEntries(Object.entries(fields).filter(([key]) => key !== slot.at.at(-1))));
}

function replaced(container: Value | undefined, [key, ...rest]: Slot["at"], value: Value): Value {
  if (key === undefined) return value;
  if (typeof key === "number") {
    const items = Array.isArray(container) ? container : [];
    return Array.from({ length: Math.max(items.length, key + 1) }, (_, index) =>
      index === key
        ? replaced(items[index], rest, value)
        : (items[index] ?? (index < items.length ? null : { $fixtrial: "undefined" })),
    );
  }
  const keepsFields = isRecord(container) && container.$fixtrial !== "undefined";
  const fields = keepsFields ? container : {};
  return { ...fields, [key]: replaced(fields[key], rest, value) };
}

/** What a slot holds, unless that is only a stand-in for a value. */
export function realValueAt(action: Action, slot: Slot): Value | undefined {
  const value = valueAt(action, slot);
  return asSpecial(value)?.$fixtrial === "stand-in" ? undefined : value;
}

/** The names of the settings that a call gives in a later argument, which may change how it reads this slot. */
export function settingsBeside(action: Action, { at }: Slot): string {
  const later = action.kind === "call" ? slotsOf(action).filter((other) => Number(other.at[3]) > Number(at[3])) : [];
  return later.map(({ name }) => name).join("");
}
