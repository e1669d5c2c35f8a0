import type { LedgerAttempt } from "../../ledger/events.ts";
import { isFixed, isRejected, type Tracked } from "../../ledger/tracked.ts";
import { groupBy } from "../../model/groups.ts";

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
  const firsts = [...groupBy(attempts, ({ alert }) => alert).values()].map((tries) =>
    tries.find(({ attempt }) => attempt.failure_class !== "infrastructure"),
  );
  const completed = firsts.filter((tracked) => tracked !== undefined);
  const waiting = members.length - attempts.length + firsts.length - completed.length;
  const trials = { fixed: 0, failed: 0, undecided: 0, waiting };
  for (const together of groupBy(completed, ({ attempt }) => trialOf(attempt)).values()) {
    if (together.some(({ attempt, escaped }) => escaped || isRejected(attempt))) trials.failed++;
    else if (together.every(({ attempt }) => isFixed(attempt))) trials.fixed++;
    else trials.undecided++;
  }
  return trials;
}

export function mergeTrials(attempts: Tracked[], windowDays: number): MergeTrials {
  const trials = { escaped: 0, lasted: 0, watched: 0 };
  const merged = attempts.filter(({ merge }) => merge);
  for (const together of groupBy(merged, ({ attempt }) => trialOf(attempt)).values()) {
    if (together.some(({ escaped }) => escaped)) trials.escaped++;
    else if (together.every(({ daysWatched }) => daysWatched >= windowDays)) trials.lasted++;
    else trials.watched++;
  }
  return trials;
}
