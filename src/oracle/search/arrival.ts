import type { Value } from "../../model/action.ts";
import type { Trace } from "../../model/trace.ts";
import type { Input } from "../inputs/input.ts";
import type { Slot } from "../inputs/slots.ts";

/** An input, and a slot of it whose value gets to the line. */
export interface Arrival {
  input: Input;
  slot: Slot;
  /** The slot's value with the mark in it, and what base did with that. */
  form: Value;
  marked: Trace;
  ordinary: Trace;
  /** False when the line ran but the mark was not seen there, so that only an effect can tell. */
  seen: boolean;
  /** The file or folder that has to exist for the marked value to get to the line. A folder ends in a slash. */
  lookedUp?: string;
}
