import type { Alert, AlertOrigin } from "../model/alert.ts";
import type { Attempt, Route } from "../model/attempt.ts";
import type { AlertReview } from "../model/review.ts";
import { alertClassOf, weaknessOf } from "../weaknesses/catalogue.ts";
import type { Policy, RepairRate } from "./policy.ts";

const RELIABLE_REPAIR_RATE = 0.4;

const ORIGINS: Record<AlertOrigin, string> = {
  codeql_default: "CodeQL's default suite, which the fixer re-runs",
  codeql_extended: "CodeQL's extended suite, which the fixer does not re-run",
  codeql_custom: "a custom CodeQL query, which the fixer does not re-run",
  other_tool: "a tool other than CodeQL, which the fixer does not re-run",
  unknown: "an unknown source, so the fixer's re-run confirms nothing",
};

export interface Routing {
  route: Route;
  reasons: NonNullable<Attempt["route_reasons"]>;
}

/** How far a closed alert can be trusted for this fix. */
export function routeAlert(alert: Alert, review: AlertReview, doubts: string[], policy: Policy): Routing {
  const alertClass = alertClassOf(alert);
  const repair = Object.hasOwn(policy.repair_rates, alertClass) ? policy.repair_rates[alertClass] : undefined;
  const constrained = review.shape === "source_constrained";
  const subtle = weaknessOf(alert)?.subtle ?? true;
  const sufficient =
    (review.shape === "sink_removed" || (constrained && !subtle)) &&
    repair !== undefined &&
    repair.rate >= RELIABLE_REPAIR_RATE &&
    doubts.length === 0;

  const trusted = sufficient ? "rescan_sufficient" : "second_oracle";
  const caveat = constrained && subtle ? ", which is not enough for this kind of sink" : "";
  return {
    route: alert.origin === "codeql_default" ? trusted : "unvalidated",
    reasons: {
      origin: ORIGINS[alert.origin],
      shape: `${review.shape.replace("_", " ")}${caveat}: ${review.shape_reason}`,
      repair_rate: describeRate(alertClass, repair),
    },
  };
}

function describeRate(alertClass: string, repair: RepairRate | undefined): string {
  if (!repair) return `no repair rate is known for ${alertClass}`;
  const source = repair.source === "ledger" ? "your ledger" : "published figure";
  return `agents repair ${Math.floor(repair.rate * 100 + 1e-9)}% of ${alertClass} alerts (${source})`;
}
