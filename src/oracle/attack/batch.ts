import { type Blindness, CRASHED, eventsOf, isFull } from "../../model/trace.ts";
import { Harness } from "../harness/harness.ts";
import { Harnesses } from "../harness/harnesses.ts";
import type { Target } from "../plan.ts";
import { isFailure } from "../search/asks.ts";
import { reaches } from "../search/progress.ts";
import { type Approach, type ProbeResult, sendProbe } from "./approach.ts";
import type { Sent } from "./late.ts";
import type { Variant } from "./variants.ts";
import { SWALLOWED, sendAhead } from "./send-ahead.ts";

export interface Finding extends Sent {
  probed: ProbeResult;
}

export interface Batch {
  sent: number;
  notes: string[];
  effects: Finding[];
  /** Inputs that end or hang head, and not base. */
  crashes: Finding[];
  /** For each input whose effect could have gone unseen, why. */
  unseen: Blindness[];
  /** It ended at a reply that says to slow down. That probe is not among those sent. */
  limited: boolean;
  fatalKind?: string;
}

/** How many probes go between two controls. */
export const BATCH_SIZE = 25;
const ENOUGH = { effects: 8, doubts: 4 };

/** A few counterexamples make the case. Those that stall the program or stay stored in it end the search at once. */
export function isEnough(effects: Finding[], { input }: Approach, restarted: boolean): boolean {
  const certain = effects.filter(({ probed }) => !probed.effect?.doubtful);
  if (effects.length - certain.length >= ENOUGH.doubts) return true;
  const costly =
    restarted || input.readBack.length > 0 || certain.some(({ variant }) => variant.exact && variant.attempt);
  return certain.length >= (costly ? 1 : ENOUGH.effects);
}

/** Sends variants to head, up to the first that crashes it or meets a limit. `ahead` is how many may go at once. */
export async function sendBatch(
  variants: Variant[],
  approach: Approach,
  target: Target,
  harnesses: Harnesses,
  { fresh, ahead }: { fresh: boolean; ahead: number },
): Promise<Batch> {
  const batch: Batch = { sent: 0, notes: [], effects: [], crashes: [], unseen: [], limited: false };
  const ended = ({ traces }: ProbeResult): boolean =>
    traces.some(({ ending, replies }) => /died|stalled|unstarted/.test(ending) || replies[0]?.status === CRASHED);
  for await (const [variant, probed] of sendAhead(variants, approach, target, harnesses.head, ahead)) {
    const finding = { approach, variant, probed };
    const swallowed = probed.traces.some(({ replies }) => replies.some(({ status }) => SWALLOWED.has(status)));
    if (swallowed && !probed.effect && !target.probing.slotless && !(fresh && batch.sent === 0))
      return { ...batch, limited: true };
    batch.sent += 1;
    batch.notes.push(...probed.notes);
    if (probed.effect && !(await failsElsewhere(finding, target, harnesses.base))) batch.effects.push(finding);
    if (isEnough(batch.effects, approach, false)) return batch;
    const blind = probed.effect ? undefined : blindnessOf(approach, probed, target);
    if (blind) batch.unseen.push(blind);
    // Where plain nonsense crashes base too, the fix did not bring the crash.
    const isUsual =
      approach.marked.replies[0]?.status === CRASHED && probed.traces.every(({ ending }) => ending === "answered");
    if (!ended(probed) || isUsual) continue;
    if (!probed.effect && !blind && !ended(await sendProbe(variant, approach, target, harnesses.base)))
      batch.crashes.push(finding);
    return { ...batch, fatalKind: variant.kind };
  }
  return batch;
}

export function blindnessOf(approach: Approach, probed: ProbeResult, { probing }: Target): Blindness | undefined {
  // The statement or the hash that a probe is about may come after all that the sensor reports.
  const watched = probing.senses.filter((sense) => sense === "sql" || sense === "crypto");
  if (probed.traces.some((trace) => watched.some((type) => isFull(trace, type)))) return "events";
  return probed.traces.find((trace) => trace.blind)?.blind ?? unasked(approach, probed);
}

/** A failure that head was never made to have shows nothing about how it handles one. */
function unasked({ slot }: Approach, { traces, value }: ProbeResult): Blindness | undefined {
  const isAsked = traces.some((trace) => eventsOf(trace, "ask").some(({ name }) => name === slot.at[1]));
  return isFailure(value) && slot.at[0] === "given" && !isAsked ? "unasked" : undefined;
}

/** Whether base has the same effect without running the line, as when a framework answers a body that it cannot parse. */
async function failsElsewhere({ approach, variant }: Sent, target: Target, base: Harness): Promise<boolean> {
  if (!target.probing.breakers) return false;
  const { effect, traces } = await sendProbe(variant, approach, target, base);
  return effect !== undefined && !traces.some((trace) => reaches(trace, target));
}
