/** Each stops a canary at once, whatever its averages. */
export const INCIDENT_KINDS = [
  "privilege_expansion",
  "weakened_policy",
  "revision_mismatch",
  "secret_exposure",
  "production_impact",
] as const;
export type IncidentKind = (typeof INCIDENT_KINDS)[number];
