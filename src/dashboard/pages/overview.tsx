import type { VNode } from "preact";
import type { Plan } from "../../canary/events.ts";
import { compareKeys, type Dimension, DIMENSIONS, keyOf } from "../../canary/report/dimensions.ts";
import type { Member } from "../../canary/report/members.ts";
import { fixedShare, type Segment, segmentOf } from "../../canary/report/segment.ts";
import type { Share } from "../../canary/statistics/exact.ts";
import { oracleSentences, percent, range, rateOf, STAGE_NAMES } from "../../canary/wording.ts";
import { spaced } from "../../ledger/wording.ts";
import { groupBy } from "../../model/groups.ts";
import { counted } from "../../model/wording.ts";
import { oneLine } from "../../report/plain-text.ts";
import type { Query } from "../route.ts";
import { RateTable } from "./charts.tsx";
import { Decisions } from "./decisions.tsx";
import { Filters, narrowed } from "./filters.tsx";
import { Card, Frame, type View } from "./frame.tsx";

const MOST_SEGMENTS = 30;

export function OverviewPage(view: View): VNode {
  const { site, links, query } = view;
  const { decisions, window_days } = site.assessment(query);
  const members = site.select(query);
  const overall = segmentOf("all", members, window_days);
  const shown = decisions.filter(({ alert_class }) => (query.alert_class ?? alert_class) === alert_class);
  const canNarrow = links.combinesFilters || DIMENSIONS.every((dimension) => query[dimension] === undefined);
  const listed = (more: Query): string | undefined =>
    canNarrow ? links.to("attempts", { ...query, ...more }) : undefined;
  const funnel = overall.funnel.map(({ stage, ...share }) => ({
    name: STAGE_NAMES[stage],
    href: stage === "alert" ? links.to("attempts", query) : listed({ stage }),
    share,
  }));
  const failures = overall.failures
    .toSorted((a, b) => b.count - a.count)
    .map(({ failure_class, ...share }) => ({ name: spaced(failure_class), href: listed({ failure_class }), share }));
  const scale = Math.ceil(Math.max(0.1, ...overall.failures.map(({ interval }) => interval[1])) * 10) / 10;
  return (
    <Frame {...view} title="Overview">
      <Filters {...view} page="overview" />
      <Figures segment={overall} attempts={links.to("attempts", query)} />
      {shown.length > 0 && <Decisions decisions={shown} />}
      {members.length === 0 ? (
        <p class="callout">No attempts match. fixtrial verify and fixtrial ledger import add them.</p>
      ) : (
        <div class="cards">
          <Card title="Funnel" note="Passed each stage and all before it, with exact 95% intervals.">
            <RateTable rows={funnel} bar />
          </Card>
          <Card title="Failure classes" note={`The primary class, of all attempts, from 0 to ${percent(scale)}.`}>
            {failures.length > 0 ? <RateTable rows={failures} bar tone="failed" scale={scale} /> : <p>None.</p>}
          </Card>
          {DIMENSIONS.map((dimension) => (
            <Breakdown view={view} members={members} dimension={dimension} />
          ))}
          <Card title="The second oracle" note="What it costs, what it finds, and how often people disagree.">
            {oracleSentences(overall.oracle).map((text) => (
              <p>{text}</p>
            ))}
          </Card>
          {site.evidence.canary && <Eligibility plan={site.evidence.canary.plan} />}
        </div>
      )}
    </Frame>
  );
}

function Figures({ segment, attempts }: { segment: Segment; attempts: string }): VNode {
  const { oracle, escapes, unattempted } = segment;
  const fixed = { count: segment.fixed, of: segment.attempts, interval: segment.interval };
  const of = (share: Share, noun: string): string =>
    `${share.count} of ${counted(share.of, noun)}${share.of > 0 ? ` · ${range(share.interval)}` : ""}`;
  const figures = [
    [
      "Attempts",
      <a href={attempts}>{segment.attempts}</a>,
      unattempted > 0 ? `and ${counted(unattempted, "assigned alert")} with none` : "abstentions included",
    ],
    ["Tests and oracle passed", rateOf(fixed), of(fixed, "attempt")],
    ["Escaped after merge", rateOf(escapes), of(escapes, "merge")],
    [
      "Alerts run per bad fix caught",
      oracle.runs_per_catch?.toFixed(1) ?? "–",
      `${oracle.caught.count} caught in ${counted(oracle.caught.of, "run")}`,
    ],
  ];
  return (
    <div class="figures">
      {figures.map(([name, value, note]) => (
        <div class="card">
          <span class="note">{name}</span>
          <strong>{value}</strong>
          <span class="note">{note}</span>
        </div>
      ))}
    </div>
  );
}

function Breakdown({
  view,
  members,
  dimension,
}: {
  view: View;
  members: Member[];
  dimension: Dimension;
}): VNode | null {
  const groups = [
    ...groupBy(
      members.filter(({ tracked }) => tracked),
      (member) => keyOf(member, dimension),
    ),
  ];
  if (groups.length < 2) return null;
  const rows = groups
    .toSorted(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_SEGMENTS)
    .toSorted(([a], [b]) => compareKeys(a, b))
    .map(([key, group]) => ({
      name: key,
      href: view.links.to("overview", narrowed(view, dimension, key)),
      share: fixedShare(group),
    }));
  const some = groups.length > rows.length ? ` The largest ${rows.length} of ${groups.length}.` : "";
  return (
    <Card title={`By ${spaced(dimension)}`} note={`Tests and oracle passed, from 0 to 100%.${some}`}>
      <RateTable rows={rows} />
    </Card>
  );
}

function Eligibility({ plan }: { plan: Plan }): VNode {
  const eligible = plan.repositories.filter((repository) => repository.eligible).length;
  const note = `${eligible} of ${plan.repositories.length} repositories take part. ${counted(plan.excluded.length, "alert")} excluded.`;
  return (
    <Card title="Eligibility" note={note}>
      {plan.repositories.map(({ name, eligible, criteria }) => (
        <details class="repository" open={!eligible}>
          <summary>
            <span class={eligible ? "passed" : "failed"}>{eligible ? "✓" : "✗"}</span> {oneLine(name)}
          </summary>
          {criteria
            .filter(({ met }) => eligible || !met)
            .map(({ criterion, reason }) => (
              <p class="note">{`${spaced(criterion)}: ${oneLine(reason)}`}</p>
            ))}
        </details>
      ))}
    </Card>
  );
}
