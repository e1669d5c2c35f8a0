import * as z from "zod";
import { Alert, Place } from "./alert.ts";
import { Checks } from "./checks.ts";
import { DeploymentObservation } from "./matrix.ts";
import { Comparison, OracleObservation } from "./oracle.ts";
import { AlertReview, DiffReview } from "./review.ts";

/** Why there was no fix to try. */
export const Obstacle = z.object({
  kind: z.enum(["no_candidate", "stale_base", "apply_failure"]),
  detail: z.string(),
});
export type Obstacle = z.infer<typeof Obstacle>;

/** An alert that head has and base had not, at its place on head. */
export const NewAlert = Place.extend({
  rule: z.string(),
  cwe: z.array(z.int()),
  message: z.string(),
  /** Whether it is a security alert on a line that the fix changed. */
  blames_fix: z.boolean(),
  /** The input that exposed it, when the oracle found one. */
  exposure: Comparison.nullable(),
});
export type NewAlert = z.infer<typeof NewAlert>;

export const Rescan = z.object({
  source: z.enum(["file", "command"]),
  /** Why the configured scanner gave no result. */
  failure: z.string().nullable(),
  /** By alert id. `unknown`: the scan was partial, or did not read the alert's file. */
  alerts: z.record(z.string(), z.object({ status: z.enum(["closed", "open", "unknown"]), detail: z.string() })),
  new_alerts: z.array(NewAlert),
});
export type Rescan = z.infer<typeof Rescan>;

export const AlertObservations = z.object({
  alert: Alert,
  review: AlertReview.nullable(),
  oracle: OracleObservation.nullable(),
});
export type AlertObservations = z.infer<typeof AlertObservations>;

/** Everything that a trial saw, and all that the judge may know of it. A stage that did not run is null. */
export const Observations = z.object({
  /** `triage` runs no project code. */
  depth: z.enum(["triage", "verify"]),
  base_revision: z.string(),
  /** Tells this fix from every other fix to the same base. */
  fix_digest: z.string(),
  obstacle: Obstacle.nullable(),
  diff: DiffReview.nullable(),
  checks: Checks.nullable(),
  /** Where the alerts lie in several packages, the checks of those after the first. */
  other_checks: z.array(Checks).optional(),
  /** The user left the build and the tests to their own CI, so `checks` is null by choice. */
  checks_skipped: z.literal(true).optional(),
  /** The trial was stopped before its end, so a stage that is null may only be unfinished. */
  stopped: z.literal(true).optional(),
  rescan: Rescan.nullable(),
  /** Only when a deployed build was asked about. */
  deployment: DeploymentObservation.optional(),
  alerts: z.array(AlertObservations).min(1),
});
export type Observations = z.infer<typeof Observations>;

/** The checks of every package that was built and tested. */
export function allChecks({ checks, other_checks = [] }: Observations): Checks[] {
  return checks ? [checks, ...other_checks] : [];
}
