import { InputError } from "../model/errors.ts";
import type { FailureClass } from "../model/failure.ts";
import { classNames } from "./alert-class.ts";
import type { StoredOf } from "./event.ts";
import {
  alertKey,
  attemptRun,
  decision,
  escape,
  escapeWithdrawn,
  lead,
  type LedgerAttempt,
  merge,
  observation,
} from "./events.ts";
import type { Ledger } from "./ledger.ts";

export const ATTEMPT_EVENTS = [attemptRun, decision, merge, escape, escapeWithdrawn, lead, observation] as const;
export type AttemptEvent = StoredOf<(typeof ATTEMPT_EVENTS)[number]>;

export const DAY_MS = 86_400_000;

/** An attempt with all that has happened to it since. */
export interface Tracked {
  /** The run that stands. */
  attempt: LedgerAttempt;
  /** See `alertOf`. */
  alert: string;
  /** The attempt's class, under the one name that all its spellings in the ledger share. */
  alertClass: string;
  /** Shared by the attempts that succeed or fail together: those of one pull request, or else of one patch. */
  trial: string;
  /** Whether the trial passed every alert of this patch. If not, a reviewer who rejects the patch agrees with it. */
  patchPassed: boolean;
  /** Of its first run. */
  seq: number;
  at: string;
  decision: StoredOf<typeof decision> | undefined;
  merge: StoredOf<typeof merge> | undefined;
  automatic: boolean;
  escaped: boolean;
  observedAt: string | undefined;
  /** From the merge to the latest observation. Negative until there are both. */
  daysWatched: number;
  events: AttemptEvent[];
}

export async function readAttempts(ledger: Ledger): Promise<Tracked[]> {
  return track(await ledger.read(...ATTEMPT_EVENTS));
}

/** One for each attempt, however often it was run, in the order in which they were first recorded. */
export function track(events: AttemptEvent[]): Tracked[] {
  const byId = new Map<string, Tracked>();
  for (const event of events) {
    const tracked = byId.get(event.body.attempt_id);
    if (tracked) follow(tracked, event);
    else if (event.type === "attempt") {
      byId.set(event.body.attempt_id, {
        attempt: event.body,
        alert: alertOf(event.body),
        alertClass: event.body.alert_class,
        trial: "",
        patchPassed: false,
        seq: event.seq,
        at: event.at,
        decision: undefined,
        merge: undefined,
        automatic: false,
        escaped: false,
        observedAt: undefined,
        daysWatched: -1,
        events: [event],
      });
    }
  }
  return related([...byId.values()]);
}

/** Fills in what depends on an attempt's later runs, or on the other attempts. */
function related(attempts: Tracked[]): Tracked[] {
  const names = classNames(new Set(attempts.map(({ attempt }) => attempt.alert_class)));
  const patchOf = ({ attempt, trial }: Tracked): string => attempt.fix_id ?? trial;
  const faulty = new Set<string>();
  for (const tracked of attempts) {
    const { attempt } = tracked;
    tracked.alertClass = names.get(attempt.alert_class) ?? attempt.alert_class;
    tracked.trial = trialOf(attempt);
    if (!isPassed(attempt)) faulty.add(patchOf(tracked));
  }
  for (const tracked of attempts) tracked.patchPassed = !faulty.has(patchOf(tracked));
  return attempts;
}

function trialOf({ repository, pull_request, fix_id, attempt_id }: LedgerAttempt): string {
  return pull_request === undefined ? (fix_id ?? attempt_id) : `${repository}#${pull_request}`;
}

/** An import may record an old attempt after newer ones, so the order of recording only breaks ties. */
export function newestFirst(a: Tracked, b: Tracked): number {
  return a.at === b.at ? b.seq - a.seq : a.at < b.at ? 1 : -1;
}

function follow(tracked: Tracked, event: AttemptEvent): void {
  tracked.events.push(event);
  if (event.type === "attempt") tracked.attempt = afterRerun(tracked.attempt, event.body);
  else if (event.type === "decision") tracked.decision = event;
  else if (event.type === "escape") tracked.escaped = true;
  else if (event.type === "escape_withdrawn") tracked.escaped = false;
  else if (event.type === "observation" && event.at > (tracked.observedAt ?? "")) tracked.observedAt = event.at;
  else if (event.type === "merge") {
    tracked.merge = event.body.commit || !tracked.merge ? event : tracked.merge;
    tracked.automatic ||= event.body.automatic;
  }
  const { merge: merged, observedAt } = tracked;
  if (merged && observedAt) tracked.daysWatched = (Date.parse(observedAt) - Date.parse(merged.at)) / DAY_MS;
}

/** Running a fix again cannot undo a demonstrated failure, and a run that broke down does not undo a result. */
function afterRerun(earlier: LedgerAttempt, later: LedgerAttempt): LedgerAttempt {
  const earlierStands = isRejected(earlier) ? !isRejected(later) : later.failure_class === "infrastructure";
  const [stands, other] = earlierStands ? [earlier, later] : [later, earlier];
  const { fixer = other.fixer, pull_request = other.pull_request, tier = other.tier } = stands;
  return { ...stands, fixer, pull_request, tier, provisional: earlier.provisional && later.provisional };
}

