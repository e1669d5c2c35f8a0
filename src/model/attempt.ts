import * as z from "zod";
import { Alert, Place } from "./alert.ts";
import { ConventionAdvice } from "./convention.ts";
import { FAILURE_CLASSES } from "./failure.ts";
import { HarnessKind } from "./oracle.ts";
import { FixShape } from "./review.ts";

/** From best to worst. A batch takes its worst verdict. */
export const Verdict = z.enum(["accepted", "needs_review", "rejected"]);
export type Verdict = z.infer<typeof Verdict>;

/** In the order in which oracle time is spent: where the fixer's own re-run says least comes first. */
export const Route = z.enum(["unvalidated", "second_oracle", "rescan_sufficient"]);
export type Route = z.infer<typeof Route>;

/** One thing that stands between a fix and its acceptance. */
export const Objection = z.object({
  failure_class: z.enum(FAILURE_CLASSES),
  /** A demonstrated failure rejects. Any other objection asks for review. */
  demonstrated: z.boolean(),
  reason: z.string(),
  next_step: z.string(),
});
export type Objection = z.infer<typeof Objection>;

export const Answer = z.object({ answer: z.enum(["yes", "no", "unknown"]), detail: z.string() });
export type Answer = z.infer<typeof Answer>;

export const Untested = z.object({ what: z.string(), covered_by: z.string() });
export type Untested = z.infer<typeof Untested>;

const Outcome = z.object({
  generated: z.boolean(),
  applied_cleanly: z.boolean().nullable(),
  build_passed: z.boolean().nullable(),
  tests_passed: z.boolean().nullable(),
  security_oracle_passed: z
    .boolean()
    .nullable()
    .describe("The oracle's own result, whatever the other stages found. Null when it has none."),
  human_decision: z.string().nullable().describe("Known only later, in a ledger."),
});

/** The judgment of one fix for one alert. */
export const Attempt = z.object({
  attempt_id: z.string().describe("The same whenever this fix is tried for this alert."),
  alert_class: z.string(),
  base_revision: z.string(),
  outcome: Outcome.describe("A stage that did not run is null."),
  failure_class: z.enum(FAILURE_CLASSES).nullable(),
  escaped_to_default_branch: z.boolean(),
  secondary_classes: z.array(z.enum(FAILURE_CLASSES)),
  alert: Alert,
  fix_shape: FixShape.nullable(),
  route: Route.nullable(),
  route_reasons: z.object({ origin: z.string(), shape: z.string(), repair_rate: z.string() }).nullable(),
  baseline_exposed: z.boolean().nullable(),
  harness: HarnessKind.nullable()
    .optional()
    .describe("Null when no oracle ran an input. Records of Fixtrial 0.1 lack it."),
  verdict: Verdict,
  label: z
    .enum(["scanner_only", "alert_open_behaviour_safe", "base_already_safe", "behaviour_changed"])
    .nullable()
    .describe("Marks a result that the verdict alone would misstate."),
  reason: z.string(),
  next_step: z.string(),
  objections: z
    .array(Objection)
    .describe("All that stands between the fix and its acceptance. The first gives the reason."),
  answers: z
    .object({
      attack_stops: Answer,
      legitimate_use_survives: Answer,
      scanner_agrees: Answer,
      deployment_agrees: Answer,
    })
    .describe("attack_stops, legitimate_use_survives, scanner_agrees and deployment_agrees: each yes, no or unknown."),
  untested: z.array(Untested).describe("What was not tested, each with the test that would cover it."),
  overturned_by: z.string().describe("The result that would overturn the verdict."),
  siblings: z.array(Place).describe("Other places with the weakness, at their lines on base."),
  confirmed_siblings: z.array(Place).describe("The siblings that a probe exposed."),
  convention: ConventionAdvice.optional().describe(
    "What an agent with memory would learn from the fix, and whether it should.",
  ),
});
export type Attempt = z.infer<typeof Attempt>;
