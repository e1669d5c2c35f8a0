import type { Config } from "../intake/config.ts";
import type { Alert } from "../model/alert.ts";
import { isFor } from "../oracle/command/is-for.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";
import { untrustedCheckout } from "../weaknesses/untrusted-checkout.ts";
import { workflowInjection } from "../weaknesses/workflow-injection.ts";
import { workflowPermissions } from "../weaknesses/workflow-permissions.ts";

/** The one place that says which oracle answers for an alert. A project's own oracle runs with the search. */
export function oracleMethodFor(alert: Alert, config: Config): "permissions" | "checkouts" | "steps" | "search" {
  const weakness = weaknessOf(alert);
  if (weakness === workflowPermissions) return "permissions";
  if ([config.oracle ?? []].flat().some((own) => isFor(own, alert))) return "search";
  return weakness === untrustedCheckout ? "checkouts" : weakness === workflowInjection ? "steps" : "search";
}
