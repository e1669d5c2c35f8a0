import type { Action } from "../../model/action.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import type { Slot } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Explorer, Tried } from "./explorer.ts";
import { materialFor } from "./material.ts";
import { mutationsOf } from "./mutations.ts";
import { COMPLETE, WORKING } from "./progress.ts";

export interface Steering {
  /** How many inputs may be tried. Each step forward renews a part of it. */
  budget: number;
  absent?: (action: Action) => Slot[];
  /** By default, how near an input is to working at the line. */
  score?: (action: Action, trace: Trace) => number;
}

interface Candidate {
  tried: Tried;
  score: number;
  mutations: Iterator<Action>;
}

/** The most that renewals can add to a budget, as a multiple of it. */
const MOST_RENEWED = 4;
/** How many inputs may go into mending the faults of one that works at the line already. */
const POLISHING = 30;

/**
 * Changes the input that has got furthest, until one is complete. An input that gets no further is built on too when
 * it runs, asks for or compares something new. Gives the best that it found.
 */
export async function steer(
  explorer: Explorer,
  target: Target,
  starts: Tried[],
  steering: Steering,
): Promise<Tried | undefined> {
  const progress = explorer.progressTo(target);
  const { budget, absent = () => [], score = (action, trace) => progress.of(action, trace) } = steering;
  const material = await materialFor(explorer, target, absent);
  const [known, made] = [new Set<string>(), new Set<string>()];
  const queue: Candidate[] = [];
  let best: Candidate | undefined;
  /** Says whether it is the best so far. */
  const offer = (tried: Tried): boolean => {
    const {
      input: { action },
      trace,
    } = tried;
    const candidate = { tried, score: score(action, trace), mutations: mutationsOf(action, trace, material) };
    const isNew = featuresOf(action, trace).filter((feature) => known.size < known.add(feature).size).length > 0;
    const isBest = !best || candidate.score > best.score;
    made.add(JSON.stringify(action));
    if (isBest) best = candidate;
    if (isBest || isNew) queue.push(candidate);
    return isBest;
  };

  for (const start of starts) offer(start);
  const patience = (): number => (best && best.score > WORKING ? Math.min(budget, POLISHING) : budget);
  for (let [spent, sinceStep] = [0, 0]; sinceStep < patience() && spent < budget * MOST_RENEWED; ) {
    // Of equals, the newest and the oldest take turns: one goes deep, and the other leaves nothing out.
    const top = Math.max(...queue.map((candidate) => candidate.score));
    const parent = queue[spent % 2 === 0 ? "find" : "findLast"]((candidate) => candidate.score === top);
    if (!parent || !best || best.score >= COMPLETE || explorer.exhausted) break;
    const next = parent.mutations.next();
    if (next.done) queue.splice(queue.indexOf(parent), 1);
    if (next.done || made.size === made.add(JSON.stringify(next.value)).size) continue;
    const tried = await explorer.settle({ ...parent.tried.input, action: next.value, standing: "guessed" }, target);
    spent += 1;
    sinceStep = offer(tried) ? 0 : sinceStep + explorer.costOf(tried.trace);
  }
  return best?.tried;
}

/** Validation inside a package runs no block of the project's, but it does complain of something new. */
function featuresOf(action: Action, trace: Trace): string[] {
  const [reply] = trace.replies;
  const given = new Set(JSON.stringify(action).match(/[a-z]+/gi));
  const complaint = (Number(reply?.status) >= 400 && reply?.text.slice(0, 2000).match(/[a-z]+/gi)) || [];
  return [
    ...eventsOf(trace, "block").map(({ id }) => `block ${id}`),
    ...eventsOf(trace, "ask").map(({ name }) => `ask ${name}`),
    ...eventsOf(trace, "operand").map(({ id, texts }) => `operand ${id} ${texts.length > 0}`),
    `reply ${reply?.status} ${complaint.filter((word) => !given.has(word)).length}`,
  ];
}
