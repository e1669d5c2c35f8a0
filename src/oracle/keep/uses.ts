import type { Action, Value } from "../../model/action.ts";
import { stringsIn, textOf } from "../../weaknesses/grammar/text.ts";
import { isHostile } from "../../weaknesses/probing.ts";
import { type Approach, neighboursOf } from "../attack/approach.ts";
import type { Seed } from "../inputs/seed.ts";
import { slotsOf, valueAt, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { type Explorer, reaches } from "../reach/explorer.ts";
import { guessesFor } from "../reach/guesses.ts";
import { worked } from "./answers.ts";
import { documentedOutput, documentedRefusals, privateAuthorityUses } from "./promises.ts";
import { cookieTrips, pageViews, roundTrips } from "./sequences.ts";
import { filesAcrossSlots } from "./served-files.ts";
import { shippedBeside, vouchedValues } from "./vouched.ts";

/** An ordinary input to compare the revisions on. */
export interface Use {
  seed: Seed;
  action: Action;
  /** Where the repository vouches for it; undefined when it is merely conceivable. */
  vouchedBy: string | undefined;
  /** The text that travels to the line, and the same input with nonsense in its place. */
  carried?: { text: string; nonsense: Action };
  /** Texts that the docs promise in its reply or output, as for an input that fails on purpose. */
  mustSay?: string[];
}

const MAX = { approaches: 4, shown: 60, conceivable: 6 };

/** The inputs that the repository shows, its values in each slot that gets to the line, and a few guesses. */
export async function usesOf(target: Target, approaches: Approach[], explorer: Explorer): Promise<Use[]> {
  const { probing, scene } = target;
  const isAttack = (action: Action): boolean =>
    slotsOf(action).some((slot) =>
      [slot.name, ...stringsIn(valueAt(action, slot))].some(
        (text) => slot.place !== "cookies" && isHostile(probing, text, scene),
      ),
    );
  const useOf = (seed: Seed, action: Action, vouchedBy: string | undefined, approach: Approach | undefined): Use => {
    const text = approach && textOf(valueAt(action, approach.slot) ?? null);
    return {
      seed,
      action,
      vouchedBy,
      carried: text ? { text, nonsense: withValue(action, approach.slot, approach.form) } : undefined,
    };
  };

  const shown = explorer.tried
    .filter(({ seed, outcome }) => seed.vouched && worked(outcome) && !isAttack(seed.action))
    // Elsewhere in a service, a page that the fix broke counts too. Other writes would only change the state.
    .filter(
      ({ seed: { action }, outcome }) =>
        reaches(outcome, target) || probing.breakers || (action.kind === "http" && action.method === "GET"),
    )
    .sort((a, b) => Number(reaches(b.outcome, target)) - Number(reaches(a.outcome, target)));
  const uses = shown.slice(0, MAX.shown).map(({ seed, outcome }) => {
    const approach = reaches(outcome, target)
      ? approaches.find(({ slot }) => typeof valueAt(seed.action, slot) === "string")
      : undefined;
    return useOf(seed, seed.action, seed.origin, approach);
  });

  for (const [index, approach] of approaches.entries()) {
    const { seed, slot, aim } = approach;
    const put = (value: Value, vouchedBy?: string): number =>
      uses.push(useOf(seed, withValue(seed.action, slot, value), vouchedBy, approach));
    uses.push(useOf(seed, seed.action, seed.vouched && !isAttack(seed.action) ? seed.origin : undefined, approach));
    if (index >= MAX.approaches || typeof aim.sample === "object" || probing.slotless) continue;
    // A refusal counts only when nothing else in the input is a guess that the fix may rightly object to.
    const isShipped = (value: Value | undefined): boolean =>
      explorer.groups.some(({ values }) => values.includes(value as string));
    const guessedBeside =
      !seed.vouched &&
      approaches.some(
        (other) =>
          other.seen &&
          other.seed === seed &&
          other.slot !== slot &&
          other.slot.place === slot.place &&
          !slot.place.startsWith("path") &&
          !isShipped(valueAt(seed.action, other.slot)),
      );
    for (const { value, origin } of await vouchedValues(approach, aim, target, explorer))
      put(value, guessedBeside ? undefined : origin);
    if (index > 0) continue;
    // A guard may also be put on a field that only steers the way to the line.
    for (const other of seed.vouched ? neighboursOf(approach) : []) {
      if (approaches.some((probed) => probed.slot.at.join() === other.at.join())) continue;
      for (const { value, origin } of shippedBeside(valueAt(seed.action, other), aim, target, explorer))
        uses.push(useOf(seed, withValue(seed.action, other, value), origin, approach));
    }
    const allowed = scene.constants.filter((text) => /^\w[\w ./:-]*$/.test(text) && !isHostile(probing, text, scene));
    for (const value of [
      ...guessesFor(slot.name, target, explorer.groups).slice(0, 3),
      ...allowed.slice(0, MAX.conceivable),
    ])
      put(value);
  }
  for (const { approach, action } of probing.looksUp && probing.vouched ? filesAcrossSlots(approaches) : [])
    uses.push(useOf(approach.seed, action, "a file in the served folder", approach));
  if (probing.slotless) uses.push(...roundTrips(target, explorer), ...pageViews(target, explorer));
  if (approaches.some(({ slot }) => slot.place === "cookies")) uses.push(...cookieTrips(target, explorer));
  if (probing.breakers) uses.push(...documentedRefusals(target, explorer));
  if (probing.senses.includes("logs")) uses.push(...documentedOutput(target, explorer));
  if (probing.checksCertificates) uses.push(...privateAuthorityUses(approaches, explorer));
  // Of two uses with one input, the vouched one stays.
  const byInput = new Map<string, Use>();
  for (const use of uses) {
    const key = JSON.stringify([
      use.action,
      use.seed.readBack.length,
      use.mustSay,
      probing.slotless && use.seed.setup.length,
    ]);
    if (!byInput.get(key)?.vouchedBy) byInput.set(key, use);
  }
  return [...byInput.values()];
}
