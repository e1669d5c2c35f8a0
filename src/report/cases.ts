import type { Attempt, Verdict } from "../model/attempt.ts";
import { firstOfEach } from "../model/groups.ts";
import type { AlertObservations } from "../model/observations.ts";
import type { Comparison, HarnessKind } from "../model/oracle.ts";
import { counted, someOf } from "../model/wording.ts";
import type { Introduction, TrialRecord } from "../record/record.ts";
import { allOn } from "./sides.ts";

export const MARKS: Record<Verdict, string> = { accepted: "✓", needs_review: "?", rejected: "✗" };
const WORST_FIRST: Verdict[] = ["rejected", "needs_review", "accepted"];

const LABELS: Record<NonNullable<Attempt["label"]>, string> = {
  scanner_only: "scanner only",
  alert_open_behaviour_safe: "alert still open, behaviour safe",
  base_already_safe: "base was already safe, as far as probed",
  behaviour_changed: "behaviour changed",
};

export const QUESTIONS: [keyof Attempt["answers"], string][] = [
  ["attack_stops", "Does the attack stop?"],
  ["legitimate_use_survives", "Does legitimate use survive?"],
  ["scanner_agrees", "Does the scanner agree, without new alerts?"],
  ["deployment_agrees", "Does the deployed build behave the same?"],
];

/** One alert with its judgment and its evidence. */
export interface Case extends Omit<AlertObservations, "alert"> {
  attempt: Attempt;
  introduction: Introduction | undefined;
  /** The inputs that exposed new alerts, which count against every alert of the fix. */
  opened: Comparison[];
}

/** Alerts of one class that the fix sends through one helper, so that a reviewer judges that helper once. */
export interface Group {
  title: string;
  /** The worst first. */
  cases: [Case, ...Case[]];
}

export function casesOf({ attempts, observations, introductions }: TrialRecord): Case[] {
  const opened = observations.rescan?.new_alerts.flatMap(({ exposure }) => exposure ?? []) ?? [];
  return attempts.map((attempt, index) => ({
    attempt,
    opened,
    review: observations.alerts[index]?.review ?? null,
    oracle: observations.alerts[index]?.oracle ?? null,
    introduction: introductions.find(({ alert_id }) => alert_id === attempt.alert.id),
  }));
}

export function groupsOf(record: TrialRecord): Group[] {
  const rank = ({ attempt }: Case): number => WORST_FIRST.indexOf(attempt.verdict);
  const groups = new Map<string, Group["cases"]>();
  for (const each of casesOf(record).toSorted((a, b) => rank(a) - rank(b))) {
    const title = each.attempt.alert_class + (each.review?.helper ? ` through ${each.review.helper}` : "");
    groups.set(title, [...(groups.get(title) ?? []), each]);
  }
  return [...groups].map(([title, cases]) => ({ title, cases }));
}

export function inWords(name: string): string {
  return name.replaceAll("_", " ");
}

/** `✗ rejected · semantic incomplete`. */
export function headline({ verdict, failure_class, label }: Attempt): string {
  // That nothing shows a fix to be safe is what "needs review" says already.
  const failure = failure_class && failure_class !== "review_ambiguity" ? inWords(failure_class) : null;
  const caveat = label && verdict !== "rejected" ? LABELS[label] : null;
  return [`${MARKS[verdict]} ${inWords(verdict)}`, failure, caveat].filter(Boolean).join(" · ");
}

/** A batch is headed by its worst verdict and the count of each. */
export function overallHeadline({ verdict, attempts }: TrialRecord): string {
  if (attempts.length === 1 && attempts[0]) return headline(attempts[0]);
  const counts = WORST_FIRST.map((kind) => [attempts.filter((each) => each.verdict === kind).length, kind] as const)
    .filter(([count]) => count > 0)
    .map(([count, kind]) => `${count} ${inWords(kind)}`);
  return `${MARKS[verdict]} ${inWords(verdict)} · ${counted(attempts.length, "alert")}: ${counts.join(", ")}`;
}

export interface Row extends Comparison {
  kind: "open" | "lost" | "stopped" | "kept";
  /** Empty when the row shows nothing wrong. */
  flag: string;
}

/** The before and after table, failing rows first, with at most so many of each kind. */
export function rowsOf({ oracle, opened }: Case, most = { failing: Infinity, passing: Infinity }): Row[] {
  const rows = (kind: Row["kind"], flag: string, all = oracle?.[kind] ?? []): Row[] =>
    firstOfEach(all, ({ input }) => input)
      .slice(0, flag ? most.failing : most.passing)
      .map((row) => ({ ...row, kind, flag }));
  return [
    ...rows("open", oracle?.baseline_exposed ? "still open" : "opened by the fix"),
    ...rows("open", "opened by the fix", opened),
    ...rows("lost", "no longer works"),
    ...rows("stopped", ""),
    ...rows("kept", ""),
  ];
}

const HARNESSES: Record<HarnessKind, string> = {
  unit: "unit (the alert's module alone)",
  test: "test (the project's own tests)",
  service: "service (the running application)",
  static: "static (no code ran)",
};

/** What ran the inputs, and what was replaced to make them run. Null when none ran. */
export function harnessText({ attempt: { harness }, oracle }: Case): string | null {
  if (!harness) return null;
  return HARNESSES[harness] + (oracle?.stand_ins?.length ? `, with stand-ins for ${someOf(oracle.stand_ins)}` : "");
}

export function routeLines({ route_reasons }: Attempt): [string, string][] {
  if (!route_reasons) return [];
  return [
    ["Alert", `from ${route_reasons.origin}`],
    ["Diff", allOn("head", route_reasons.shape)],
    ["Class", route_reasons.repair_rate],
  ];
}

export function exposureWindow({ commit, date }: Introduction): string {
  return `${date.slice(0, 10)} (${commit.slice(0, 8)}) or earlier. A fix does not undo what was disclosed since.`;
}
