// Changes to an input, each suggested by what the input did.
import { type Action, isRecord, type Value } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import { type Trace, succeeded } from "../../model/trace.ts";
import { encloses } from "../discover/flow.ts";
import { type Slot, slotsOf, valueAt, without, withValue } from "../inputs/slots.ts";
import { answered, type Ask, asksOf, FAILURE, fieldsSought, isFailure, isOpen, nameOf, standInNamed } from "./asks.ts";
import { plainestOf } from "./guesses.ts";
import type { Material } from "./material.ts";
import { byOperands, ofOtherTypes } from "./operands.ts";
import { reaches } from "./progress.ts";
import { WANTED_TEXTS } from "./repairs.ts";
import { suppliesFor, withFilesAsDocuments, withMissingFiles } from "./supplies.ts";

const FUNCTION: Value = { $fixtrial: "callback" };
const WANTED_FUNCTION: [RegExp, Value] = [/not (a function|callable)|of type function|prototype/, FUNCTION];
const FIRST_CHOICES = 12;
const MEMBER_OF_EXCHANGE = /^(request|response)\.\w+$/;

/** Likeliest first. What the code did last is nearest to where it stopped, so later events go before earlier ones. */
export function* mutationsOf(action: Action, trace: Trace, material: Material): Generator<Action> {
  const firstGuess = (name: string): Value => plainestOf(material.guesses(name));
  const supplies = suppliesFor(action, [trace]);
  const slots = slotsOf(action).filter(({ place }) => place !== "path-tail");
  const asks = asksOf(action, trace).reverse();
  const choose = (some: Ask[]): Action[] =>
    some.flatMap((ask) => choicesFor(ask, action, material).map((value) => withValue(action, ask.slot, value)));
  const sought = fieldsSought(action, trace);
  const absent = [...sought, ...material.absent(action)];

  yield* withShippedBodies(action, sought, material);
  yield* withFilesAsDocuments(action, trace, material.target);
  yield* withMissingFiles(action, trace, material);
  if (material.target.probing.breakers) yield* choose(asks.filter(({ kind }) => kind === "try"));
  yield sought.reduce((draft, slot) => withValue(draft, slot, firstGuess(slot.name)), action);
  // Code that keeps notes of its own on a request finds none there at first.
  yield asks
    .filter((ask) => isOpen(action, ask) && MEMBER_OF_EXCHANGE.test(nameOf(action, ask.slot)))
    .reduce((draft, { slot }) => withValue(draft, slot, null), action);
  yield answered(action, trace, firstGuess, true);
  // A stand-in has every optional member, and the code that these switch on may be what fails.
  if (!succeeded(trace) && reaches(trace, material.target))
    yield asksAfterLine(action, trace).reduce((draft, { slot }) => withValue(draft, slot, null), action);
  // One field may keep the code from looking at another.
  const { flow, place } = material.target;
  const own = flow.functions.findLast((info) => encloses(info, place))?.words;
  if (action.kind === "http" && !reaches(trace, material.target))
    yield* slots.filter(({ name }) => own?.has(name)).map((slot) => without(action, slot));
  yield* byComplaint(action, trace, slots);
  yield* byOperands(action, trace, absent, material);
  // A real program may yet work with another ordinary value.
  if (supplies.length > 0)
    yield* slots
      .filter(({ place }) => place === "argument")
      .slice(0, 1)
      .flatMap((slot) =>
        material
          .guesses(slot.name)
          .slice(0, 5)
          .map((value) => withValue(action, slot, value)),
      );
  yield* supplies.map((more) => ({ ...action, ...more }));
  const open = choose(asks.filter((ask) => isOpen(action, ask)));
  yield* open.splice(0, FIRST_CHOICES);
  // A login, a connection or a start-up that cannot work here may be all that is in the way.
  for (const name of material.obstacles(trace).filter((each) => !Object.hasOwn(action.given ?? {}, each)))
    for (const value of [standInNamed(name.replace(/\(.*/, "")), null, true])
      yield { ...action, given: { ...action.given, [name]: value } };
  yield* open;
  yield absent.reduce((draft, slot) => withValue(draft, slot, firstGuess(slot.name)), action);
  yield* absent.map((slot) => withValue(action, slot, firstGuess(slot.name)));
  for (const slot of slots)
    if (slot.at.length > 1 && slot.place !== "path" && !succeeded(trace)) yield without(action, slot);
  for (let round = 0; round < 6; round++) {
    for (const slot of slots) {
      const value = [...material.guesses(slot.name).slice(0, 5), 1][round];
      if (value !== undefined && (slot.place !== "path" || typeof value === "string"))
        yield withValue(action, slot, value);
    }
  }
  yield* absent.flatMap((slot) => [true, 2].map((value) => withValue(action, slot, value)));
  yield* choose(asks.filter((ask) => !isOpen(action, ask)));
  for (const slot of slots.filter(({ place }) => place !== "path"))
    yield* [true, {}, ["sample"], ""].map((value) => withValue(action, slot, value));
}

/** A shipped document that has the fields which a request holds or lacks may be a whole example of its body. */
function withShippedBodies(action: Action, sought: Slot[], { documents }: Material): Action[] {
  if (action.kind !== "http" || action.encoding !== "json" || !isRecord(action.body)) return [];
  const names = [...Object.keys(action.body), ...sought.map(({ name }) => name)];
  const fits = (document: Record<string, Value>): boolean =>
    Object.keys(document).filter((key) => names.includes(key)).length * 2 > Object.keys(document).length;
  return documents.filter(fits).map((body) => ({ ...action, body }));
}

/** The members of the entry's own arguments that the code first read once it had run the line. */
function asksAfterLine(action: Action, trace: Trace): Ask[] {
  const before = trace.events.slice(
    0,
    trace.events.findIndex(({ type }) => type === "line"),
  );
  const isEarly = ({ slot }: Ask): boolean => before.some((event) => event.type === "ask" && event.name === slot.at[1]);
  return asksOf(action, trace).filter(
    (ask) => ask.slot.place === "argument" && ask.slot.at[0] === "given" && isOpen(action, ask) && !isEarly(ask),
  );
}

function choicesFor({ kind, slot }: Ask, action: Action, { guesses }: Material): Value[] {
  const texts = guesses(slot.name)
    .filter((guess) => typeof guess === "string")
    .slice(0, 2);
  const list = [standInNamed(`${nameOf(action, slot)}.0`)];
  switch (kind) {
    case "try":
      return [FAILURE];
    case "setting":
      return [...texts.slice(0, 1), "true", "1"];
    case "text":
      return [...texts, "", FUNCTION];
    case "list":
      return [list, texts.slice(0, 1), []];
    case "object":
      return [null, {}, FUNCTION];
    case "value":
      return [...texts, null, 1];
    case "result":
      return [null, ...texts, true, 0, list, FAILURE];
  }
}

/** Each text of a failed input in the form that its error names, those that the error quotes first. */
function* byComplaint(action: Action, trace: Trace, slots: Slot[]): Generator<Action> {
  const said = succeeded(trace) ? "" : (trace.replies[0]?.text ?? "").slice(0, 1000) + trace.output.slice(-1000);
  const isNamed = (slot: Slot): number => Number(slot.name !== "" && said.includes(slot.name));
  const texts = slots.filter((slot) => typeof valueAt(action, slot) === "string").reverse();
  for (const [, value] of [...WANTED_TEXTS, ...(action.kind === "call" ? [WANTED_FUNCTION] : [])].filter(
    ([complaint]) => complaint.test(said),
  ))
    yield* texts
      .toSorted((a, b) => isNamed(b) - isNamed(a))
      .slice(0, 6)
      .map((slot) => withValue(action, slot, value));
}

/** For an input that gets to the line: the changes that may lead it there by another branch. */
export function* otherBranches(action: Action, traces: Trace[], material: Material): Generator<Action> {
  const absent = firstOfEach(
    [...traces.flatMap((trace) => fieldsSought(action, trace)), ...material.absent(action)],
    ({ at }) => at.join(),
  ).filter(({ place }) => place !== "path-tail");
  const slots = slotsOf(action).filter(({ place }) => !place.startsWith("path"));
  const put = (some: Slot[], values: (slot: Slot) => Value[]): Action[] =>
    some.flatMap((slot) => values(slot).map((value) => withValue(action, slot, value)));

  yield* traces.flatMap((trace) => ofOtherTypes(action, trace));
  for (const trace of traces) yield* byOperands(action, trace, absent, material);
  yield* put(slots, (slot) => {
    const value = valueAt(action, slot) ?? null;
    if (typeof value === "boolean") return [!value];
    return Array.isArray(value)
      ? [[], [...value, ...value], ...value.slice(0, 1)]
      : typeof value === "object"
        ? []
        : ["", [value], ...(action.kind === "call" ? [[]] : [])];
  });
  yield* put(absent, ({ name }) => [plainestOf(material.guesses(name))]);
  yield* slots.filter(({ at }) => at.length > 1).map((slot) => without(action, slot));
  yield* put(absent, () => [true, 1]);
  // What a test asks for is its own set-up, and the project's other tests show the other branches.
  for (const trace of "test" in action ? [] : traces.slice(0, 1)) {
    const asks = asksOf(action, trace)
      .filter(({ kind }) => kind !== "try")
      .reverse();
    yield* asks.flatMap((ask) =>
      put([ask.slot], () => choicesFor(ask, action, material).filter((value) => !isFailure(value))),
    );
  }
  yield* put(slots, ({ name }) => [...material.guesses(name).slice(0, 4), 1, { name: "sample" }, null]);
}
