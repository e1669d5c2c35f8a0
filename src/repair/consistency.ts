import { type Share, share } from "../canary/statistics/exact.ts";
import type { Repetition } from "./rounds.ts";

export interface Consistency {
  /** Of the repetitions in which the agent gave an answer. One that broke down says nothing of its fixes. */
  accepted: Share;
  /** Accepted with no counterexample handed back. */
  accepted_at_once: Share;
  abstained: number;
  broke_down: number;
  distinct_fixes: number;
}

export function consistencyOf(repetitions: Repetition[]): Consistency {
  const answered = repetitions.filter(({ trial }) => trial);
  const accepted = answered.filter(({ trial }) => trial?.verdict === "accepted");
  const fixes = answered.flatMap(({ rounds }) => rounds.at(-1)?.fix_digest ?? []);
  return {
    accepted: share(accepted.length, answered.length),
    accepted_at_once: share(accepted.filter(({ rounds }) => rounds.length === 1).length, answered.length),
    abstained: answered.length - fixes.length,
    broke_down: repetitions.length - answered.length,
    distinct_fixes: new Set(fixes).size,
  };
}
