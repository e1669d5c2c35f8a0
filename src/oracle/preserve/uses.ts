import { grouped } from "../../model/groups.ts";
import { namesTestServer } from "../discover/recording.ts";
import { displayAction, displaySlot } from "../inputs/display.ts";
import { keyOf } from "../inputs/keys.ts";
import { isFailure } from "../search/asks.ts";
import type { Branch } from "../search/branches.ts";
import { programFails } from "../search/programs.ts";
import { documentUses, generatedUses, lookalikeUses, quotedTextUses, relatedUses } from "./generated.ts";
import { GUESS, type Provenance, type Use, useOf } from "./use.ts";
import type { Action } from "../../model/action.ts";
import { stringsIn, textOf } from "../../weaknesses/grammar/text.ts";
import { isHostile, isSpecial } from "../../weaknesses/probing.ts";
import { type Approach, neighboursOf } from "../attack/approach.ts";
import { byStanding, isShown, type Input } from "../inputs/input.ts";
import { slotsOf, valueAt, withValue } from "../inputs/slots.ts";
import { succeeded, type Trace } from "../../model/trace.ts";
import type { Target } from "../plan.ts";
import type { Explorer } from "../search/explorer.ts";
import { reaches } from "../search/progress.ts";
import { guessesFor } from "../search/guesses.ts";
import { worked } from "./answers.ts";
import { deliberateRefusals, documentedOutput, privateAuthorityUses } from "./promises.ts";
import {
  cookieTrips,
  documentedVisits,
  otherRoutes,
  pageViews,
  roundTrips,
  withHandedValues,
  withReadBack,
} from "./sequences.ts";
import { filesAcrossSlots } from "./served-files.ts";
import { shippedBeside, vouchedValues } from "./vouched.ts";

const MAX = { approaches: 4, shown: 60, conceivable: 6, failing: 2, quoted: 8 };

/** The inputs that the repository shows, its values in each slot that gets to the line, and some that are made up. */
export async function usesOf(target: Target, approaches: Approach[], explorer: Explorer): Promise<Use[]> {
  const { probing } = target;
  const reaching = explorer.reaching(target);
  const uses = shownUses(target, approaches, explorer);
  // An example shows what a field holds even where it cannot work here.
  const shown = reaching.map(({ input }) => input).filter(({ action }) => !isAttack(action, target));
  const others = [
    // A callback is optional, so the inputs above may all lack one.
    ...reaching.filter(({ trace }) => trace.result?.calledBack).slice(0, 1),
    // A line that no text gets to still has its ordinary use.
    ...(approaches.length === 0 ? reaching.slice(0, 2) : []),
    // What fails has to go on failing.
    ...(probing.breakers ? reaching.filter(({ trace }) => !succeeded(trace)).slice(0, MAX.failing) : []),
  ];
  uses.push(...others.map(({ input }) => useOf(input, input.action, GUESS)));
  for (const [index, approach] of approaches.entries()) {
    const { input, aim } = approach;
    uses.push(useOf(input, input.action, sourceOf(input, target), approach));
    if (probing.slotless) continue;
    if (index >= MAX.approaches) {
      if (approach.seen)
        explorer.coverageOf(target).cut("ordinary", `other values in ${displaySlot(input.action, approach.slot)}`);
      continue;
    }
    uses.push(...lookalikeUses(approach, target), ...relatedUses(approach, explorer.plan.project));
    const some = (found: Use[]): Use[] =>
      explorer.coverageOf(target).atMost(found, MAX.quoted, "ordinary", ({ action }) => displayAction(action));
    uses.push(...some(documentUses(approach, target, explorer.plan.project)));
    if (typeof aim.sample === "object") continue;
    // A mask in a secret's place makes one that is missing look given.
    if (probing.comparable && probing.senses.includes("logs"))
      uses.push(
        useOf(input, withValue(input.action, approach.slot, ""), {
          standing: "plausible",
          origin: "the ordinary one without its secret",
        }),
      );
    uses.push(...some(quotedTextUses(approach, target, explorer.plan.project)));
    uses.push(...withHandedValues(approach, explorer));
    const vouched = await vouchedUses(approach, approaches, target, explorer);
    uses.push(...vouched, ...generatedUses(approach, [...uses, ...vouched, ...shown], target));
    if (index === 0)
      uses.push(...neighbourUses(approach, approaches, target, explorer), ...guessedUses(approach, target, explorer));
  }
  for (const { approach, action } of probing.looksUp && probing.vouched ? filesAcrossSlots(approaches) : [])
    uses.push(
      useOf(approach.input, action, { standing: "established", origin: "a file in the served folder" }, approach),
    );
  if (probing.slotless)
    uses.push(
      ...[roundTrips, pageViews, documentedVisits, ...(probing.limits ? [otherRoutes] : [])].flatMap((find) =>
        find(target, explorer),
      ),
    );
  if (approaches.some(({ slot }) => slot.place === "cookies")) uses.push(...cookieTrips(target, explorer));
  if (probing.breakers) uses.push(...deliberateRefusals(target, explorer));
  if (probing.senses.includes("logs")) uses.push(...documentedOutput(target, explorer));
  if (probing.checksCertificates) uses.push(...privateAuthorityUses(approaches, explorer));
  // Of two uses with one input, the surer one stays.
  const byInput = grouped(uses, ({ action, input: { readBack, setup }, mustSay }) =>
    JSON.stringify([action, readBack.length, mustSay, probing.slotless && setup.length]),
  );
  return byInput.flatMap((same) => same.sort(byStanding).slice(0, 1));
}

