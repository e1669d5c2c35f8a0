import { firstOfEach } from "../../model/groups.ts";
import { textOf } from "../../weaknesses/grammar/text.ts";
import { type Aim, isHostile } from "../../weaknesses/probing.ts";
import { codeBlocks } from "../discover/documented.ts";
import { displaySlot } from "../inputs/display.ts";
import { valueAt, without, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "../search/arrival.ts";
import { Explorer } from "../search/explorer.ts";
import { isErrorPage, lacksFile, reaches } from "../search/progress.ts";
import { type Fact, factsOf, missingFrom, withoutEcho, worked } from "./answers.ts";
import { isNamedWithField } from "./examples.ts";

// Base shows which of the repository's values are meant for a slot, by what it does with them and not with nonsense.

const MOST_LOOKUPS = 160;

/** Tells whether base answers a value with something that it does not have for nonsense of the same shape. */
export function finder(
  arrival: Arrival,
  { mark, sample, ordinary }: Aim,
  target: Target,
  explorer: Explorer,
): (value: string) => Promise<boolean> {
  const { input, slot } = arrival;
  let spent = 0;
  const beyondEcho = async (value: string): Promise<Fact[]> => {
    spent += 1;
    const action = withValue(input.action, slot, value);
    const trace = await explorer.play(input, action, { detailed: true });
    // An error page may be a success too.
    const isFound = worked(trace) && (value === mark || !lacksFile(action, trace));
    // What the input writes to a file, it has not found.
    return isFound ? withoutEcho(factsOf(trace), value).filter(({ at }) => !at.startsWith("/")) : [];
  };
  let plain: Promise<Fact[]> | undefined;
  let usual: typeof plain;
  return async (value) => {
    const isOver = spent > MOST_LOOKUPS || explorer.exhausted;
    if (isOver) noteUntried(arrival, target, explorer);
    if (isOver || !/[\p{L}\d]/u.test(value)) return false;
    const nothing = await (plain ??= beyondEcho(mark));
    const found = await beyondEcho(value);
    if (missingFrom(nothing, found).length === 0) return false;
    // What the ordinary value gives too, as rows in another order, this one did not find.
    const same = value === textOf(sample) ? [] : await (usual ??= beyondEcho(textOf(sample)));
    const isAsUsual = (facts: Fact[]): boolean =>
      facts.length === found.length && missingFrom(facts, found).length === 0;
    const isOther = valueAt(input.action, slot) !== value;
    // An answer that is only the value taken apart has as many items as the ordinary one's, and is still its own.
    const hasData = found.some(({ kind }) => kind !== "item");
    if (hasData && (isAsUsual(same) || (isOther && isAsUsual(withoutEcho(factsOf(ordinary), value))))) return false;
    // Rows that base also gives without the field were at most put in another order.
    const bare = without(input.action, slot);
    const unasked =
      hasData && bare !== input.action ? factsOf(await explorer.play(input, bare, { detailed: true })) : [];
    if (hasData && isAsUsual(withoutEcho(unasked, value))) return false;
    // A checksum or a word count differs for every input, and finds nothing.
    return (
      missingFrom(
        nothing,
        await beyondEcho(
          value.replace(/\p{L}/u.test(value) ? /\p{L}/gu : /\d/g, (_, at: number) => "qzxj".charAt(at % 4)),
        ),
      ).length === 0
    );
  };
}

/** Where base refuses nonsense: the values that it takes, and no longer takes once their last word is misspelt. */
export async function takenAmong<Candidate extends { value: string }>(
  candidates: Candidate[],
  arrival: Arrival,
  target: Target,
  explorer: Explorer,
): Promise<Candidate[]> {
  // The mark itself is the name of a function.
  const nonsense = `${target.scene.mark}q`;
  if (await works(nonsense, arrival, target, explorer)) return [];
  const taken: Candidate[] = [];
  for (const [index, candidate] of firstOfEach(candidates, ({ value }) => value).entries()) {
    if (index >= MOST_LOOKUPS || explorer.exhausted) {
      noteUntried(arrival, target, explorer);
      break;
    }
    const misspelt = candidate.value.replace(/\p{L}+(?=\P{L}*$)/u, nonsense);
    if (
      (await works(candidate.value, arrival, target, explorer)) &&
      !(await works(misspelt, arrival, target, explorer))
    )
      taken.push(candidate);
  }
  return taken;
}

/**
 * The files that base works with, of those that the docs name with this field, or anywhere if it takes lines or refuses
 * nonsense. Where it does both, the docs' blocks that it takes are meant for it too.
 */
export async function sampleFilesFor(
  arrival: Arrival,
  known: Set<string>,
  target: Target,
  explorer: Explorer,
): Promise<{ value: string; origin: string; standing: "plausible" }[]> {
  const takesLines = [...known].some((text) => text.trim().includes("\n"));
  const { samples, docs } = explorer.plan.project;
  const { probing, scene } = target;
  if (!arrival.seen) return [];
  const isStrict =
    (takesLines || samples.size > 0) && !(await works(`${scene.mark}\n${scene.mark}`, arrival, target, explorer));
  // Where the line is about files, the docs give the file's name as the value.
  const isMeant = (file: string): boolean =>
    takesLines ||
    (!probing.readsFileNames && !probing.vouched && (isStrict || isNamedWithField(file, arrival, explorer)));
  const harmless = [...samples].filter(([file, text]) => isMeant(file) && !isHostile(probing, text, scene));
  const blocks = takesLines && isStrict ? codeBlocks(docs) : [];
  const texts = [
    ...harmless.map(([file, value]) => ({ value, origin: `the text of ${file}` })),
    ...blocks
      .filter((block) => !isHostile(probing, block, scene))
      .map((block) => ({ value: withoutIndent(block), origin: "an example in the docs" })),
  ];
  const found = [];
  for (const text of texts)
    if (await works(text.value, arrival, target, explorer)) found.push({ ...text, standing: "plausible" as const });
  return found;
}

function withoutIndent(block: string): string {
  return /^( {4}|\t)/.test(block) ? block.replace(/^( {4}|\t)/gm, "") : block;
}

async function works(value: string, { input, slot }: Arrival, target: Target, explorer: Explorer): Promise<boolean> {
  const action = withValue(input.action, slot, value);
  const trace = await explorer.play(input, action, { detailed: true });
  return worked(trace) && reaches(trace, target) && !isErrorPage(action, trace, target, explorer.plan);
}

function noteUntried({ input, slot }: Arrival, target: Target, explorer: Explorer): void {
  explorer.coverageOf(target).cut("ordinary", `more shipped values in ${displaySlot(input.action, slot)}`);
}
