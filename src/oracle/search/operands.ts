// Where a value of the input was compared with another, the input gets that other one.
import { targetOf } from "../../http/wire.ts";
import { type Action, isRecord, type Value } from "../../model/action.ts";
import { grouped } from "../../model/groups.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import { parseRequest } from "../../http/requests.ts";
import { distinct, textOf } from "../../weaknesses/grammar/text.ts";
import { isHostile } from "../../weaknesses/probing.ts";
import { type Slot, slotsOf, valueAt, withValue } from "../inputs/slots.ts";
import { asksOf, isOpen, nameOf } from "./asks.ts";
import type { Material } from "./material.ts";

const MOST_SETTINGS = 12;
const MOST_ABSENT = 4;
const LONGEST = 5000;
const CLOCK_SECONDS = 1e9;
const FAR_FUTURE = "4102444800";
const OF_TYPE: Record<string, Value> = { string: "sample", number: 1, boolean: true, object: {} };
const TYPE_NAME = /^(string|number|boolean|object|function|undefined)$/;
const METHOD = /^(GET|POST|PUT|PATCH|DELETE)$/;

/** Sensors write a regular expression as `/source/flags`. */
export function asPattern(text: string): boolean {
  return /^\/.+\/[a-z]*$/s.test(text) && /[\\[(^$]/.test(text);
}

/** The last comparison is nearest to where the input stopped, so it goes first. */
export function* byOperands(action: Action, trace: Trace, absent: Slot[], material: Material): Generator<Action> {
  const { probing, scene } = material.target;
  const slots = slotsOf(action).filter(({ place }) => place !== "path-tail");
  const asks = asksOf(action, trace);
  for (const sides of grouped(eventsOf(trace, "operand"), ({ id }) => `${id}`).reverse()) {
    if (sides.every(({ texts }) => texts.length === 1 && TYPE_NAME.test(texts.join()))) continue;
    for (const side of sides) {
      const others = distinct(
        sides
          .filter((other) => other.texts.join() !== side.texts.join() || other.asked !== side.asked)
          .flatMap(({ texts }) => texts),
      )
        .flatMap((text) => (asPattern(text) ? material.matching(text) : text))
        // Nothing that is an attack, or that climbs out of a folder: an ordinary input may land in any operation.
        .filter((text) => !isHostile(probing, text, scene) && !/\.\.|\0/.test(text));
      const [own] = side.texts;
      // A number this large comes from the clock, and a stamp that is compared with it must not have expired.
      if (Number(own) > CLOCK_SECONDS)
        yield* slots
          .filter((slot) => /^\d+$/.test(textOf(valueAt(action, slot) ?? null)))
          .map((slot) => withValue(action, slot, Number(own) > CLOCK_SECONDS * 1000 ? `${FAR_FUTURE}000` : FAR_FUTURE));
      yield* withSoughtKey(side.texts, others, slots, action, material);
      if (side.asked) {
        const ask = asks.find(({ slot }) => nameOf(action, slot) === side.asked);
        if (ask) yield* others.flatMap(asGiven).map((value) => withValue(action, ask.slot, value));
      } else if (own === undefined) {
        // The code looked for a field that is not there.
        for (const slot of absent.slice(0, MOST_ABSENT))
          yield* others.slice(0, 1).map((text) => withValue(action, slot, text));
      } else if (side.texts.length === 1) {
        const requests = inRequestLine(own, others, action);
        yield* requests;
        if (requests.length > 0) continue;
        yield* slots.flatMap((slot) =>
          inPlaceOf(own, others, valueAt(action, slot)).map((next) => withValue(action, slot, next)),
        );
        // The text may be the value that a setting has by default.
        const settings = asks.filter((ask) => ask.kind === "setting" && isOpen(action, ask));
        for (const { slot } of settings.slice(-MOST_SETTINGS).reverse())
          yield* others.slice(0, 1).map((text) => withValue(action, slot, text));
      }
    }
  }
}

/** Where the code compared the name of a value's type with that of another, the value gets that other type. */
export function ofOtherTypes(action: Action, trace: Trace): Action[] {
  const slots = slotsOf(action).filter(({ place }) => /argument|body/.test(place));
  return grouped(eventsOf(trace, "operand"), ({ id }) => `${id}`).flatMap((sides) => {
    const names = distinct(sides.flatMap(({ texts }) => texts)).filter((name) => Object.hasOwn(OF_TYPE, name));
    return slots.flatMap((slot) => {
      const own = typeof valueAt(action, slot);
      const others = names.includes(own) ? names.filter((name) => name !== own) : [];
      return others.map((name) => withValue(action, slot, OF_TYPE[name] ?? null));
    });
  });
}

function asGiven(text: string): Value[] {
  return /^-?\d+$/.test(text) ? [Number(text), Number(text) + 1, text] : [text];
}

/** A table whose keys are the input's own fields was searched for one more. */
function withSoughtKey(
  keys: string[],
  [key]: string[],
  slots: Slot[],
  action: Action,
  { guesses }: Material,
): Action[] {
  const known = slots.filter(({ name, at }) => keys.includes(name) && at.at(-1) === name);
  const [beside] = known;
  if (!beside || known.length < keys.length || !key || keys.includes(key) || !/^[\w-]+$/.test(key)) return [];
  const value = guesses(key).find((guess) => typeof guess === "string") ?? "sample";
  return [withValue(action, { ...beside, at: beside.at.with(-1, key), name: key }, value)];
}

function inRequestLine(own: string, others: string[], action: Action): Action[] {
  if (action.kind !== "http") return [];
  const path = targetOf({ ...action, query: {} });
  const [compared = ""] = own.split("?");
  const isPath = compared === path || compared === `/${action.path.map(textOf).join("/")}`;
  const body = action.encoding === "none" && { encoding: "json" as const, body: {} };
  const methods = own === action.method ? others.filter((text) => METHOD.test(text)) : [];
  const paths = (isPath ? others : [])
    .filter((text) => text.startsWith("/"))
    .flatMap((text) => [text, `${text.replace(/\/?$/, "/")}sample`, path + text]);
  return [
    ...methods.map((method) => ({ ...action, method, ...body })),
    ...paths.map((text) => ({ ...action, path: parseRequest("GET", text).path })),
  ];
}

function inPlaceOf(own: string, others: string[], value: Value | undefined): Value[] {
  const text = isRecord(value) ? "" : textOf(value ?? null);
  if (!text || !own) return [];
  const lengths = typeof value === "string" && own === `${text.length}` ? others.map(Number) : [];
  const longer = lengths
    .filter((most) => most >= text.length && most < LONGEST)
    .map((most) => text.padStart(most + 1, "s"));
  const [whole, part] = [text.toLowerCase(), own.toLowerCase()];
  if (!whole.includes(part) && !part.includes(whole)) return longer;
  const changed = others.flatMap((other) =>
    typeof value === "number"
      ? asGiven(other)
      : [text.replace(own, () => other), other, other + text, `${other} ${text}`, text + other],
  );
  return distinct([...changed, ...longer]);
}
