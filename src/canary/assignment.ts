import { alertKey } from "../ledger/events.ts";
import { sha256 } from "../model/digest.ts";
import type { Plan, PlannedAlert } from "./events.ts";
import { binomialChance } from "./statistics/exact.ts";

/** The usual threshold for a sample-ratio mismatch: it is checked often, and a false alarm costs a search. */
const SKEW_CHANCE = 0.001;

/** Depends on nothing but the alert, so nobody can draw again for a better cohort. */
export function drawFor(repository: string, alertId: string): number {
  return (Number.parseInt(sha256(alertKey(repository, alertId)).slice(0, 12), 16) % 1_000_000) / 10_000;
}

/** The assigned alerts, by `alertKey`. */
export function cohortOf({ alerts, percent }: Pick<Plan, "alerts" | "percent">): Map<string, PlannedAlert> {
  return new Map(
    alerts.filter(({ draw }) => draw < percent).map((alert) => [alertKey(alert.repository, alert.alert_id), alert]),
  );
}

export function skewOf({ alerts, percent }: Pick<Plan, "alerts" | "percent">): string | undefined {
  const assigned = alerts.filter(({ draw }) => draw < percent).length;
  if (binomialChance(assigned, alerts.length, percent / 100) >= SKEW_CHANCE) return undefined;
  const expected = Math.round((alerts.length * percent) / 100);
  return `Skewed assignment: ${assigned} of ${alerts.length} eligible alerts, where ${percent}% would give about ${expected}. Check whether the scans were filtered after the draw was known.`;
}
