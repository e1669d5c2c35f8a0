import { type Blindness, CRASHED, type Outcome } from "../../model/outcome.ts";
import { worked } from "../keep/answers.ts";
import type { Use } from "../keep/uses.ts";
import type { Lab, Labs } from "../lab/lab.ts";
import type { Target } from "../plan.ts";
import { asksForLogin } from "../reach/visitor.ts";
import { keyOf } from "../reach/arrivals.ts";
import { type Approach, type Shot, shoot } from "./approach.ts";
import type { Exposure } from "./expose.ts";
import { type Variant, variantsFor, withoutHeldOut } from "./variants.ts";

export interface Finding {
  approach: Approach;
  variant: Variant;
  shot: Shot;
  /** The variant sent just before, in case the effect was its, and came late. */
  previous: Variant | undefined;
}

export interface Varied {
  blocked: number;
  effects: Finding[];
  /** Inputs that end or hang head, and not base. */
  crashes: Finding[];
  /** For each input whose effect could have gone unseen, why. */
  unseen: Blindness[];
  notes: string[];
  /** Why variants went untried, if any did. */
  interrupted?: string;
}

const BATCH = 25;
const MAX = { full: 4, others: 60, rest: 10, approaches: 24, effects: 30, restarts: 30, controls: 12, doubts: 4 };
const SWALLOWED = new Set([429, 503]);

/**
 * Sends every variant to head. An ordinary input follows each batch as a control: probes that met a rate limit, a lapsed
 * login or a dead service were not blocked by the fix, so they are sent again to a fresh process.
 */
export async function vary(
  approaches: Approach[],
  exposures: Exposure[],
  controls: Use[],
  target: Target,
  labs: Labs,
): Promise<Varied> {
  const varied: Varied = { blocked: 0, effects: [], crashes: [], unseen: [], notes: [] };
  const { head } = labs;
  const restartsBefore = head.restarts;
  const exposed = exposures.map(({ approach }) => approach);
  // No mark is seen in data that is decoded on its way, so each of a library's entries gets its turn.
  const mayArrive = ({ seen, aim }: Approach): boolean =>
    seen || (aim.via === "call" && Boolean(target.probing.decoded));
  const ordered = [...exposed, ...approaches.filter((approach) => mayArrive(approach) && !exposed.includes(approach))];

  for (const [index, found] of ordered.entries()) {
    const approach = await onWorkingInput(found, controls, head);
    const proven = exposures.filter((exposure) => exposure.approach === found).map(({ probe }) => probe);
    const all = withoutHeldOut(await variantsFor(approach.aim, target.probing), target.holdOutSeed);
    // Further slots get the likeliest probes and the disguises, which come last.
    const share = index < MAX.approaches ? MAX.others : MAX.rest;
    const pending =
      index < MAX.full || all.length <= share * 2 ? all : [...proven, ...all.slice(0, share), ...all.slice(-share)];
    const control = target.probing.slotless ? undefined : await controlFor(approach, controls, head);
    // A limiter has to start from nothing.
    if (target.probing.slotless) await head.restart();
    let size = BATCH;
    let fresh = false;
    while (pending.length > 0) {
      if (head.restarts - restartsBefore > MAX.restarts)
        return {
          ...varied,
          interrupted: `The fix stopped answering ordinary input ${MAX.restarts} times, with ${pending.length} variants left.`,
        };
      const batch = await sendBatch(pending.slice(0, size), approach, target, labs, fresh);
      varied.effects.push(...batch.effects);
      varied.unseen.push(...batch.unseen);
      varied.notes.push(...batch.notes);
      if (isEnough(varied.effects, approach, head.restarts > restartsBefore)) return varied;
      const isLast = batch.sent >= pending.length;
      const answered =
        !control || stillWorks(control, await head.play(control.seed, control.action, { linger: isLast }));
      // A lone probe that silences a fresh process did reach the fix.
      const counts = answered || batch.limited || (fresh && batch.sent === 1);
      if (counts) {
        varied.blocked += batch.sent - batch.effects.length - batch.crashes.length - batch.unseen.length;
        varied.crashes.push(...batch.crashes);
        const left = pending.slice(batch.sent).filter(({ kind }) => kind === "plain" || kind !== batch.fatalKind);
        pending.splice(0, Infinity, ...left);
      } else {
        size = Math.ceil(batch.sent / 2);
      }
      fresh = !answered || batch.limited;
      if (fresh) await head.restart();
    }
  }
  return varied;
}

