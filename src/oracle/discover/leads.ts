import type { Call } from "../../model/action.ts";
import type { Callable } from "../../model/agent.ts";
import type { Target } from "../plan.ts";
import { runtimeFor } from "../../languages/runtimes.ts";

/** A function to call, and the calls that lead to it. */
export interface Lead {
  call: Call;
  callable: Callable;
  /** Lower is likelier to reach the line. */
  cost: number;
  depth: number;
}

/** The cost of a function that no chain of names ties to the line. */
export const UNRELATED = 8;
/** A function that costs less holds the line, or is a call or two away from it. */
export const NEAR = 3;
/** The distance of a function that only the fix ties to the line. */
const CHANGED = 4;
const MAX_UNRELATED = 12;
/** A parser picks its handlers from a table, so no chain of names leads from these functions to the line. */
const FRONT_DOOR = /^([a-z]+_)?(loads?|parse|render|decode)$/;

/** The functions worth calling, each with how far it seems to be from the line. */
export function leadsFrom(
  call: Call,
  callables: Callable[],
  depth: number,
  prototypes: boolean,
  target: Target,
  makersCost = 0,
): Lead[] {
  const distances = new Map([
    ...[...target.flow.changed].map((name) => [name, CHANGED] as const),
    ...target.flow.distances,
  ]);
  const leads = callables
    .filter(({ steps }) => prototypes || !steps.some((step) => "get" in step && /^prototype$|^_[a-z]/.test(step.get)))
    .map((callable) => {
      const { unexported } = callable;
      const mentioned = (callable.source.match(/[\w$]+/g) ?? []).map((word) => (distances.get(word) ?? UNRELATED) + 1);
      const isDoor = runtimeFor(target.scene.language).hasRegistries && depth === 0 && callable.steps.length === 1;
      if (isDoor && FRONT_DOOR.test(nameOf(callable))) mentioned.push(1);
      const holdsLine = new RegExp(`__fixtrial\\d+h?\\(${target.id},`).test(callable.source);
      if (callable.hasTemplate) mentioned.push(0);
      // What a function gives for its caller to call is as likely a way as that function was.
      const usable = depth > 0 && (callable.steps.length === 0 || callables.length === 1);
      // Methods of several types may share a name, and the one on the way names the next function.
      const isNamesake =
        Number(distances.get(nameOf(callable))) > 0 &&
        callable.parameters !== undefined &&
        callable.source !== "" &&
        Math.min(...mentioned) > Number(distances.get(nameOf(callable))) &&
        !target.flow.changed.has(nameOf(callable));
      const distance = holdsLine
        ? 0
        : Math.min(
            (distances.get(nameOf(callable)) ?? UNRELATED) + (isNamesake ? NEAR : 0),
            ...mentioned.filter(() => !isNamesake),
            usable ? makersCost : UNRELATED,
          );
      return {
        call: unexported ? { ...call, unexported } : call,
        callable,
        depth,
        cost: distance + depth * 0.3 + callable.steps.length * 0.1,
      };
    });
  return [
    ...leads.filter(({ cost }) => cost < UNRELATED),
    ...leads
      .filter(({ cost }) => cost >= UNRELATED && (depth > 0 || call.module === "."))
      .slice(0, depth === 0 ? MAX_UNRELATED : 2),
  ];
}

export function nameOf({ steps, unexported = "" }: Callable): string {
  const last = steps.at(-1);
  return last && "get" in last ? last.get : unexported;
}
