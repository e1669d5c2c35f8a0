// Two runs of one revision may differ too, so a difference counts only as far as it repeats.
import { lingerMsFor } from "../attack/late.ts";
import type { Pair } from "../harness/harnesses.ts";
import type { Standing } from "../inputs/input.ts";
import type { Target } from "../plan.ts";
import type { Explorer } from "../search/explorer.ts";
import { callsOf, type Fact, factsOf, missingFrom } from "./answers.ts";
import { type Compared, Comparer } from "./compare.ts";

/**
 * Further differences of one kind change no verdict, so nobody waits for their late work. A rejection lists several
 * inputs, and a question one.
 */
const ENOUGH_OF_A_KIND: Record<Standing, number> = { established: 5, plausible: 1, guessed: 1 };

/**
 * Plays everything again, on a second build and run of base and on head as it was written. The order stays, since a
 * difference may show only after another input.
 */
export async function withoutNoise(
  results: Compared[],
  branches: Compared[][],
  target: Target,
  { plan, harnesses }: Explorer,
): Promise<Compared[]> {
  const suspects = new Set(branches.flat());
  if (suspects.size === 0) return results;
  const played = results.slice(0, results.findLastIndex((compared) => suspects.has(compared)) + 1);
  const needsBuild = [...suspects].some(({ lacking }) => lacking.some(({ kind }) => kind !== "form"));
  const control = await harnesses.control(
    played.map(({ use }) => use.action),
    needsBuild,
  );
  const quick = new Comparer(target, plan, control);
  const patient = new Comparer(target, plan, control, { lingerMs: lingerMsFor(target).suspect });
  const repeated = new Map<Compared, Compared>();
  try {
    for (const first of played) {
      // A write that only base takes would leave the revisions with different data.
      if (!suspects.has(first) && !/kept|reworded/.test(first.result)) continue;
      // Work that the fix only puts off is done by the time that a patient run ends.
      const isOfWork = suspects.has(first) && first.lacking.some(({ kind }) => kind === "form");
      const isSpared = isOfWork && standingBeside(first, branches, repeated) >= ENOUGH_OF_A_KIND[first.use.standing];
      const again = await (isOfWork && !isSpared ? patient : quick).compare(first.use, first.failsQuietly);
      if (suspects.has(first))
        repeated.set(first, { ...repeatedPart(first, again), ...(isSpared && { certain: false }) });
    }
    for (const [first, part] of repeated) {
      if (!differsInCallsAlone(part)) continue;
      repeated.set(first, await withOwnCalls(part, control, quick));
      // One difference that stands settles the verdict, and each look costs two fresh processes.
      if (repeated.get(first)?.result === "differs") break;
    }
  } finally {
    await closeBoth(control);
  }
  return results.map((first) => repeated.get(first) ?? first);
}

/** How many differences have repeated that take the same branch of the fix, and weigh as much as this one. */
function standingBeside(first: Compared, branches: Compared[][], repeated: Map<Compared, Compared>): number {
  const same = (branches.find((branch) => branch.includes(first)) ?? []).flatMap((other) => repeated.get(other) ?? []);
  return same.filter(
    (other) =>
      other.result === first.result &&
      other.use.standing === first.use.standing &&
      other.certain === first.certain &&
      !differsInCallsAlone(other),
  ).length;
}

async function closeBoth({ base, head }: Pair): Promise<void> {
  await Promise.all([base.close(), head.close()]);
}

function differsInCallsAlone({ result, lacking, extra, base, head }: Compared): boolean {
  return result === "differs" && missingFrom([...callsOf(base), ...callsOf(head)], [...lacking, ...extra]).length === 0;
}

/** A client that an earlier input opened may go on calling, so the input is played in fresh processes as well. */
async function withOwnCalls(compared: Compared, control: Pair, comparer: Comparer): Promise<Compared> {
  await closeBoth(control);
  const { base, head, result } = await comparer.compare(compared.use);
  // A call of its own that base made and head left out is lost, though a fresh head makes it.
  const made = new Set(callsOf(compared.head).map(({ text }) => text));
  const isLost = callsOf(base).some(({ text }) => !made.has(text));
  const isAlike = /kept|reworded/.test(result) || (result === "idle" && callsOf(head).length === 0);
  return isAlike && !isLost ? { ...compared, result } : compared;
}

/** The part of a difference that a second run of both revisions shows too. */
function repeatedPart(first: Compared, again: Compared): Compared {
  if (/kept|reworded/.test(again.result)) return { ...first, result: "kept" };
  // A control that ends in some third way neither confirms the difference nor clears the fix.
  if (again.result !== first.result) return { ...first, certain: false };
  if (first.result === "refused") return first;
  const common = (ours: Fact[], theirs: Fact[]): Fact[] => missingFrom(missingFrom(theirs, ours), ours);
  const lacking = common(first.lacking, again.lacking);
  // Where base has a value that changes from build to build, head has one in its place.
  const noise = missingFrom(factsOf(again.base), factsOf(first.base)).length;
  const extra = common(first.extra, again.extra);
  const isNoise = lacking.length === 0 && extra.length <= noise;
  return { ...first, lacking, extra, result: isNoise ? "kept" : "differs" };
}
