// The search fills in every field that the code might read. Only those that make a difference are worth probing.
import type { Action } from "../../model/action.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import { isShown } from "../inputs/input.ts";
import { type Slot, slotsOf, unknownField, without, withValue } from "../inputs/slots.ts";
import type { Explorer, Tried } from "./explorer.ts";

const trimmedOf = new WeakMap<Tried, Promise<Tried>>();

/** A guessed input without the fields, the path and the given values that change nothing of what it does. */
export function trimmed(tried: Tried, explorer: Explorer): Promise<Tried> {
  if (!trimmedOf.has(tried)) trimmedOf.set(tried, trim(tried, explorer));
  return trimmedOf.get(tried) as Promise<Tried>;
}

async function trim(tried: Tried, explorer: Explorer): Promise<Tried> {
  const { input } = tried;
  // A started service keeps what each of these inputs would write.
  const isAlone = input.action.kind === "call" || (input.action.kind === "http" && input.action.mount !== undefined);
  const fields = slotsOf(input.action).filter(
    ({ at }) => at.length === 2 && /^(query|headers|body|given)$/.test(`${at[0]}`),
  );
  if (isShown(input) || !isAlone || (fields.length === 0 && input.action.kind === "call")) return tried;

  const play = (action: Action): Promise<Trace> => explorer.play(input, action, { detailed: true });
  const again = await play(
    input.action.kind === "http" ? withValue(input.action, unknownField("query"), "1") : input.action,
  );
  // What differs from run to run, such as the time, or repeats any field whatever, cannot tell two inputs apart.
  const view = [whole, course].find((look) => look(again) === look(tried.trace));
  if (!view) return tried;
  let best = tried;
  const keeps = async (action: Action, look = view): Promise<boolean> => {
    const trace = await play(action);
    const isSame = look(trace) === look(tried.trace);
    if (isSame) best = { ...tried, input: { ...input, action }, trace };
    return isSame;
  };
  const drop = async (some: Slot[]): Promise<void> => {
    if (some.length === 0 || explorer.exhausted || (await keeps(some.reduce(without, best.input.action)))) return;
    if (some.length === 1) return;
    await drop(some.slice(0, some.length >> 1));
    await drop(some.slice(some.length >> 1));
  };
  await drop(fields);
  const { action } = best.input;
  if (action.kind !== "http" || action.path.length === 0 || (await keeps({ ...action, path: [] }))) return best;
  for (const length of [1, 2].filter((fewer) => fewer + 1 < action.path.length))
    if (await keeps({ ...action, path: action.path.slice(-length) }, course)) break;
  return best;
}

function course(trace: Trace): string {
  const blocks = eventsOf(trace, "block").map(({ id }) => id);
  return JSON.stringify([trace.ending, trace.replies[0]?.status, blocks, eventsOf(trace, "line").length]);
}

function whole(trace: Trace): string {
  const [reply] = trace.replies;
  const atLine = eventsOf(trace, "line").map(({ values }) => values);
  return course(trace) + JSON.stringify([atLine, reply?.text, reply?.value, reply?.headers.location]);
}
