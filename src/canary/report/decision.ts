import { groupBy } from "../../model/groups.ts";
import { counted } from "../../model/wording.ts";
import type { Plan } from "../events.ts";
import { compareKeys } from "./dimensions.ts";
import {
  absoluteGates,
  escapeRateGate,
  fixRateGate,
  type GateResult,
  infrastructureGate,
  sampleGate,
} from "./gates.ts";
import { type Member, trackedIn } from "./members.ts";
import { fixTrials, mergeTrials } from "./trials.ts";

export interface Decision {
  alert_class: string;
  decision: "promote" | "hold" | "stop";
  reason: string;
  /** At the rates seen so far. Null when no sample would do, or the class is stopped. */
  needed: { trials: number; observed_merges: number } | null;
  gates: GateResult[];
}

type Terms = Pick<Plan, "gates" | "window_days">;

/** One for each class. `halt` is why the whole canary has stopped, if it has. */
export function decide(members: Member[], terms: Terms, halt?: string): Decision[] {
  return [...groupBy(members, ({ about }) => about.alert_class)]
    .toSorted(([a], [b]) => compareKeys(a, b))
    .map(([alert_class, group]) => ({ alert_class, ...decideClass(group, terms, halt) }));
}

function decideClass(members: Member[], terms: Terms, halt: string | undefined): Omit<Decision, "alert_class"> {
  const attempts = trackedIn(members);
  const trials = fixTrials(members);
  const infrastructure = infrastructureGate(attempts, terms.gates);
  const sample = sampleGate(trials, terms.gates);
  const fixRate = fixRateGate(trials, terms.gates);
  const escapeRate = escapeRateGate(mergeTrials(attempts, terms.window_days), terms.gates);
  const gates = [...absoluteGates(attempts), infrastructure, sample, fixRate, escapeRate];

  const failed = gates.filter(({ status }) => status === "failed");
  if (halt !== undefined || failed.length > 0) {
    return { decision: "stop", reason: halt ?? reasonFrom(failed), needed: null, gates };
  }
  const open = gates.filter(({ status }) => status === "open");
  const needed =
    typeof fixRate.needed === "number" && typeof escapeRate.needed === "number"
      ? { trials: Math.max(fixRate.needed, sample.needed ?? 0), observed_merges: escapeRate.needed }
      : null;
  return open.length === 0
    ? { decision: "promote", reason: reasonFrom([fixRate, escapeRate]), needed, gates }
    : { decision: "hold", reason: reasonFrom(open), needed, gates };
}

function reasonFrom(gates: GateResult[]): string {
  return gates.map(({ detail }) => `${detail}.`).join(" ");
}

/** What a class on hold still needs, as a sentence. */
export function stillNeeded({ decision, needed }: Decision): string | undefined {
  if (decision !== "hold") return undefined;
  if (!needed) return "At the rates so far, no sample would promote it.";
  const parts = [
    needed.trials > 0 && counted(needed.trials, "more trial"),
    needed.observed_merges > 0 && counted(needed.observed_merges, "more observed merge"),
  ].filter(Boolean);
  if (parts.length === 0) return "Mend what breaks the trials, and run those attempts again.";
  return `At the rates so far, it needs about ${parts.join(" and ")}.`;
}