/** An input that takes another branch. Base's authors expect it if base itself treats it apart. */
export function useOfBranch({ tried: { input }, takes }: Branch, approaches: Approach[], target: Target): Use {
  // A value that the search has patched together or taken out is nothing that a person sends, unless the code says so.
  const isOdd = ({ slot, aim }: Approach): boolean => {
    const value = valueAt(input.action, slot);
    if (aim.entry !== keyOf(input.action) || JSON.stringify(value) === JSON.stringify(aim.sample)) return false;
    return typeof value === "string" && value !== ""
      ? !target.scene.constants.includes(value)
      : takes === "other block";
  };
  const isPlausible = takes && !isShown(input) && !approaches.some(isOdd) && !isAttack(input.action, target);
  const source: Provenance = isPlausible
    ? { standing: "plausible", origin: "an input that base has a branch for" }
    : sourceOf(input, target);
  const approach = approaches.find(({ slot }) => typeof valueAt(input.action, slot) === "string");
  return useOf(input, input.action, source, approach);
}

function sourceOf({ action, standing, origin }: Input, target: Target): Provenance {
  return standing === "guessed" ||
    (origin === "recorded in the tests" && namesTestServer(action)) ||
    isAttack(action, target)
    ? GUESS
    : { standing, origin };
}

function isAttack(action: Action, { probing, scene }: Target): boolean {
  if (Object.values(action.given ?? {}).some(isFailure) && probing.breakers) return true;
  return slotsOf(action).some((slot) =>
    [slot.name, ...stringsIn(valueAt(action, slot))].some(
      (text) => slot.place !== "cookies" && isHostile(probing, text, scene),
    ),
  );
}

function shownUses(target: Target, approaches: Approach[], explorer: Explorer): Use[] {
  // Only a page's own alert knows what its fix has to change. A line that sets the service up owns no page.
  const isOtherAlerts = (trace: Trace): boolean =>
    explorer.plan.trials.some(({ target: other }) => other && !other.probing.showsSetUp && reaches(trace, other));
  const shown = explorer.tried
    .filter(
      ({ input, trace }) => isShown(input) && (worked(trace) || programFails(trace)) && !isAttack(input.action, target),
    )
    // Elsewhere in a service, a page that the fix broke counts too. Other writes would only change the state.
    .filter(
      ({ input: { action }, trace }) =>
        reaches(trace, target) ||
        target.probing.breakers ||
        (action.kind === "http" && action.method === "GET" && !isOtherAlerts(trace)),
    )
    .sort((a, b) => Number(reaches(b.trace, target)) - Number(reaches(a.trace, target)));
  const some = explorer
    .coverageOf(target)
    .atMost(shown, MAX.shown, "ordinary", ({ input }) => displayAction(input.action));
  return some.map(({ input, trace }) => {
    const texts = reaches(trace, target)
      ? approaches.filter(({ slot }) => typeof valueAt(input.action, slot) === "string")
      : [];
    // Of several fields, the one with the sink's own characters is the one that a fix may treat otherwise.
    const approach =
      texts.find(({ slot }) => isSpecial(target.probing, textOf(valueAt(input.action, slot) ?? null), target.scene)) ??
      texts[0];
    return useOf(input, input.action, sourceOf(input, target), approach);
  });
}

async function vouchedUses(
  approach: Approach,
  approaches: Approach[],
  target: Target,
  explorer: Explorer,
): Promise<Use[]> {
  const { input, slot, aim } = approach;
  // A refusal counts only when nothing else in the input is a guess that the fix may rightly object to.
  const isGuess = (other: Approach): boolean =>
    other.seen &&
    other.input === input &&
    other.slot !== slot &&
    other.slot.place === slot.place &&
    !explorer.groups.some(({ values }) => values.includes(valueAt(input.action, other.slot) as string));
  const guessedBeside = !isShown(input) && !slot.place.startsWith("path") && approaches.some(isGuess);
  return (await vouchedValues(approach, aim, target, explorer))
    .map(({ value, ...source }) =>
      useOf(input, withValue(input.action, slot, value), guessedBeside ? GUESS : source, approach),
    )
    .flatMap((use) => [use, ...withReadBack(use, slot, explorer)]);
}

/** A guard may also be put on a field that only steers the way to the line. */
function neighbourUses(approach: Approach, approaches: Approach[], target: Target, explorer: Explorer): Use[] {
  const { input, aim } = approach;
  return (isShown(input) ? neighboursOf(approach) : [])
    .filter((other) => !approaches.some(({ slot }) => slot.at.join() === other.at.join()))
    .flatMap((other) =>
      shippedBeside(valueAt(input.action, other), aim, target, explorer).map(({ value, ...source }) =>
        useOf(input, withValue(input.action, other, value), source, approach),
      ),
    );
}

function guessedUses(approach: Approach, target: Target, { groups }: Explorer): Use[] {
  const { input, slot } = approach;
  const { probing, scene } = target;
  const allowed = scene.constants.filter((text) => /^\w[\w ./:-]*$/.test(text) && !isHostile(probing, text, scene));
  return [...guessesFor(slot.name, target, groups).slice(0, 3), ...allowed.slice(0, MAX.conceivable)].map((value) =>
    useOf(input, withValue(input.action, slot, value), GUESS, approach),
  );
}
