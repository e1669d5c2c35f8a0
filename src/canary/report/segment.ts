import { failureClassOf, isFixed, type Tracked } from "../../ledger/tracked.ts";
import { FAILURE_CLASSES, type FailureClass } from "../../model/failure.ts";
import { groupBy } from "../../model/groups.ts";
import { type Interval, share, type Share } from "../statistics/exact.ts";
import { compareKeys, type Dimension, keyOf } from "./dimensions.ts";
import { type Stage, stageReached, STAGES } from "./funnel.ts";
import { type Member, trackedIn } from "./members.ts";
import { oracleYield, type OracleYield } from "./oracle-yield.ts";

export interface Segment {
  key: string;
  attempts: number;
  /** Attempts whose tests and oracle passed. */
  fixed: number;
  /** Of `fixed` among `attempts`. */
  interval: Interval;
  /** Assigned alerts with no attempt. They are in the funnel's denominator. */
  unattempted: number;
  /** Each stage, of all that entered the funnel. */
  funnel: (Share & { stage: Stage })[];
  /** The primary classes that occur, of all attempts. */
  failures: (Share & { failure_class: FailureClass })[];
  /** Of all merged attempts, whatever their verdict was. */
  escapes: Share;
  oracle: OracleYield;
}

export function segmentsOf(members: Member[], dimension: Dimension, windowDays: number): Segment[] {
  return [...groupBy(members, (member) => keyOf(member, dimension))]
    .toSorted(([a], [b]) => compareKeys(a, b))
    .map(([key, group]) => segmentOf(key, group, windowDays));
}

export function segmentOf(key: string, members: Member[], windowDays: number): Segment {
  const attempts = trackedIn(members);
  const { count: fixed, interval } = fixedShare(members);
  const merged = attempts.filter(({ merge }) => merge);
  return {
    key,
    attempts: attempts.length,
    fixed,
    interval,
    unattempted: members.length - attempts.length,
    funnel: funnelOf(members, windowDays),
    failures: failuresOf(attempts),
    escapes: share(merged.filter(({ escaped }) => escaped).length, merged.length),
    oracle: oracleYield(attempts),
  };
}

export function fixedShare(members: Member[]): Share {
  const attempts = trackedIn(members);
  return share(attempts.filter(({ attempt }) => isFixed(attempt)).length, attempts.length);
}

function funnelOf(members: Member[], windowDays: number): Segment["funnel"] {
  const endingAt = groupBy(members, ({ tracked }) => stageReached(tracked, windowDays));
  return STAGES.map((stage, index) => {
    const count = STAGES.slice(index).reduce((sum, later) => sum + (endingAt.get(later)?.length ?? 0), 0);
    return { stage, ...share(count, members.length) };
  });
}

function failuresOf(attempts: Tracked[]): Segment["failures"] {
  const byClass = groupBy(attempts, failureClassOf);
  return FAILURE_CLASSES.flatMap((failure_class) => {
    const count = byClass.get(failure_class)?.length;
    return count ? [{ failure_class, ...share(count, attempts.length) }] : [];
  });
}
