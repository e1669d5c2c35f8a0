import type { Value } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import { quotedStrings } from "../../syntax/literals.ts";
import { distinct, textOf } from "../../weaknesses/grammar/text.ts";
import { type Aim, isHostile } from "../../weaknesses/probing.ts";
import { displaySlot } from "../inputs/display.ts";
import { byStanding, isShown, type Standing } from "../inputs/input.ts";
import { slotsOf, valueAt } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "../search/arrival.ts";
import type { Explorer } from "../search/explorer.ts";
import { reaches } from "../search/progress.ts";
import { sameName } from "../search/guesses.ts";
import { codeBlocks, documentedValues } from "../discover/documented.ts";
import type { ValueGroup } from "../discover/shipped-values.ts";
import { documentedFor, examplesNear, linesNear, offeredFor } from "./examples.ts";
import { finder, sampleFilesFor, takenAmong } from "./recognized.ts";
import type { Use } from "./use.ts";

export type VouchedValue = Pick<Use, "origin" | "standing" | "isStored" | "mayBeRefused"> & { value: string };

const MAX = { values: 40, perGroup: 12, documents: 8 };
/** Many kinds of data have these keys, so sharing one says nothing. */
const COMMON_NAME = /^(name|id|value|text|title|type|key|data|label|content|description|message|query|q)$/i;
const LINK_NAME = /url|href|link|path|next|redirect|return|target|^to$/i;

/**
 * The values that the repository vouches for in a slot. Base accepts almost anything, so that it does is not enough:
 * the value has to be of a kind that the project itself puts there, or one that base finds in its data.
 */
export async function vouchedValues(
  arrival: Arrival,
  aim: Aim,
  target: Target,
  explorer: Explorer,
): Promise<VouchedValue[]> {
  const { probing } = target;
  const { input, slot } = arrival;
  if (typeof aim.sample === "object" || slot.place === "none") return [];
  const shown = explorer.tried.filter(({ input: other, trace }) => isShown(other) && reaches(trace, target));
  const known = new Set(shown.map(({ input: other }) => textOf(valueAt(other.action, slot) ?? null)).filter(Boolean));
  const formOf = (value: string): string =>
    /^\w+:\/\//.test(value) ? "url" : value.startsWith("/") ? "path" : "other";
  const forms = new Set([...known].map(formOf));

  const groups = distinct(explorer.groups.filter(({ onlyExamples }) => !onlyExamples))
    .map((group) => ({
      ...group,
      values: group.values.filter((value) => !isHostile(probing, value, aim) && !value.includes(aim.mark)),
    }))
    .filter(({ values }) => values.length > 0 && !values.every((value) => /sample/.test(value)));
  const isSameKind = ({ name, values }: ValueGroup): boolean =>
    values.some((value) => known.has(value) && value.length > 2) ||
    (sameName(name, slot.name) && !COMMON_NAME.test(name) && !LINK_NAME.test(name));
  const areLinks = ({ name, values }: ValueGroup): boolean =>
    LINK_NAME.test(name) &&
    LINK_NAME.test(slot.name) &&
    !probing.looksUp &&
    (sameName(name, slot.name) || values.every((value) => formOf(value) === "path" && forms.has("path")));
  // A list of pages may hold an outside link too, which says nothing of where a redirect may go.
  const fits = (value: string): boolean => formOf(value) !== "url" || !probing.throughBrowser || probing.looksUp;
  const finds = finder(arrival, aim, target, explorer);
  const canFind = probing.looksUp && input.readBack.length === 0 && arrival.seen;
  const served = probing.vouched?.(aim) ?? [];
  const vouched: VouchedValue[] = [];
  for (const group of groups.filter((each) => isSameKind(each) || areLinks(each))) {
    const plainest = interestingFirst(valuesOf(group)).at(-1)?.value ?? "";
    const isStored = canFind && served.length === 0 && (await finds(plainest));
    vouched.push(...valuesOf(group, isStored).filter(({ value }) => fits(value)));
  }

  const fields = slotsOf(input.action).filter(({ name, place }) => name !== "" && place === slot.place);
  // A paragraph may speak of several fields, so an example has to look like this one's values.
  const looksAlike = (value: string, isTied: boolean): boolean =>
    formOf(textOf(aim.sample)) === "other"
      ? formOf(value) === "other" && (isTied || fields.length === 1 || !probing.looksUp || input.readBack.length > 0)
      : formOf(value) === "url" || formOf(value) === formOf(textOf(aim.sample)) || /^\w+:/.test(value);
  const near = examplesNear(arrival, explorer).filter(({ value, isTied }) => looksAlike(value, isTied));
  const examples = (loose: boolean): string[] => near.flatMap(({ value, isLoose }) => (isLoose === loose ? value : []));
  // Where a whole body gets to the line, any of the repository's data files may be one.
  const documents = slot.at.join() === "body" ? [...explorer.plan.project.data.values()].slice(0, MAX.documents) : [];
  const blocks =
    slot.at.join() === "body"
      ? codeBlocks(explorer.plan.project.docs)
          .filter((block) => !/^\W*curl /.test(block))
          .slice(0, MAX.documents)
      : [];
  const from = (origin: string, standing: Standing, values: string[]): VouchedValue[] =>
    values
      // What forges a record in a log is harmless in the program's data, so a fix has no need to refuse it.
      .filter((value) => probing.senses.includes("logs") || !isHostile(probing, value, aim))
      .map((value) => ({
        value: probing.throughBrowser ? withOwnOrigin(value, explorer) : value,
        origin,
        standing,
      }));
  vouched.push(
    ...from("an example in the docs", "plausible", [
      ...examples(false),
      ...blocks,
      ...documentedFor(arrival, explorer),
    ]),
    ...from("an example in the docs", "plausible", examples(true)).map((each) => ({ ...each, mayBeRefused: true })),
    ...documents.map((value): VouchedValue => ({ value, origin: "a shipped file", standing: "plausible" })),
    ...from("offered by the service's own pages", "established", offeredFor(arrival, explorer)),
  );

  const listings = groups.filter(
    ({ origin, values }) => origin.startsWith("listed") && values.some((value) => served.includes(value)),
  );
  // Where the service lists the folder, what it leaves out may be left out on purpose.
  if (listings.length > 0) vouched.push(...listings.flatMap((group) => valuesOf(group, true)));
  else
    vouched.push(...from(probing.looksUp ? "a file in the served folder" : "a shipped sample", "established", served));

  // Base shows which values are meant for this slot, by answering them with more than it has for nonsense.
  if (input.readBack.length === 0 && arrival.seen && served.length === 0) {
    const found = async (values: VouchedValue[]): Promise<VouchedValue[]> => {
      const some: VouchedValue[] = [];
      for (const candidate of values) if (await finds(candidate.value)) some.push(candidate);
      return some;
    };
    for (const group of canFind ? groups.filter((candidate) => !isSameKind(candidate)) : []) {
      const tried = interestingFirst(valuesOf(group)).slice(0, MAX.perGroup);
      if ((await found(tried)).length * 2 >= tried.length) vouched.push(...valuesOf(group, true));
    }
    if (!probing.looksUp) {
      const lines = from("an example in the docs", "plausible", linesNear(arrival, explorer));
      const shipped = groups.flatMap((group) =>
        valuesOf(group).map((each) => ({ ...each, standing: "plausible" as const })),
      );
      vouched.push(...(await takenAmong([...lines, ...interestingFirst(shipped)], arrival, target, explorer)));
    }
    const quoted = interestingFirst(from("quoted in the docs or a comment", "plausible", quotedValues(aim, explorer)));
    const coverage = explorer.coverageOf(target);
    const more = (): string => `more quoted values in ${displaySlot(input.action, slot)}`;
    for (const candidate of coverage.atMost(quoted, MAX.perGroup * 3, "ordinary", more)) {
      const [whole] = await found([candidate]);
      vouched.push(...(whole ? [whole] : await found(asPartOf(textOf(aim.sample), candidate))));
    }
  }
  vouched.push(...(await sampleFilesFor(arrival, known, target, explorer)));
  const isSurer = (a: VouchedValue, b: VouchedValue): number =>
    byStanding(a, b) || Number(Boolean(a.mayBeRefused)) - Number(Boolean(b.mayBeRefused));
  const best = firstOfEach(vouched.toSorted(isSurer), ({ value }) => value);
  return explorer
    .coverageOf(target)
    .atMost(interestingFirst(best), MAX.values, "ordinary", () => `more values in ${displaySlot(input.action, slot)}`);
}

