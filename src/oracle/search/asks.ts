// What the running code asked of its stand-ins shows what an input has to give it.
import { type Action, asSpecial, type Special, type Value } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import { givenSlot, type Slot, standInsAmong, valueAt, withValue } from "../inputs/slots.ts";

export const FAILURE: Special = { $fixtrial: "failure" };

/** Something that an input can give, and what the code did with it. */
export interface Ask {
  slot: Slot;
  /** `value`: it was read and passed on. `result`: a call gave it. `object`: its members were read. */
  kind: "text" | "list" | "value" | "result" | "object" | "try" | "setting";
}

const TEXT_METHOD =
  /^((l|r)?strip|lower|upper|(start|end)swith|r?partition|rsplit|splitlines|encode|casefold|is(digit|alnum|alpha))$/;

export function standInNamed(name: string): Special {
  return { $fixtrial: "stand-in", name };
}

/** In the order in which the code first asked, with the input's own stand-in arguments first. */
export function asksOf(action: Action, trace: Trace): Ask[] {
  const events = eventsOf(trace, "ask").filter(({ use }) => use !== "field");
  const roots = standInsAmong(action);
  const names = new Set([...roots.keys(), ...events.map(({ name }) => name)]);
  const asks = [...names].flatMap((name): (Ask & { name: string })[] => {
    const uses = new Set(events.filter((event) => event.name === name).map(({ use }) => use));
    const next = [...names]
      .filter((other) => other.startsWith(name) && /^[.[(#]/.test(other.slice(name.length)))
      .map((other) => other.slice(name.length));
    const methods = next.flatMap((rest) => /^\.(\w+)\(/.exec(rest)?.[1] ?? []);
    if (next.some((rest) => /^[(#]/.test(rest)) && !uses.has("try")) return [];
    const kindOf = (): Ask["kind"] => {
      if (uses.has("try") || uses.has("setting")) return uses.has("try") ? "try" : "setting";
      if (uses.has("text") || uses.has("page") || methods.some(isTextMethod)) return "text";
      if (
        uses.has("list") ||
        methods.some(
          (method) => Object.hasOwn(Array.prototype, method) && !/^(find|filter|keys|values|entries)$/.test(method),
        )
      )
        return "list";
      return next.length > 0 ? "object" : uses.has("call") ? "result" : "value";
    };
    return [{ name, slot: roots.get(name) ?? givenSlot(action, name), kind: kindOf() }];
  });
  // What a text's own method gives is no input: giving it would skip that method, which may be the guard.
  const texts = asks.filter(({ kind }) => kind === "text" || kind === "list").map(({ name }) => `${name}.`);
  return asks.filter(({ name }) => !texts.some((text) => name.startsWith(text) && name.includes("(", text.length)));
}

function isTextMethod(name: string): boolean {
  return (
    (Object.hasOwn(String.prototype, name) && !/^(link|search|at|sub|match)$/.test(name)) || TEXT_METHOD.test(name)
  );
}

/** An item of a list that the input gives is open as long as it is only a stand-in. */
export function isOpen(action: Action, { slot: { at } }: Ask): boolean {
  return at[0] !== "given" || at.length > 2 || !Object.hasOwn(action.given ?? {}, at[1] ?? "");
}

/** The input with a real text or list wherever the code used a stand-in as one, and with `all`, wherever it read a value. */
export function answered(action: Action, trace: Trace, guess: (name: string) => Value, all: boolean): Action {
  return asksOf(action, trace)
    .filter((ask) => isOpen(action, ask))
    .reduce((draft, { slot, kind }) => {
      if (kind === "list") return withValue(draft, slot, [standInNamed(`${nameOf(draft, slot)}.0`)]);
      const isWanted =
        kind === "text" || (kind === "value" && (all || (slot.place === "argument" && !slot.at.includes("construct"))));
      return isWanted
        ? withValue(draft, slot, kind === "text" ? `${guess(slot.name) as string}` : guess(slot.name))
        : draft;
    }, action);
}

export function nameOf(action: Action, slot: Slot): string {
  const [name] = [...standInsAmong(action)].find(([, own]) => own.at.join() === slot.at.join()) ?? [];
  return name ?? String(slot.at[1]);
}

/** The places, still empty, through which a value could get to the line. */
export function openSlots(action: Action, trace: Trace): Slot[] {
  const asks = asksOf(action, trace).filter((ask) => isOpen(action, ask) && /text|value|result|setting/.test(ask.kind));
  return firstOfEach([...fieldsSought(action, trace), ...asks.map(({ slot }) => slot).reverse()], ({ at }) =>
    at.join(),
  );
}

export function isFailure(value: Value | undefined): boolean {
  return asSpecial(value)?.$fixtrial === "failure";
}

/** The fields that the code looked for in a request, and that it lacks. */
export function fieldsSought(action: Action, trace: Trace): Slot[] {
  if (action.kind !== "http") return [];
  return eventsOf(trace, "ask").flatMap(({ name: sought, use }): Slot[] => {
    const [start, ...keys] = sought.split(".");
    const place = start === "query" ? "query" : "body";
    const slot: Slot = { at: [place, ...keys], place, name: keys.at(-1) ?? "" };
    return use === "field" && valueAt(action, slot) === undefined && (place === "query" || action.encoding !== "none")
      ? [slot]
      : [];
  });
}
