import type { Attempt, Verdict } from "./attempt.ts";

/** An autofix commit in a repository's history, with today's judgment of it. */
export interface PastFix {
  commit: string;
  subject: string;
  date: string;
  /** As the commit's message names it. */
  alert: { number: number | null; title: string | null };
  verdict: Verdict;
  reason: string;
  /** Empty when the commit could not be tried; `reason` says why. */
  attempts: Attempt[];
  /** The stored record's path, when the oracle ran. */
  record: string | null;
  later: "reverted" | "corrected" | null;
  later_by: { commit: string; subject: string; date: string; evidence: string } | null;
}

export interface History {
  /** The commit whose ancestors were searched. */
  revision: string;
  /** A shallow clone may lack older fixes. */
  shallow: boolean;
  /** How many autofix commits there are. `fixes` holds fewer under a limit. */
  found: number;
  /** Newest first. */
  fixes: PastFix[];
}