/** Requests come to the sandbox's service without a port. An origin that the code knows by name is another service's. */
function withOwnOrigin(address: string, { plan }: Explorer): string {
  const isNamed = (origin: string): boolean =>
    [...plan.project.sources.values()].some((text) => quotedStrings(text).some((found) => found.text === origin));
  return address.replace(/^http:\/\/localhost:\d+/, (origin) => (isNamed(origin) ? origin : "http://localhost"));
}

/** The docs quote the names of fields too, and those may well be columns. */
function quotedValues({ code }: Aim, { tried, plan }: Explorer): string[] {
  const names = new Set(tried.flatMap((other) => slotsOf(other.input.action).map(({ name }) => name)));
  const texts = [...plan.project.docs.values(), ...(code.match(/(?<=^\s*(\/\/|#|\*) ).*/gm) ?? [])];
  return distinct(documentedValues(texts)).filter((value) => !names.has(value));
}

/** The docs may show only a part of a value, which then takes the place of a number in the ordinary one. */
function asPartOf(sample: string, part: VouchedValue): VouchedValue[] {
  const value = sample.replace(/(?<!\S)\d\S*/, () => part.value);
  return /^\d/.test(part.value) && value !== sample && value !== part.value ? [{ ...part, value }] : [];
}

/** The values that are shipped or listed in one column with this one. */
export function shippedBeside(
  known: Value | undefined,
  aim: Aim,
  { probing }: Target,
  { groups }: Explorer,
): VouchedValue[] {
  const column = groups.filter(
    ({ values, onlyExamples }) =>
      !onlyExamples && typeof known === "string" && known.length > 2 && values.includes(known),
  );
  const others = column
    .flatMap((group) => valuesOf(group))
    .filter(({ value }) => value !== known && !isHostile(probing, value, aim));
  return interestingFirst(others).slice(0, MAX.perGroup);
}

/** A value in a data file is legitimate beyond doubt only where base looks it up. */
function valuesOf({ origin, values }: ValueGroup, isStored = false): VouchedValue[] {
  const isListed = origin.startsWith("listed");
  return values.map((value) => ({
    value,
    origin: isListed ? origin : `shipped in ${origin}`,
    standing: isListed || isStored ? "established" : "plausible",
    isStored,
  }));
}

/** Values with more kinds of character, and longer ones, are the likeliest to meet a new guard. */
function interestingFirst(values: VouchedValue[]): VouchedValue[] {
  const oddness = ({ value }: VouchedValue): number =>
    new Set(value.match(/[^a-z]/g)?.map((character) => character.replace(/[A-Z]/, "A").replace(/\d/, "0"))).size +
    value.length / 1000;
  return values.toSorted((a, b) => oddness(b) - oddness(a));
}
