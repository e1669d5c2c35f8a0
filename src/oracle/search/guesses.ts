import type { Value } from "../../model/action.ts";
import { remembered } from "../../syntax/remembered.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { isHostile } from "../../weaknesses/probing.ts";
import type { Target } from "../plan.ts";
import type { ValueGroup } from "../discover/shipped-values.ts";

/** What a field's name says of its form. */
const BY_NAME: [RegExp, Value[]][] = [
  [/mail/i, ["sample@example.test"]],
  [
    /(^|_|[a-z])(id|Id)$|count|limit|page|size|amount|quantity|number|year|age$|width|height|price|total|offset|lines|days/,
    [1, "1"],
  ],
  [/date|^(from|to|since|until|day)$/i, ["2024-01-15"]],
  [/^port$|_port$|Port$/, [80]],
  [/^(\w+_)?host(name)?$/i, ["example.test"]],
  [/passw/i, ["Sample-passw0rd!"]],
  [/url|uri|link|href|hook|endpoint/i, ["https://example.test/page"]],
  [/^(tags|items|ids|files)$/i, [["sample"]]],
];
const MAX_KNOWN = 6;

/** A search asks for the same few names thousands of times. Its list of groups only ever grows. */
const namesakes = new WeakMap<ValueGroup[], Map<string, ValueGroup[]>>();

export function sameName(one: string, other: string): boolean {
  const name = bare(one);
  return name !== "" && name === bare(other);
}

function bare(name: string): string {
  return name.toLowerCase().replace(/^x-|[^a-z]|s$/g, "");
}

/** Ordinary values to try in a field, likeliest first. */
export function guessesFor(name: string, { probing, scene }: Target, groups: ValueGroup[]): Value[] {
  const known = remembered(namesakes, groups, `${groups.length} ${name}`, () => [
    ...groups.filter((group) => sameName(group.name, name)),
    ...groups.filter((group) => group.name.length > 1 && name.toLowerCase().endsWith(group.name.toLowerCase())),
  ]).flatMap(({ values }) => values.slice(0, 3));
  return distinct([
    ...distinct(known).slice(0, MAX_KNOWN),
    ...BY_NAME.flatMap(([pattern, values]) => (pattern.test(name) ? values : [])),
    ...probing.samples(scene),
    "sample",
  ]);
}

/** The likeliest guess that is no list or object. */
export function plainestOf(guesses: Value[]): Value {
  return guesses.find((guess) => typeof guess !== "object") ?? "sample";
}

/** Values for a field that the likely ones did not get past: what the code compares against, and the shipped data. */
export function longShots({ scene, probing }: Target, groups: ValueGroup[], files: string[]): Value[] {
  // Nothing that climbs out of a folder, or names one from the root: a guess may land in any operation.
  const harmless = scene.constants
    .filter((text) => !/^\/|\.\.|^~/.test(text) && !isHostile(probing, text, scene))
    .slice(0, 40);
  const names = files
    .filter((file) => file.includes("/"))
    .slice(0, 30)
    .map((file) => file.slice(file.lastIndexOf("/") + 1));
  const stems = names.map((name) => name.replace(/\.\w+$/, ""));
  return distinct([...harmless, ...groups.slice(-30).flatMap(({ values }) => values.slice(0, 1)), ...names, ...stems]);
}
