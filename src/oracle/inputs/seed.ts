import type { Action } from "../../model/action.ts";
import type { Reply } from "../../model/outcome.ts";
import type { Slot } from "./slots.ts";

/** An action with the reply that it once got. Comparing that with a new reply shows which tokens and ids changed. */
export interface Exchange {
  action: Action;
  reply?: Reply;
}

/** One way to use the program, with all that it takes to repeat it in a fresh process. */
export interface Seed extends Exchange {
  /** Logins and writes that come first, once a process. */
  setup: Exchange[];
  /** What shows the value that the action stored. */
  readBack: Action[];
  /** A field that the service wants different each time. */
  unique?: Slot;
  /** `recorded in the tests`. */
  origin: string;
  /** The repository itself shows this input, so it is legitimate use. */
  vouched: boolean;
  /** It calls into the project below its public surface, past any guard that callers apply. */
  internal?: boolean;
}

export function seedOf(action: Action, origin: string, vouched = false): Seed {
  return { action, setup: [], readBack: [], origin, vouched };
}
