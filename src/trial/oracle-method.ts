import type { Alert } from "../model/alert.ts";
import type { OracleObservation } from "../model/oracle.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";
import { workflowPermissions } from "../weaknesses/workflow-permissions.ts";

/** The one place that says which oracle answers for an alert. */
export function oracleMethodFor(alert: Alert): OracleObservation["method"] {
  return weaknessOf(alert) === workflowPermissions ? "permissions" : "search";
}
