import type { Side } from "../../git/follow-line.ts";
import type { Alert, Place } from "../../model/alert.ts";
import type { FailureClass } from "../../model/failure.ts";
import type { Fix } from "../../model/fix.ts";
import type { Finding } from "../../model/review.ts";
import type { ChangedFile } from "../changed-files.ts";

export interface ReviewPolicy {
  /** Globs of the files that no fix may change. */
  forbiddenPaths: string[];
  /** `FILE:NAME` of the one function that a generated fix may change. */
  pureFunction?: string;
}

/** What a rule reads. */
export interface Subject {
  fix: Fix;
  files: ChangedFile[];
  alerts: Alert[];
  policy: ReviewPolicy;
}

export interface Sighting extends Place {
  side: Side;
  message: string;
  /** A milder consequence than the rule's own, when the diff does not prove the fault. */
  only?: "needs_review" | "noted";
  isStray?: boolean;
}

export interface Rule {
  id: string;
  rationale: string;
  remedy: string;
  consequence: Finding["consequence"];
  /** The class of a rejection. Whatever needs review is `review_ambiguity`. */
  rejectsAs?: FailureClass;
  check(subject: Subject): Sighting[] | Promise<Sighting[]>;
}
