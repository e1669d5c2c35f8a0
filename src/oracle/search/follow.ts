import { asSpecial, isRecord, mapStrings, type Value } from "../../model/action.ts";
import { eventsOf, type Trace, succeeded } from "../../model/trace.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { displaySlot } from "../inputs/display.ts";
import { type Input } from "../inputs/input.ts";
import { realValueAt, type Slot, slotsOf, unknownField, valueAt, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "./arrival.ts";
import { Explorer, type Tried } from "./explorer.ts";
import { guessesFor } from "./guesses.ts";
import { reaches } from "./progress.ts";

const LAST_WORD = /[A-Za-z\d]+(?=(\.\w{1,5})?$)/;

const PART = /\w[\w./-]{2,}/g;

/** The mark alone, then within the ordinary value, so that it passes what checks the value's form. */
function formsOf(sample: Value | undefined, slot: Slot, token: string, target: Target, explorer: Explorer): Value[] {
  if (asSpecial(sample))
    return [
      mapStrings(sample as Value, (text, key) =>
        key === "name" || key === "target" ? text.replace("first", token) : text,
      ),
    ];
  if (Array.isArray(sample))
    return [
      [...sample.slice(0, -1), token],
      [...sample, { [token]: "sample" }],
    ];
  if (isRecord(sample))
    return [
      { ...sample, [token]: Object.values(sample)[0] ?? "sample" },
      { ...sample, [token]: { inner: "sample" } },
    ];
  const texts = sample === undefined ? guessesFor(slot.name, target, explorer.groups) : [sample];
  const [usual] = target.probing.samples(target.scene);
  const within = texts
    .filter((text) => typeof text === "string")
    .flatMap((text) => {
      if (sample === undefined && text.includes("sample")) return text.replace("sample", token);
      if (sample === undefined) return text === usual ? text.replace(LAST_WORD, token) : [];
      return [
        text.replace("sample", token),
        text.replace(LAST_WORD, token),
        text.replace(/[A-Za-z\d]+/, token),
        text + token,
        token + text,
      ];
    });
  const keepsExtension = typeof sample === "string" && /\.\w{1,5}$/.test(sample);
  return distinct(keepsExtension ? [within[0] ?? token, token, ...within] : [token, ...within]).filter((form) =>
    form.includes(token),
  );
}

/** A document or a template brings only a part of itself to the line, such as the name of a file that it includes. */
function inPlaceOfPart(sample: Value | undefined, token: string, ordinary: Trace, target: Target): string[] {
  if (typeof sample !== "string" || !/\s/.test(sample.trim())) return [];
  const values = valuesAtLine(ordinary, target);
  const parts = sample.match(PART)?.filter((part) => values.some((text) => text.endsWith(part))) ?? [];
  const isWhole = values.some((text) => text.includes(sample.trim().slice(0, 40)));
  const [longest] = parts.sort((a, b) => b.length - a.length);
  return longest && !isWhole ? [sample.replace(longest, token)] : [];
}

export async function follow(
  input: Input,
  slot: Slot,
  ordinary: Trace,
  target: Target,
  explorer: Explorer,
  suffix = "",
): Promise<Arrival[]> {
  const { mark } = target.scene;
  const token = mark + suffix;
  const sample = realValueAt(input.action, slot);
  // A value that the code examines and then drops may only lack the form that the weakness's own samples have.
  const isExamined =
    typeof sample === "string" &&
    !isAtLine(ordinary, sample, target) &&
    eventsOf(ordinary, "operand").some(({ texts }) => texts.includes(sample));
  const [usual] = isExamined ? target.probing.samples(target.scene) : [];
  const forms = distinct([
    ...inPlaceOfPart(sample, token, ordinary, target),
    ...[sample, usual ?? sample].flatMap((each) => formsOf(each, slot, token, target, explorer)),
  ]);
  for (const form of forms) {
    if (explorer.exhausted) {
      explorer.coverageOf(target).cut("slot", displaySlot(input.action, slot));
      break;
    }
    const marked = await explorer.play(input, withValue(input.action, slot, form));
    const atLine = valuesAtLine(marked, target);
    // A line that renders a page may hold only the rows' container, and then the page shows the mark.
    const readBack =
      atLine.length > 0 && target.probing.throughBrowser ? marked.replies.slice(1).map(({ text }) => text) : [];
    // A line that unpacks a whole archive holds none of its entries' names.
    const isUnpacked = asSpecial(form)?.$fixtrial === "archive" && reaches(marked, target);
    // A check that the file exists stops the mark short of the line, which the ordinary value in this slot does get to.
    const passed =
      isUnpacked || isAtLine(ordinary, valueAt(input.action, slot), target)
        ? eventsOf(marked, "file").map(({ path }) => path)
        : [];
    if (![...atLine, ...readBack, ...passed].some((text) => text.toLowerCase().includes(token))) {
      // The text was replaced and the line got just what it had, so no other form of it would get there.
      if (typeof sample === "string" && form === token && !isExamined && isUnmoved(marked, ordinary, target)) break;
      continue;
    }
    const plain = mapStrings(form, (text) => text.replace(token, mark));
    return [
      {
        input,
        slot,
        form: plain,
        ordinary,
        seen: true,
        marked: suffix ? await explorer.play(input, withValue(input.action, slot, plain)) : marked,
      },
    ];
  }
  return [];
}

/** Where the line gets a whole query or body, a field that no code knows stands for all that the source suggests. */
export async function withoutLookalikes(
  slots: Slot[],
  tried: Tried,
  target: Target,
  explorer: Explorer,
): Promise<Slot[]> {
  let telling = slots;
  for (const place of ["query", "body"] as const) {
    if (slots.filter((slot) => slot.place === place).length <= 1) continue;
    const unknown = unknownField(place);
    const marked = await explorer.play(tried.input, withValue(tried.input.action, unknown, target.scene.mark));
    if (valuesAtLine(marked, target).some((text) => text.includes(target.scene.mark)))
      telling = [...telling.filter((slot) => slot.place !== place), unknown];
  }
  return telling;
}

/** The empty slots that change what the line gets. Most change nothing, so they are filled together, then by halves. */
export async function withInfluence(slots: Slot[], tried: Tried, target: Target, explorer: Explorer): Promise<Slot[]> {
  if (slots.length <= 2) return slots;
  const forms = slots.map((slot) => formsOf(undefined, slot, target.scene.mark, target, explorer));
  for (let round = 0; forms.some((some) => round < some.length); round++) {
    const action = slots.reduce(
      (draft, slot, index) => withValue(draft, slot, forms[index]?.[round] ?? target.scene.mark),
      tried.input.action,
    );
    if (isUnmoved(await explorer.play(tried.input, action), tried.trace, target)) continue;
    const half = slots.length >> 1;
    return [
      ...(await withInfluence(slots.slice(0, half), tried, target, explorer)),
      ...(await withInfluence(slots.slice(half), tried, target, explorer)),
    ];
  }
  return [];
}

function valuesAtLine(trace: Trace, { id }: Target): string[] {
  return eventsOf(trace, "line").flatMap((event) => (event.id === id ? event.values : []));
}

/** Whether a changed input got to the line with the same values as the ordinary one, ended alike, and read back alike. */
function isUnmoved(changed: Trace, ordinary: Trace, target: Target): boolean {
  const view = (trace: Trace): string => {
    const [own, ...readBack] = trace.replies;
    return JSON.stringify([valuesAtLine(trace, target), own?.status, readBack.map(({ text }) => text)]);
  };
  return reaches(changed, target) && view(changed) === view(ordinary);
}

/** Whether the line got this value, or a path that the code had looked at. */
function isAtLine(trace: Trace, sample: Value | undefined, target: Target): boolean {
  const values = valuesAtLine(trace, target);
  return (
    (typeof sample === "string" && values.some((text) => text.includes(sample))) ||
    eventsOf(trace, "file").some(({ path }) => values.includes(path))
  );
}

/** A write that worked once may be refused as a duplicate. Then one of its fields has to differ each time. */
export async function repeatable({ input, trace }: Tried, explorer: Explorer): Promise<Input> {
  const { action } = input;
  const writes = action.kind === "http" ? action.method !== "GET" : eventsOf(trace, "file").some((file) => file.writes);
  if (!writes || !succeeded(trace) || succeeded(await explorer.play(input))) return input;
  for (const unique of slotsOf(action).filter(
    (slot) => slot.place !== "path-tail" && typeof valueAt(action, slot) === "string",
  )) {
    if (succeeded(await explorer.play({ ...input, unique }))) return { ...input, unique };
  }
  return input;
}
