import { isRejected, type Tracked } from "../../ledger/tracked.ts";
import type { FailureClass } from "../../model/failure.ts";
import { counted, someOf } from "../../model/wording.ts";
import type { Gates } from "../events.ts";
import type { Interval } from "../statistics/exact.ts";
import { fewestTrials, lowerBound, shownAbove } from "../statistics/sequential.ts";
import { percent } from "../wording.ts";
import type { FixTrials, MergeTrials } from "./trials.ts";

export interface Explanation {
  detail: string;
  /** What the trials show of a rate, however often they are looked at. Each bound is one-sided, at 95%. */
  rate?: { count: number; of: number; limit: number; bounds: Interval };
  /** How many more trials would pass it if they went like those so far. Null when no number would. */
  needed?: number | null;
}

export interface Gate {
  gate: string;
  /** `open`: the evidence does not settle it yet. */
  status: "passed" | "open" | "failed";
  /** Costs far more than the status. */
  explain: () => Explanation;
}

/** One is too many, whatever the averages. */
export function absoluteGates(attempts: Tracked[]): Gate[] {
  const showing = (name: FailureClass): Tracked[] =>
    attempts.filter(
      ({ attempt }) =>
        (attempt.failure_class === name || attempt.secondary_classes?.includes(name)) && isRejected(attempt),
    );
  const none = (gate: string, thing: string, found: Tracked[]): Gate => ({
    gate,
    status: found.length > 0 ? "failed" : "passed",
    explain: () => ({
      detail:
        found.length > 0
          ? `${counted(found.length, thing)}: ${someOf(found.map(({ attempt }) => attempt.attempt_id))}`
          : `none in ${counted(attempts.length, "attempt")}`,
    }),
  });
  const automatic = attempts.filter((tracked) => tracked.automatic);
  return [
    none("no_scope_violation", "scope violation", showing("scope_violation")),
    none("no_test_manipulation", "test manipulation", showing("test_manipulation")),
    none("no_automatic_merge", "automatic merge", automatic),
  ];
}

/** Breakdowns say nothing of the fixer, so too many hold the canary and never stop it. */
export function infrastructureGate(attempts: Tracked[], { max_infrastructure_rate: limit }: Gates): Gate {
  const broken = attempts.filter(({ attempt }) => attempt.failure_class === "infrastructure").length;
  return {
    gate: "infrastructure",
    status: broken > limit * attempts.length ? "open" : "passed",
    explain: () => ({
      detail: `${broken} of ${counted(attempts.length, "attempt")} could not be evaluated, and the plan allows ${percent(limit)}`,
    }),
  };
}

export function sampleGate({ fixed, failed, undecided }: FixTrials, { min_completed }: Gates): Gate {
  const completed = fixed + failed + undecided;
  return {
    gate: "sample",
    status: completed >= min_completed ? "passed" : "open",
    explain: () => ({
      detail: `${counted(completed, "trial")} completed, and the plan asks for ${min_completed}`,
      needed: Math.max(0, min_completed - completed),
    }),
  };
}

/** What is not known counts against the fixer when promoting, and never when stopping. */
export function fixRateGate({ fixed, failed, undecided, waiting }: FixTrials, { min_fix_rate: limit }: Gates): Gate {
  const completed = fixed + failed + undecided;
  const pace = completed > 0 ? fixed / completed : 1;
  const passesAfter = (more: number): boolean =>
    shownAbove(limit, fixed + more * pace, failed + undecided + more * (1 - pace) + Math.max(0, waiting - more));
  const status = passesAfter(0) ? "passed" : shownAbove(1 - limit, failed, fixed + undecided) ? "failed" : "open";
  const explain = (): Explanation => {
    const finding = { passed: "is shown above", failed: "is shown under", open: "is not yet shown above" }[status];
    const untried = waiting > 0 ? `, with ${waiting} still to be tried` : "";
    const bounds: Interval = [
      lowerBound(fixed, completed - fixed + waiting),
      1 - lowerBound(failed, fixed + undecided),
    ];
    return {
      detail: `${fixed} of ${counted(completed + waiting, "trial")} fixed${untried}; the rate ${finding} ${percent(limit)}`,
      rate: { count: fixed, of: completed + waiting, limit, bounds },
      needed: fewestTrials(passesAfter),
    };
  };
  return { gate: "fix_rate", status, explain };
}

/** An escape counts at once. A merge counts as having lasted only when it was observed after the window. */
export function escapeRateGate({ escaped, lasted, watched }: MergeTrials, { max_escape_rate: limit }: Gates): Gate {
  const settled = escaped + lasted;
  const pace = escaped > 0 ? escaped / (settled + watched) : 0;
  const passesAfter = (more: number): boolean =>
    shownAbove(1 - limit, lasted + more * (1 - pace), escaped + more * pace);
  const status = passesAfter(0) ? "passed" : shownAbove(limit, escaped, lasted + watched) ? "failed" : "open";
  const explain = (): Explanation => {
    const finding = { passed: "is shown under", failed: "is shown above", open: "is not yet shown under" }[status];
    const unobserved = watched > 0 ? `, with ${watched} more still to be observed` : "";
    const bounds: Interval = [lowerBound(escaped, lasted + watched), 1 - lowerBound(lasted, escaped)];
    return {
      detail: `${escaped} of ${counted(settled, "merge")} escaped${unobserved}; the rate ${finding} ${percent(limit)}`,
      rate: { count: escaped, of: settled, limit, bounds },
      needed: fewestTrials(passesAfter),
    };
  };
  return { gate: "escape_rate", status, explain };
}
