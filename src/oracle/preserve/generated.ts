import { posix } from "node:path";
import { type Action, asSpecial, isRecord, type Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { archivesLike, namesAround } from "../../weaknesses/grammar/ordinary.ts";
import { distinct, textOf } from "../../weaknesses/grammar/text.ts";
import { isHostile } from "../../weaknesses/probing.ts";
import type { Approach } from "../attack/approach.ts";
import { codeSpans } from "../discover/documented.ts";
import type { Project } from "../discover/project.ts";
import { namesTestServer } from "../discover/recording.ts";
import { isShown } from "../inputs/input.ts";
import { keyOf } from "../inputs/keys.ts";
import { type Slot, slotsOf, valueAt, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { worked } from "./answers.ts";
import { GUESS, type Provenance, type Use, useOf } from "./use.ts";

// Ordinary inputs that the repository does not show, made like those that it does.

/** The steps, one of them, its verb and a position. */
const ARGUMENT_DEPTH = 4;
const RELATIVE_FOLDER = "sample-folder";

function source(generated: Use["generated"] = {}): Provenance {
  return { standing: "plausible", origin: "made like the field's known values", generated };
}

/** Values that people really send, in place of the ordinary one. */
export function generatedUses(
  approach: Approach,
  known: Pick<Use, "action" | "standing" | "generated">[],
  { probing }: Target,
): Use[] {
  const { input, slot, aim } = approach;
  if (!approach.seen || slot.place === "stand-in" || namesTestServer(input.action)) return [];
  const seen = known.flatMap(({ action, standing, generated }) => {
    const value = standing === "guessed" || generated ? undefined : valueAt(action, slot);
    return typeof value === "string" && keyOf(action) === aim.entry ? value : [];
  });
  const uses = (probing.ordinary?.(aim, seen) ?? []).map(({ value, ...generated }) =>
    useOf(input, withValue(input.action, slot, value), source(generated), approach),
  );
  // Browsers and caches add a query to any address.
  if (input.action.kind !== "http" || !slot.place.startsWith("path")) return uses;
  const action = { ...input.action, query: { ...input.action.query, v: "2" } };
  return [...uses, useOf(input, action, isShown(input) ? source() : GUESS)];
}

/** The ordinary value with a harmless name in it that holds a word which the fix looks for. */
export function lookalikeUses(approach: Approach, { probing }: Target): Use[] {
  const { input, slot, aim, seen } = approach;
  const { sample } = aim;
  // A name that is looked up has to exist, and a secret is bound to be treated otherwise.
  if (!seen || slot.place === "stand-in" || probing.comparable || (probing.senses.includes("files") && probing.vouched))
    return [];
  const within = (name: string): Value[] => {
    if (typeof sample === "string") return URL.canParse(sample) ? [] : [sample.replace(/[a-z]{2,}/i, name)];
    return isRecord(sample) && !asSpecial(sample) ? [{ ...sample, [name]: "sample" }] : [];
  };
  const values = namesAround(aim)
    .flatMap(within)
    .filter((value) => value !== sample);
  return values.map((value) => useOf(input, withValue(input.action, slot, value), source(), approach));
}

/** Other forms of the ordinary archive, and the ordinary input for the next rows of a table, or with a relative folder. */
export function relatedUses(approach: Approach, { docs }: Project): Use[] {
  const { input, slot, aim } = approach;
  const spans = asSpecial(aim.sample) ? [...docs.values()].flatMap(codeSpans) : [];
  const names = distinct(spans.filter((span) => /^\w+(\/[^\s/]*\w[^\s/]*)+\.\w+$/.test(span)));
  const archives = archivesLike(aim.sample, names).map((archive) => withValue(input.action, slot, archive));
  const rows = (isShown(input) && input.action.kind === "http" ? slotsOf(input.action) : [])
    .filter((other) => other.at.join() !== slot.at.join() && valueAt(input.action, other) === 1)
    .flatMap((other) => [2, 3].map((number) => withValue(input.action, other, number)));
  const folders = slotsWithFolder(input.action).map((other) => ({
    ...withValue(input.action, other, RELATIVE_FOLDER),
    files: {
      ...input.action.files,
      [posix.join(aim.workingFolder, RELATIVE_FOLDER, "sample.txt")]: "Text of sample.txt\n",
    },
  }));
  return [...archives, ...rows, ...folders].map((action) => useOf(input, action, source({ isKnown: true }), approach));
}

/** The texts that the docs quote as people write them. Nothing ties them to this slot, so only an altered one counts. */
export function quotedTextUses(approach: Approach, { probing }: Target, { docs }: Project): Use[] {
  const { input, slot, aim, marked } = approach;
  if (!approach.seen || slot.place === "stand-in" || !worked(marked) || probing.comparable) return [];
  const texts = distinct([...docs.values()].flatMap(codeSpans)).filter(
    (text) => /^\p{Lu}\p{Ll}+ \S/u.test(text) && !/^\w+ [:<]/.test(text) && !isHostile(probing, text, aim),
  );
  const provenance = { ...source({ mayBeRefused: true }), origin: "quoted in the docs" };
  return /^(\/|\w+:)/.test(textOf(aim.sample))
    ? []
    : texts.map((text) => useOf(input, withValue(input.action, slot, text), provenance, approach));
}

/** For a function that takes an object: each shipped document whose values are of the same kinds. */
export function documentUses(approach: Approach, { probing }: Target, { data }: Project): Use[] {
  const { input, slot, aim, seen } = approach;
  const kindsIn = (value: Value | undefined): string =>
    isRecord(value) && !asSpecial(value)
      ? distinct(Object.values(value).map((item) => typeof item))
          .sort()
          .join()
      : "";
  // Only a part of the argument may get to the line.
  const argument = { ...slot, at: slot.at.slice(0, slot.at[0] === "steps" ? ARGUMENT_DEPTH : undefined) };
  const kinds = kindsIn(valueAt(input.action, argument));
  if (!seen || slot.place !== "argument" || kinds === "") return [];
  return [...data].flatMap(([file, text]) => {
    const document = file.endsWith(".json") && !isHostile(probing, text, aim) ? parseJson(text) : undefined;
    const provenance = { standing: "plausible", origin: `shipped in ${file}` } as const;
    return document && kindsIn(document) === kinds
      ? useOf(input, withValue(input.action, argument, document), provenance)
      : [];
  });
}

/** The arguments that are given the sample folder, which has an absolute path. */
function slotsWithFolder(action: Action): Slot[] {
  return (action.kind === "call" ? action.steps : []).flatMap((step, index) =>
    Object.entries(step).flatMap(([verb, given]: [string, Value]) =>
      (Array.isArray(given) ? given : []).flatMap((value, position): Slot[] =>
        asSpecial(value)?.$fixtrial === "folder"
          ? [{ at: ["steps", index, verb, position], place: "argument", name: "" }]
          : [],
      ),
    ),
  );
}
