import { judge } from "../judge/judge.ts";
import type { Observations } from "../model/observations.ts";
import { sealRecord, type TrialRecord } from "../record/record.ts";

/** The record with other observations, judged again. None of its earlier reasons survives. */
export function restate(record: TrialRecord, observations: Observations): TrialRecord {
  const { digest: _, ...content } = record;
  return sealRecord({ ...content, observations, ...judge(observations, record.policy) });
}

/** What a trial of one commit says about a pull request whose head is another: nothing. */
export function asStale(record: TrialRecord, head: string): TrialRecord {
  const tried = record.revisions.head?.slice(0, 10) ?? "an uncommitted fix";
  const detail = `The trial is of ${tried}, and the pull request's head is ${head.slice(0, 10)}.`;
  return restate(record, {
    ...record.observations,
    obstacle: { kind: "stale_base", detail },
    diff: null,
    checks: null,
    rescan: null,
    deployment: undefined,
    alerts: record.observations.alerts.map(({ alert }) => ({ alert, review: null, oracle: null })),
  });
}
