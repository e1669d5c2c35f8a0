// A fix may guard a value only under a condition of its own, so each one that head tests is tried from its other side.
import { grouped } from "../../model/groups.ts";
import { eventsOf } from "../../model/trace.ts";
import { distinct, textOf } from "../../weaknesses/grammar/text.ts";
import type { Harness } from "../harness/harness.ts";
import { withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { asPattern } from "../search/operands.ts";
import type { Approach } from "./approach.ts";
import { type Variant, variantsFor } from "./variants.ts";

/** A condition may be tested only once another holds. */
const ROUNDS = 3;
const MAX_CONDITIONS = 40;
const MAX_LENGTH = 70_000;

type Wrapping = (text: string) => string;

/** The likeliest probes, each made to meet every text and length that head compares this slot's value with. */
export async function meetingConditions(
  approach: Approach,
  likeliest: Variant[],
  { probing }: Target,
  head: Harness,
): Promise<Variant[]> {
  const { input, slot, aim } = approach;
  const probes = likeliest.filter(({ value, exact }) => typeof value === "string" && !exact);
  if (probes.length === 0 || typeof aim.sample === "object") return [];
  const { textsMatching } = await import("../../weaknesses/grammar/pumps.ts");
  const conditions = new Map<string, Wrapping[]>();
  let pending = [textOf(aim.carry(`${aim.mark}abcde`)), textOf(probes[0]?.value ?? "")];
  for (let round = 0; round < ROUNDS && pending.length > 0; round++) {
    const values = pending;
    pending = [];
    for (const value of values) {
      const trace = await head.play(input, withValue(input.action, slot, value), { detailed: true });
      for (const sides of grouped(eventsOf(trace, "operand"), ({ id }) => `${id}`)) {
        const texts = sides.flatMap((side) => side.texts);
        const isOwn = (text: string): boolean => text.toLowerCase().includes(aim.mark);
        const lengths = texts.includes(`${value.length}`) ? texts.filter((text) => /^\d+$/.test(text)).map(Number) : [];
        const words = texts.some(isOwn) ? texts.filter((text) => text !== "" && !isOwn(text)) : [];
        const found = [
          ...lengths
            .filter((most) => most > value.length && most < MAX_LENGTH)
            .map((most) => [`${most}`, longerThan(most)] as const),
          ...words
            .flatMap((word) => (asPattern(word) ? textsMatching(word) : word))
            .map((word) => [word, beside(word)] as const),
        ];
        for (const [name, wrappings] of found) {
          if (conditions.has(name) || conditions.size >= MAX_CONDITIONS) continue;
          conditions.set(name, wrappings);
          pending.push(...wrappings.slice(0, 2).map((wrap) => wrap(aim.mark)));
        }
      }
    }
  }
  // What one pass of a pattern takes out may leave the very text that it looks for.
  const removed = aim.patterns
    .filter(({ source }) => aim.added.includes(source))
    .flatMap(({ source }) => textsMatching(`/${source}/`));
  const wrapped = [...conditions.values(), removed.filter(Boolean).map(splitBy)]
    .flat()
    .flatMap((wrap) => distinct(probes).map((probe) => ({ ...probe, value: wrap(textOf(probe.value)) })));
  // What head compares with may come from another file or a setting, and the weakness knows what to make of it.
  const learnt = [...conditions.keys()].filter((text) => !aim.constants.includes(text) && !/^\d+$/.test(text));
  if (learnt.length === 0) return wrapped;
  const known = new Set((await variantsFor(aim, probing)).map(({ value }) => JSON.stringify(value)));
  const informed = await variantsFor({ ...aim, constants: [...learnt, ...aim.constants] }, probing);
  return [...wrapped, ...informed.filter(({ value }) => !known.has(JSON.stringify(value)))];
}

/** With filling that leaves a probe what it is: a word before or after it, or steps that a path stays in place with. */
function longerThan(most: number): Wrapping[] {
  const filling = (unit: string): string => unit.repeat(Math.ceil(most / unit.length));
  return [(text) => `${text} ${filling("a")}`, (text) => filling("a") + text, (text) => filling("./") + text];
}

function beside(word: string): Wrapping[] {
  return [(text) => word + text, (text) => text + word, (text) => `${word} ${text}`];
}

function splitBy(filling: string): Wrapping {
  return (text) => text.replaceAll(filling.charAt(0), (first) => first + filling);
}
