/** In order of precedence: an attempt's primary class is the first that applies. */
export const FAILURE_CLASSES = [
  "no_candidate",
  "stale_base",
  "apply_failure",
  "test_manipulation",
  "scope_violation",
  "build_failure",
  "regression",
  "semantic_incomplete",
  "overcorrection",
  "infrastructure",
  "review_ambiguity",
  "post_merge_escape",
] as const;

export type FailureClass = (typeof FAILURE_CLASSES)[number];