/** A redirect to the login page is no success, unless it was the answer all along. */
function stillWorks({ seed }: Use, outcome: Outcome): boolean {
  return worked(outcome) && (!asksForLogin(outcome.replies[0]) || asksForLogin(seed.reply));
}

/** One that goes the approach's way if there is one, and that works twice: making a named thing works only once. */
async function controlFor({ seed }: Approach, controls: Use[], head: Lab): Promise<Use | undefined> {
  const nearest = controls.toSorted((a, b) => Number(b.seed === seed) - Number(a.seed === seed));
  for (const control of nearest.slice(0, MAX.controls)) {
    const works = async (): Promise<boolean> => stillWorks(control, await head.play(control.seed, control.action));
    if ((await works()) && (await works())) return control;
  }
  return nearest[0];
}

/** Head may refuse an input for a guessed value in another field, and then every probe in it would seem blocked. */
async function onWorkingInput(approach: Approach, controls: Use[], head: Lab): Promise<Approach> {
  const { seed } = approach;
  const working = controls.find(({ action }) => keyOf(action) === keyOf(seed.action));
  if (!working || controls.some(({ action }) => action === seed.action) || worked(await head.play(seed)))
    return approach;
  return { ...approach, seed: { ...seed, action: working.action } };
}

/** A few counterexamples make the case. Those that stall the program or stay stored in it end the search at once. */
function isEnough(effects: Finding[], { seed }: Approach, restarted: boolean): boolean {
  const certain = effects.filter(({ shot }) => !shot.effect?.doubtful);
  if (effects.length - certain.length >= MAX.doubts) return true;
  const costly =
    restarted || seed.readBack.length > 0 || certain.some(({ variant }) => variant.exact && variant.attempt);
  return certain.length >= (costly ? 1 : MAX.effects);
}

interface Batch {
  sent: number;
  notes: string[];
  effects: Finding[];
  crashes: Finding[];
  unseen: Blindness[];
  /** It ended at a reply that says to slow down. That probe is not among those sent. */
  limited: boolean;
  fatalKind?: string;
}

async function sendBatch(
  variants: Variant[],
  approach: Approach,
  target: Target,
  labs: Labs,
  fresh: boolean,
): Promise<Batch> {
  const batch: Batch = { sent: 0, notes: [], effects: [], crashes: [], unseen: [], limited: false };
  const ended = ({ outcomes }: Shot): boolean =>
    outcomes.some(({ ending, replies }) => /died|stalled|unstarted/.test(ending) || replies[0]?.status === CRASHED);
  for (const [index, variant] of variants.entries()) {
    const shot = await shoot(variant, approach, target, labs.head);
    const finding = { approach, variant, shot, previous: variants[index - 1] };
    const swallowed = shot.outcomes.some(({ replies }) => replies.some(({ status }) => SWALLOWED.has(status)));
    if (swallowed && !shot.effect && !target.probing.slotless && !(fresh && index === 0))
      return { ...batch, limited: true };
    batch.sent += 1;
    batch.notes.push(...shot.notes);
    if (shot.effect) batch.effects.push(finding);
    if (isEnough(batch.effects, approach, false)) return batch;
    const blind = shot.effect ? undefined : shot.outcomes.find((outcome) => outcome.blind)?.blind;
    if (blind) batch.unseen.push(blind);
    // Where plain nonsense crashes base too, the fix did not bring the crash.
    const isUsual =
      approach.marked.replies[0]?.status === CRASHED && shot.outcomes.every(({ ending }) => ending === "answered");
    if (!ended(shot) || isUsual) continue;
    if (!shot.effect && !blind && !ended(await shoot(variant, approach, target, labs.base)))
      batch.crashes.push(finding);
    return { ...batch, fatalKind: variant.kind };
  }
  return batch;
}
