// One input gets to the line by one way. The code's own comparisons show what leads down the others.
import type { Action } from "../../model/action.ts";
import { firstOfEach, grouped } from "../../model/groups.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import type { Input } from "../inputs/input.ts";
import { type Slot, slotsOf, valueAt, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { worked } from "../preserve/answers.ts";
import type { Arrival } from "./arrival.ts";
import type { Explorer, Tried } from "./explorer.ts";
import { materialFor } from "./material.ts";
import { otherBranches } from "./mutations.ts";
import { reaches } from "./progress.ts";

export interface Branch {
  tried: Tried;
  /** The new block of base's that it runs before the line: one that makes a value for the line, or another. Or it has a value that base names in a comparison. */
  takes: "feeding block" | "named value" | "other block" | undefined;
  /** It works on head, and runs a block on its way, on either revision, that no input before it had. */
  isNewWay: boolean;
}

/** How many inputs are tried while a block that matters has not run, and otherwise. */
const BUDGET = { wanted: 240, spare: 40 };
const MOST_COST = 3;
const MAX_STARTS = 4;

/** The inputs that get to the line by other branches of either revision. Both play each, so their states stay alike. */
export async function branchesTo(
  target: Target,
  arrivals: Arrival[],
  explorer: Explorer,
  absent: (action: Action) => Slot[],
): Promise<Branch[]> {
  const coverage = explorer.coverageOf(target);
  const material = await materialFor(explorer, target, absent);
  const [known, made] = [new Set<string>(), new Set<string>()];
  const queue: { input: Input; mutations: Iterator<Action> }[] = [];
  const branches: Branch[] = [];
  let spent = 0;

  const visit = async (input: Input): Promise<Branch | undefined> => {
    if (made.size === made.add(JSON.stringify(input.action)).size) return undefined;
    const [tried, head] = await Promise.all([
      explorer.try(input),
      coverage.seesHead ? explorer.harnesses.head.play(input, input.action, { detailed: true }) : undefined,
    ]);
    // A block that decides the verdict is worth some slow inputs.
    spent += Math.min(explorer.costOf(tried.trace), coverage.wantsMore ? MOST_COST : Infinity);
    if (!reaches(tried.trace, target)) return undefined;
    if (head) coverage.noteHead(head);
    const ofFix = head ? coverage.changedIn(head) : [];
    const fresh = [...beforeLine(tried.trace, target), ...ofFix.map(({ id }) => `fix ${id}`)].filter(
      (feature) => known.size < known.add(feature).size,
    );
    if (fresh.length === 0) return undefined;
    queue.push({ input, mutations: otherBranches(input.action, [tried.trace, ...(head ? [head] : [])], material) });
    const isNamed = matchesIn(input.action, tried.trace).some((id) => fresh.includes(`operand ${id}`));
    const feeds = coverage.feeding.some(({ id }) => fresh.includes(`block ${id}`));
    return {
      tried,
      takes: feeds
        ? "feeding block"
        : isNamed
          ? "named value"
          : fresh.some((feature) => feature.startsWith("block"))
            ? "other block"
            : undefined,
      isNewWay: (!head || worked(head)) && fresh.some((feature) => !feature.startsWith("operand")),
    };
  };

  const starts = firstOfEach(arrivals, ({ input }) => JSON.stringify(input.action)).map(({ input }) => input);
  for (const input of starts.slice(0, MAX_STARTS)) await visit(input);
  // The repository's own inputs may take other branches already.
  const shown = explorer
    .reaching(target)
    .filter(({ trace }) => beforeLine(trace, target).some((one) => !known.has(one)));
  for (const { input } of shown.slice(0, MAX_STARTS * 2)) branches.push(...[(await visit(input)) ?? []].flat());
  // An empty text is the commonest value that code treats apart, so it does not wait for its turn.
  for (const { input, slot } of target.probing.slotless
    ? []
    : arrivals.filter(({ seen }) => seen).slice(0, MAX_STARTS)) {
    const isText = typeof valueAt(input.action, slot) === "string" && !slot.place.startsWith("path");
    const empty = isText && (await visit({ ...input, action: withValue(input.action, slot, ""), standing: "guessed" }));
    if (empty) branches.push(empty);
  }
  const spare = target.probing.slotless ? 0 : BUDGET.spare;
  while (spent < (coverage.wantsMore ? BUDGET.wanted : spare) && !explorer.exhausted) {
    const parent = queue.shift();
    if (!parent) break;
    const next = parent.mutations.next();
    if (next.done) continue;
    queue.push(parent);
    branches.push(...[(await visit({ ...parent.input, action: next.value, standing: "guessed" })) ?? []].flat());
  }
  return branches;
}

function beforeLine({ events }: Trace, target: Target): string[] {
  const end = events.findIndex((event) => event.type === "line" && event.id === target.id);
  return events
    .slice(0, end)
    .flatMap((event) => (event.type === "block" || event.type === "operand" ? `${event.type} ${event.id}` : []));
}

/** The comparisons that found one of the input's texts on both sides. */
function matchesIn(action: Action, trace: Trace): number[] {
  const own = slotsOf(action).map((slot) => valueAt(action, slot));
  return grouped(eventsOf(trace, "operand"), ({ id }) => `${id}`).flatMap(([left, right]) => {
    const [text] = left?.texts ?? [];
    return left && left.texts.length === 1 && right?.texts.join() === text && own.includes(text) ? left.id : [];
  });
}
