// The search fills in every field that the code might read. Only those that make a difference are worth probing.
import type { Action } from "../../model/action.ts";
import { eventsOf, type Outcome } from "../../model/outcome.ts";
import { isShown } from "../inputs/seed.ts";
import { type Slot, slotsOf, without } from "../inputs/slots.ts";
import type { Explorer, Tried } from "./explorer.ts";

const trimmedOf = new WeakMap<Tried, Promise<Tried>>();

/** A guessed input without the fields, the path and the given values that change nothing of what it does. */
export function trimmed(tried: Tried, explorer: Explorer): Promise<Tried> {
  if (!trimmedOf.has(tried)) trimmedOf.set(tried, trim(tried, explorer));
  return trimmedOf.get(tried) as Promise<Tried>;
}

async function trim(tried: Tried, explorer: Explorer): Promise<Tried> {
  const { seed } = tried;
  // A started service keeps what each of these inputs would write.
  const isAlone = seed.action.kind === "call" || (seed.action.kind === "http" && seed.action.mount !== undefined);
  const fields = slotsOf(seed.action).filter(
    ({ at }) => at.length === 2 && /^(query|headers|body|given)$/.test(`${at[0]}`),
  );
  if (isShown(seed) || !isAlone || (fields.length === 0 && seed.action.kind === "call")) return tried;

  const play = (action: Action): Promise<Outcome> => explorer.play(seed, action, { detailed: true });
  const again = await play(seed.action);
  // What differs from run to run, such as the time, cannot tell two inputs apart.
  const view = [whole, course].find((look) => look(again) === look(tried.outcome));
  if (!view) return tried;
  let best = tried;
  const keeps = async (action: Action, look = view): Promise<boolean> => {
    const outcome = await play(action);
    const isSame = look(outcome) === look(tried.outcome);
    if (isSame) best = { ...tried, seed: { ...seed, action }, outcome };
    return isSame;
  };
  const drop = async (some: Slot[]): Promise<void> => {
    if (some.length === 0 || explorer.exhausted || (await keeps(some.reduce(without, best.seed.action)))) return;
    if (some.length === 1) return;
    await drop(some.slice(0, some.length >> 1));
    await drop(some.slice(some.length >> 1));
  };
  await drop(fields);
  const { action } = best.seed;
  if (action.kind !== "http" || action.path.length === 0 || (await keeps({ ...action, path: [] }))) return best;
  for (const length of [1, 2].filter((fewer) => fewer + 1 < action.path.length))
    if (await keeps({ ...action, path: action.path.slice(-length) }, course)) break;
  return best;
}

function course(outcome: Outcome): string {
  const blocks = eventsOf(outcome, "block").map(({ id }) => id);
  return JSON.stringify([outcome.ending, outcome.replies[0]?.status, blocks, eventsOf(outcome, "line").length]);
}

function whole(outcome: Outcome): string {
  const [reply] = outcome.replies;
  const atLine = eventsOf(outcome, "line").map(({ values }) => values);
  return course(outcome) + JSON.stringify([atLine, reply?.text, reply?.value, reply?.headers.location]);
}
