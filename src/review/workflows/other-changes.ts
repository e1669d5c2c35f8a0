import { isDeepStrictEqual } from "node:util";
import type { OracleObservation } from "../../model/oracle.ts";
import { someOf } from "../../model/wording.ts";
import type { Step } from "./documents.ts";
import { doubt } from "./job-checks.ts";

type Mapping = Record<string, unknown>;

/** The keys whose values differ, but for those that are left out. A name changes nothing that a run does. */
export function changedKeys(base: object = {}, head: object = {}, leftOut: string[] = []): string[] {
  return Object.keys({ ...base, ...head }).filter(
    (key) =>
      key !== "name" && !leftOut.includes(key) && !isDeepStrictEqual((base as Mapping)[key], (head as Mapping)[key]),
  );
}

export function isSameStep(base: Step, head: Step, leftOut: string[] = []): boolean {
  return changedKeys(base, head, ["line", ...leftOut]).length === 0;
}

/** The settings that differ between two versions of a workflow, but for those that an oracle judges itself. */
export function changedSettings(
  base: { jobs: Record<string, object> },
  head: { jobs: Record<string, object> },
  judged: { top: string[]; inJob: (id: string) => string[] },
): string[] {
  const inJobs = Object.keys({ ...base.jobs, ...head.jobs }).flatMap((id) => {
    const [before, after] = [base.jobs[id], head.jobs[id]];
    if (!before || !after) return [`job ${id}`];
    return changedKeys(before, after, judged.inJob(id)).map((key) => `${key} of job ${id}`);
  });
  return [...changedKeys(base, head, ["jobs", ...judged.top]), ...inJobs];
}

/**
 * Asks for a review of the changes that an oracle did not judge. Any of them but a token's scopes may also keep outsiders
 * out or do the lost work elsewhere, so what the oracle saw no longer rejects the fix.
 */
export function doubtOtherChanges(observation: OracleObservation, changes: string[]): void {
  if (changes.length === 0) return;
  const next = "Review that change, or move it to a pull request of its own.";
  if (changes.some((change) => !change.startsWith("permissions"))) {
    const seen = [...observation.open.splice(0, 1), ...observation.lost.splice(0, 1)];
    Object.assign(observation, { open: [], lost: [] });
    for (const { detail } of seen) doubt(observation, `${detail} Another change may make up for that.`, next);
  }
  doubt(observation, `The fix also changes what was not tried: ${someOf([...new Set(changes)])}.`, next);
}
