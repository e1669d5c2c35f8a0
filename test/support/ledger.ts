import { drawFor } from "../../src/canary/assignment.ts";
import { planFrozen } from "../../src/canary/events.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { attemptEntries } from "../../src/ledger/trial-entries.ts";

export const PASSED = {
  generated: true,
  applied_cleanly: true,
  build_passed: true,
  tests_passed: true,
  security_oracle_passed: true,
};
export const INCOMPLETE = {
  failure_class: "semantic_incomplete",
  outcome: { ...PASSED, security_oracle_passed: false },
};
export const BROKEN = { failure_class: "infrastructure", outcome: { ...PASSED, security_oracle_passed: null } };

const GATES = { min_completed: 30, min_fix_rate: 0.7, max_escape_rate: 0.1, max_infrastructure_rate: 0.1 };

/** A sound fix for the alert of the same name, unless `more` says otherwise. */
export function attemptOf(id: string, more = {}) {
  const about = { attempt_id: id, alert_id: id, repository: "shop", alert_class: "xss" };
  return { ...about, outcome: PASSED, failure_class: null, ...more };
}

export const tried = (id: string, more = {}) => attemptEntries(attemptOf(id, more), {});

export const named = (count: number, prefix = "a") => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

/** A plan that assigns all of these alerts. */
export function planOf(ids: string[], more = {}) {
  const alerts = ids.map((alert_id) => ({
    repository: "shop",
    alert_id,
    alert_class: "xss",
    place: "a.js:1",
    draw: drawFor("shop", alert_id),
  }));
  const terms = { id: "one", name: "one", terms: "", percent: 100, window_days: 14, gates: GATES };
  return planFrozen.entry({ ...terms, repositories: [], excluded: [], alerts, ...more });
}

export async function ledgerWith(...entries) {
  const ledger = await Ledger.open(":memory:");
  await ledger.append(entries.flat(Infinity));
  return ledger;
}
