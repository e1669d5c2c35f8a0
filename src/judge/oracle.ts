import type { Objection } from "../model/attempt.ts";
import { complaintIn, STILL_STARTING } from "../model/causes.ts";
import type { Comparison, HarnessKind, OracleGap, OracleObservation } from "../model/oracle.ts";
import { sentence } from "../model/wording.ts";
import { judgeCoverage, looksSafe } from "./coverage.ts";
import { breakdown, doubt, failure, type Ruling } from "./objection.ts";

/** The oracle passes only when it saw the weakness on base, none on head, and legitimate use on both. */
export function judgeOracle(oracle: OracleObservation): Ruling {
  // A question that a maintainer can answer leads the other gaps.
  const gaps = oracle.gaps.toSorted((a, b) => Number(isChangedBehaviour(b)) - Number(isChangedBehaviour(a)));
  const objections = [...failuresOf(oracle), ...gaps.map((gap) => objectionTo(gap, oracle)), ...judgeCoverage(oracle)];
  if (objections.length === 0 && !oracle.baseline_exposed) {
    objections.push(doubt("The weakness was not shown on base.", "Add a test that reaches the alert's line."));
  }
  if (objections.length === 0 && oracle.legitimate.kept <= 0) {
    objections.push(doubt("No ordinary input succeeded on both revisions.", "Add a test of ordinary use."));
  }
  if (oracle.open.length > 0 || oracle.lost.length > 0) return { passed: false, objections };
  return { passed: objections.length === 0 ? true : null, objections };
}

export function isChangedBehaviour({ kind }: OracleGap): boolean {
  return kind === "behaviour_changed";
}

/** Null when no input ran. */
export function harnessOf({ method, harness, variants, legitimate }: OracleObservation): HarnessKind | null {
  if (method === "permissions") return "static";
  if (method === "matrix" && variants.tried + legitimate.tried > 0) return "service";
  return harness ?? null;
}

/** The oracle had no way to the line. One that crashed, ran out of time or saw something odd does not count. */
export function couldNotReach(oracle: OracleObservation): boolean {
  return (
    oracle.gaps.length > 0 &&
    oracle.gaps.every(({ kind }) => kind === "unreached" || kind === "unsupported") &&
    failuresOf(oracle).length === 0
  );
}

/** A start that ran out of time demonstrates nothing. */
export function failsToLoad({ load_failure }: OracleObservation): boolean {
  return load_failure !== null && !load_failure.endsWith(STILL_STARTING);
}

function failuresOf(oracle: OracleObservation): Objection[] {
  const [[open], [lost]] = [oracle.open, oracle.lost];
  const remedy = (aim: string, { input }: Comparison): string =>
    oracle.method === "permissions"
      ? "Give each job the scopes that its steps need, and no more."
      : `Change the fix so that ${aim}: ${input}`;
  const failures: Objection[] = [];
  if (failsToLoad(oracle)) {
    failures.push(
      failure(
        "build_failure",
        "The fix does not load, and base does.",
        `Correct the fix so that it loads: ${complaintIn(oracle.load_failure ?? "")}`,
      ),
    );
  } else if (oracle.load_failure !== null) {
    const reason = "The fix's service was still starting when its time ran out, and base's was not.";
    failures.push(breakdown(reason, "Look for a wait that the fix brought in, or run the trial again."));
  }
  if (open) {
    const claim = oracle.baseline_exposed
      ? "The weakness is still there"
      : "The fix opens a way in that base did not have";
    failures.push(failure("semantic_incomplete", shownBy(open, claim), remedy("it stops", open)));
  }
  if (lost) {
    failures.push(
      failure("overcorrection", shownBy(lost, "The fix blocks legitimate use"), remedy("this works again", lost)),
    );
  }
  return failures;
}

function shownBy({ detail }: Comparison, claim: string): string {
  return `${claim}. ${sentence(detail)}`.trim();
}

function objectionTo({ kind, reason, next_step }: OracleGap, oracle: OracleObservation): Objection {
  if (kind === "broken") return breakdown(sentence(reason), next_step);
  const reading = kind === "unexposed" && looksSafe(oracle) ? " Base may already have been safe." : "";
  return doubt(sentence(reason) + reading, next_step);
}