const UNDEMONSTRATED = new Set<FailureClass | null>([null, "infrastructure", "review_ambiguity", "post_merge_escape"]);

/** An imported attempt may have no verdict, so its class and its stages speak for it. */
export function isRejected({ verdict, failure_class, outcome }: LedgerAttempt): boolean {
  if (verdict) return verdict === "rejected";
  return failure_class === null ? Object.values(outcome).includes(false) : !UNDEMONSTRATED.has(failure_class);
}

/** The tests and the oracle passed. A fix that was accepted with no tests to run has only the oracle to pass. */
export function isFixed({ outcome, verdict }: LedgerAttempt): boolean {
  return outcome.security_oracle_passed === true && (outcome.tests_passed ?? verdict === "accepted");
}

/** The trial found nothing wrong. An imported row's class may be a reviewer's, so only its stages speak for the trial. */
function isPassed({ outcome, verdict = "accepted" }: LedgerAttempt): boolean {
  return outcome.security_oracle_passed === true && outcome.tests_passed !== false && verdict === "accepted";
}

/** What the trial demonstrated, then what a reviewer found, then what left the trial undecided, then an escape. */
export function failureClassOf(tracked: Tracked): FailureClass | null {
  const { attempt } = tracked;
  if (attempt.failure_class && isRejected(attempt)) return attempt.failure_class;
  return reviewerClassOf(tracked) ?? trialClassOf(tracked);
}

/** The class without regard to any review. */
export function trialClassOf({ attempt, escaped }: Tracked): FailureClass | null {
  if (attempt.failure_class && attempt.failure_class !== "post_merge_escape") return attempt.failure_class;
  return escaped ? "post_merge_escape" : null;
}

/** The class that a reviewer gave, while the rejection stands. */
export function reviewerClassOf(tracked: Tracked): FailureClass | undefined {
  const named = tracked.decision?.body.failure_class;
  return named && stanceOf(tracked) === "rejected" ? named : undefined;
}

/** How a person's word compares with the oracle's. Undefined unless both have decided. */
export function reviewOf(tracked: Tracked): { oracle: "passed" | "failed"; overridden: boolean } | undefined {
  const stance = stanceOf(tracked);
  if (!stance) return undefined;
  const { attempt, patchPassed } = tracked;
  if (attempt.outcome.security_oracle_passed === false) return { oracle: "failed", overridden: stance === "approved" };
  if (stance === "approved") return isPassed(attempt) ? { oracle: "passed", overridden: false } : undefined;
  return patchPassed ? { oracle: "passed", overridden: true } : undefined;
}

/** An attempt that names no alert is taken to have one of its own. */
export function alertOf({ repository, alert_id, attempt_id }: LedgerAttempt): string {
  return alert_id === undefined ? attempt_id : alertKey(repository, alert_id);
}

/** What people made of the fix. A merge by a person approves it; a word that is not known takes no side. */
export function stanceOf({ decision, merge, automatic }: Tracked): "approved" | "rejected" | undefined {
  if (merge && !automatic) return "approved";
  return decision ? stanceOfWord(decision.body.decision) : undefined;
}

export function stanceOfWord(written: string): "approved" | "rejected" | undefined {
  // A report asks this several times for every attempt, and nearly all have one of the two words.
  if (written === "approved" || written === "rejected") return written;
  const word = written.normalize("NFKC");
  if (/^(approve|accept|merge)/i.test(word)) return "approved";
  return /^(reject|decline|close|changes.requested|request.changes)/i.test(word) ? "rejected" : undefined;
}

/** By an attempt's id or its start, or by a pull request, which names all of its attempts. */
export function attemptsNamed(attempts: Tracked[], name: string): Tracked[] {
  const exact = attempts.filter(({ attempt }) => attempt.attempt_id === name);
  if (exact.length > 0) return exact;
  const requested = attempts.filter(({ attempt }) => attempt.pull_request === name);
  const latest = requested.at(-1)?.attempt;
  if (requested.some(({ attempt }) => attempt.repository !== latest?.repository)) {
    throw new InputError(`Several repositories have a pull request ${name}. Give an attempt's id.`);
  }
  // Earlier pushes to the pull request were replaced, so they are not what was reviewed or merged.
  if (latest) return requested.filter(({ attempt }) => attempt.fix_id === latest.fix_id);

  const started = attempts.filter(({ attempt }) => name.length >= 4 && attempt.attempt_id.startsWith(name));
  if (started.length === 1) return started;
  throw new InputError(
    started.length > 1
      ? `Several attempts start with ${name}. Give more of the id.`
      : `The ledger has no attempt or pull request ${name}. See fixtrial ledger list.`,
  );
}
