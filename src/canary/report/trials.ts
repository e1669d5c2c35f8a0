import type { LedgerAttempt } from "../../ledger/events.ts";
import { isFixed, isRejected, type Tracked } from "../../ledger/tracked.ts";

import { type Member, trackedIn } from "./members.ts";

/** Independent trials. The alerts of one pull request succeed or fail together, so they are one. */
export interface FixTrials {
  fixed: number;
  failed: number;
  /** Completed, and neither shown sound nor shown faulty. */
  undecided: number;
  /** Alerts with no attempt, or only attempts that broke down. */
  waiting: number;
}

export interface MergeTrials {
  escaped: number;
  /** Observed after the window, with no escape. */
  lasted: number;
  /** Not yet observed after the window. */
  watched: number;
}

function trialOf({ repository, pull_request, fix_id, attempt_id }: LedgerAttempt): string {
  return pull_request === undefined ? (fix_id ?? attempt_id) : `${repository}#${pull_request}`;
}

/** Only an alert's first completed attempt counts: otherwise trying until it passes would raise the rate. */
export function fixTrials(members: Member[]): FixTrials {
  const attempts = trackedIn(members);
  const firsts = new Map<string, Tracked | undefined>();
  for (const tracked of attempts) {
    const isCompleted = tracked.attempt.failure_class !== "infrastructure";
    if (!firsts.get(tracked.alert)) firsts.set(tracked.alert, isCompleted ? tracked : undefined);
  }
  const completed = [...firsts.values()].filter((tracked) => tracked !== undefined);
  const trials = tally(completed, ["fixed", "undecided", "failed"], ({ attempt, escaped }) => {
    if (escaped || isRejected(attempt)) return "failed";
    return isFixed(attempt) ? "fixed" : "undecided";
  });
  return { ...trials, waiting: members.length - attempts.length + firsts.size - completed.length };
}

export function mergeTrials(attempts: Tracked[], windowDays: number): MergeTrials {
  const merged = attempts.filter(({ merge }) => merge);
  return tally(merged, ["lasted", "watched", "escaped"], ({ escaped, daysWatched }) => {
    if (escaped) return "escaped";
    return daysWatched >= windowDays ? "lasted" : "watched";
  });
}

/** Counts trials, each by the worst result among its attempts. */
function tally<const Result extends string>(
  attempts: Tracked[],
  bestToWorst: Result[],
  resultOf: (tracked: Tracked) => Result,
): Record<Result, number> {
  const worst = new Map<string, number>();
  for (const tracked of attempts) {
    const trial = trialOf(tracked.attempt);
    worst.set(trial, Math.max(worst.get(trial) ?? 0, bestToWorst.indexOf(resultOf(tracked))));
  }
  const ranks = [...worst.values()];
  const counts = bestToWorst.map((result, rank) => [result, ranks.filter((each) => each === rank).length]);
  return Object.fromEntries(counts) as Record<Result, number>;
}
