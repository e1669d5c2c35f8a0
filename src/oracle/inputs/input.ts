import type { Action } from "../../model/action.ts";
import type { Reply } from "../../model/trace.ts";
import type { Slot } from "./slots.ts";

/** An action with the reply that it once got. Comparing that with a new reply shows which tokens and ids changed. */
export interface Exchange {
  action: Action;
  reply?: Reply;
}

/**
 * How much speaks for an input being legitimate use. `established`: a passing test, the recipe, an OpenAPI example or
 * the service itself shows it. `plausible`: the docs do, or it is made like those. `guessed`: only the search does.
 */
export type Standing = "established" | "plausible" | "guessed";

/** One way to use the program, with all that it takes to repeat it in a fresh process. */
export interface Input extends Exchange {
  /** Logins and writes that come first, once a process. */
  setup: Exchange[];
  /** What shows the value that the action stored. */
  readBack: Action[];
  /** A field that the service wants different each time. */
  unique?: Slot;
  /** `recorded in the tests`. */
  origin: string;
  standing: Standing;
  /** It calls into the project below its public surface, past any guard that callers apply. */
  internal?: boolean;
}

export function inputOf(action: Action, origin: string, standing: Standing = "guessed"): Input {
  return { action, setup: [], readBack: [], origin, standing };
}

/** Whether the repository itself shows this input. */
export function isShown({ standing }: Input): boolean {
  return standing !== "guessed";
}

/** For sorting, with the surest first. */
export function byStanding(a: { standing: Standing }, b: { standing: Standing }): number {
  const order = ["established", "plausible", "guessed"];
  return order.indexOf(a.standing) - order.indexOf(b.standing);
}
