import type { Action, Circumstances } from "../../model/action.ts";
import { textOf } from "../../weaknesses/grammar/text.ts";
import type { Ordinary } from "../../weaknesses/probing.ts";
import type { Approach } from "../attack/approach.ts";
import type { Input, Standing } from "../inputs/input.ts";
import { valueAt, withValue } from "../inputs/slots.ts";

/** An ordinary input to compare the revisions on. */
export interface Use {
  input: Input;
  action: Action;
  standing: Standing;
  /** Where it comes from: `a file in the served folder`. */
  origin: string;
  /** The text that travels to the line, and the same input with nonsense in its place. */
  carried?: { text: string; nonsense: Action };
  /** Texts that the repository quotes from its reply or output, as for an input that fails on purpose. */
  mustSay?: string[];
  /** It is made to look like the slot's known values, and says nothing against a fix that takes only those. */
  generated?: Omit<Ordinary, "value">;
  /** Its value names a row or a file of the repository's. */
  isStored?: boolean;
  /** Its value may be another field's, so only a fix that takes it and answers otherwise has changed anything. */
  mayBeRefused?: boolean;
}

export type Provenance = Pick<Use, "standing" | "origin" | "generated" | "isStored" | "mayBeRefused">;

export const GUESS: Provenance = { standing: "guessed", origin: "made up by the search" };

export function useOf(input: Input, action: Action, source: Provenance, approach?: Approach): Use {
  const text = approach && textOf(valueAt(action, approach.slot) ?? null);
  const carried = text ? { text, nonsense: withValue(action, approach.slot, approach.form) } : undefined;
  return { ...source, input, action, carried };
}

export function withCircumstances(use: Use, more: Circumstances): Use {
  const carried = use.carried && { ...use.carried, nonsense: { ...use.carried.nonsense, ...more } };
  return { ...use, action: { ...use.action, ...more }, carried };
}
