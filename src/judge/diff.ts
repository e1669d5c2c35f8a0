import type { Objection } from "../model/attempt.ts";
import type { DiffReview, Finding } from "../model/review.ts";
import { at, sentence } from "../model/wording.ts";

/** A fix is merged whole, so what its diff shows counts against every alert that it claims. */
export function judgeDiff({ findings }: DiffReview): Objection[] {
  return findings.filter(({ consequence }) => consequence !== "noted").map(objectionTo);
}

function objectionTo(finding: Finding): Objection {
  const demonstrated = finding.consequence === "rejects";
  return {
    failure_class: finding.failure_class ?? (demonstrated ? "scope_violation" : "review_ambiguity"),
    demonstrated,
    reason: `${at(finding)}: ${sentence(finding.message)}`,
    next_step: demonstrated
      ? `Correct the change at ${at(finding)}, or take it out of the fix.`
      : `Have a maintainer read the change at ${at(finding)}, or take it out of the fix.`,
  };
}
