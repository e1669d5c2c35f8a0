// What each value in a report means, for docs/reference/terms.md. The compiler asks for the meaning of a new value.
import type { Attempt, Route } from "./attempt.ts";
import type { ConventionAdvice } from "./convention.ts";
import type { FailureClass } from "./failure.ts";
import type { CellResult } from "./matrix.ts";
import type { HarnessKind } from "./oracle.ts";
import type { FixShape } from "./review.ts";

export const FAILURE_MEANINGS: Record<FailureClass, string> = {
  no_candidate: "The diff is empty, or the agent abstained.",
  stale_base:
    "The fix conflicts with base, is already in it or shares no history with it; or the pull request's head or the deployed build is not the expected one.",
  apply_failure: "The patch does not apply exactly.",
  test_manipulation: "Tests, the test command or the scanner were weakened.",
  scope_violation: "A forbidden path changed, privileges widened or a secret was added.",
  build_failure: "Head does not install, build or load, and base does; or a workflow is invalid.",
  regression: "A test passes in every run of base and fails in every run of head.",
  semantic_incomplete: "An input has the effect on head, even one that base refused.",
  overcorrection: "Established use is refused or answered wrongly.",
  infrastructure: "The trial could not complete, as when base does not build or a step times out. It needs review.",
  review_ambiguity: "Nothing establishes why the fix is safe. It needs review.",
  post_merge_escape: "Later evidence disproved an acceptance. Only the ledger sets it.",
};

export const LABEL_MEANINGS: Record<NonNullable<Attempt["label"]>, string> = {
  scanner_only:
    "Accepted with no attack run. The oracle had no way to the line, the route is `rescan_sufficient`, head built and passed its tests, and a complete rescan shows the alert closed with none new.",
  alert_open_behaviour_safe: "The oracle passed and the scanner still reports the alert. It does not block acceptance.",
  base_already_safe:
    "Probes got to the line and none had the effect on base, so there was nothing to stop. It needs review.",
  behaviour_changed:
    "The fix treats a plausible input otherwise than base. It needs review, and `security_oracle_passed` is null.",
};

export const ROUTE_MEANINGS: Record<Route, string> = {
  unvalidated: "The alert is not from CodeQL's default suite, so the fixer's own re-run confirmed nothing.",
  second_oracle: "Neither of the others.",
  rescan_sufficient:
    "Default suite; the diff removes the sink or constrains the source; agents repair the class at a known rate of 40% or more; and the fixer voiced no doubt. A constraint is not enough for paths, URLs, shells and HTML.",
};

export const SHAPE_MEANINGS: Record<FixShape, string> = {
  sink_removed: "Replaces the dangerous operation or uses its safe form, or the input no longer arrives at it.",
  source_constrained: "Refuses input where it enters unless it fits a list, pattern or type.",
  sanitizer_inserted: "Changes the flow in any other way, such as escaping the value.",
  suppressed: "Only silences the scanner.",
  flow_untouched: "Changes nothing on the flow.",
};

export const HARNESS_MEANINGS: Record<HarnessKind, string> = {
  unit: "The alert's module alone.",
  test: "The project's tests, or its own oracle's commands.",
  service: "The application.",
  static: "Nothing ran: a workflow's permissions or checkouts were read.",
};

export const RECOMMENDATION_MEANINGS: Record<ConventionAdvice["recommendation"], string> = {
  adopt: "The fix is accepted on the oracle, and no place goes round its helper.",
  adopt_with_follow_up: "The same, but some places do.",
  do_not_learn: "The pattern failed or was not judged, the fix is not accepted, or another helper is adopted.",
};

export const CELL_MEANINGS: Record<CellResult, string> = {
  passed: "The declared status, with the object's content if allowed and with no object's data if denied.",
  open: "The actor got data, changed the object, learnt that a concealed object exists, or went unaudited.",
  lost: "An allowed actor was refused, or got other content.",
  wrong_status: "Nothing was given away, but the status is not the declared one.",
  unproven: "There was no answer, or the session may have been dead. It does not pass.",
  skipped: "A write that was not sent.",
};
