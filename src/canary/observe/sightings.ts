import type { Later } from "../../git/history/later.ts";
import type { Tracked } from "../../ledger/tracked.ts";
import type { Alert } from "../../model/alert.ts";
import type { TrialRecord } from "../../record/record.ts";
import type { Recheck } from "./recheck.ts";

/** The last two kinds are for a person to look at. The others disprove the acceptance. */
export interface Sighting {
  kind: "reverted" | "corrected" | "reopened" | "counterexample" | "lead" | "unreplayed";
  evidence: string;
}

interface Sources {
  later: Later | undefined;
  /** An imported attempt has none, so only its history can be read. */
  record: TrialRecord | undefined;
  again: Recheck | undefined;
}

export function isEscape({ kind }: Sighting): boolean {
  return kind !== "lead" && kind !== "unreplayed";
}

export function sightings(tracked: Tracked, { later, record, again }: Sources): Sighting[] {
  const alert = record?.attempts.find(({ attempt_id }) => attempt_id === tracked.attempt.attempt_id)?.alert;
  // An attempt that is looked at has no standing escape, so any that it had was withdrawn by a person.
  const withdrawn = tracked.events.flatMap((event) => (event.type === "escape" ? [event.body.evidence] : []));
  const seen = [
    later && fromHistory(later),
    alert && again?.replayed && fromReplay(alert, again.replayed),
    alert && record && again?.isReported(alert) && fromScan(alert, record, tracked),
  ]
    .filter((sighting) => typeof sighting === "object")
    .filter(({ evidence }) => !withdrawn.includes(evidence));
  return seen.some(isEscape) ? seen.filter(({ kind }) => kind !== "unreplayed") : seen;
}

function fromHistory({ kind, commit, subject, evidence }: Later): Sighting {
  return { kind: kind === "edited" ? "lead" : kind, evidence: `${commit.slice(0, 10)} "${subject}": ${evidence}.` };
}

/** The branch has moved on for many reasons, so only the attack counts: changed tests and answers do not. */
function fromReplay({ id }: Alert, { observations, attempts }: TrialRecord): Sighting | undefined {
  const seen = observations.alerts.find(({ alert }) => alert.id === id);
  if (!seen) return undefined;
  const [open] = seen.oracle?.open ?? [];
  if (open) return { kind: "counterexample", evidence: `${open.input} works on the default branch (${open.head}).` };
  const attempt = attempts.find(({ alert }) => alert.id === id);
  if (attempt?.answers.attack_stops.answer === "yes") return undefined;
  const cause = observations.obstacle
    ? "The branch is the same as the unfixed base."
    : attempt?.answers.attack_stops.detail;
  return { kind: "unreplayed", evidence: `The replay decided nothing. ${cause}` };
}

/** An alert that the scanner never closed has not reopened: scanners miss some sound fixes. */
function fromScan({ id, rule }: Alert, { observations }: TrialRecord, { events }: Tracked): Sighting {
  const wasClosed =
    observations.rescan?.alerts[id]?.status === "closed" ||
    events.some((event) => event.type === "observation" && event.body.alert_closed);
  return wasClosed
    ? { kind: "reopened", evidence: `The scanner had closed ${rule}, and reports it again.` }
    : { kind: "lead", evidence: `The scanner reports ${rule}, and no scan has shown it closed.` };
}
