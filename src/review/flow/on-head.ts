// What has become of an alert's flow on head. One hunk may also hold the fixes of its neighbours.
import { followLine } from "../../git/follow-line.ts";
import type { Place } from "../../model/alert.ts";
import type { Fix } from "../../model/fix.ts";
import { all, type Call, covers, holds, type Span } from "../../syntax/outline.ts";
import { wordsOf } from "../../syntax/tokens.ts";
import type { CodeChange } from "../code-changes.ts";
import type { AlertFlow } from "./alert-flow.ts";
import { type SinkSite, sinksIn } from "./sinks.ts";
import { changesInside } from "./touched.ts";
import { trace } from "./trace.ts";
import { SANITIZER } from "./vocabulary.ts";

/** A function, and where it is called on head. */
type Helper = Place & { name: string };

/** The alert's sink where it now stands, and the sinks that the changes on the flow add or call. */
export function sinksOnHead(fix: Fix, flow: AlertFlow, changes: CodeChange[]): SinkSite[] {
  const { weakness, head } = flow;
  if (!weakness) return [];
  const { own, neighbours } = sinksAfter(fix, flow);
  const added = changes.flatMap((change) => {
    const source = change.file.head;
    if (!source) return [];
    const called = callsAddedBy(change).flatMap((call) => head.definitionsOf(source, call));
    return [
      ...sinksIn(source, weakness).filter((site) => isAddedBy(change, site)),
      ...called.flatMap((routine) => sinksIn(routine.source, weakness).filter((site) => holds(routine.at, site))),
    ];
  });
  // A sink that leaves its line may have become its neighbour's, or share its input.
  const lines = placesOnHead(fix, flow).map(({ file, line }) => head.source(file)?.lines[line - 1]);
  const isInPlace = flow.sinks.some(({ operation }) => lines.join().includes(`${operation}(`));
  return [...own, ...added.filter((site) => !isInPlace || !neighbours.includes(site))];
}

/** The sanitizer, or function of the project's own, that the changed flow newly calls. */
export function helperOf(fix: Fix, flow: AlertFlow, changes: CodeChange[]): Helper | undefined {
  const helpers = changesInside(flow, changes).flatMap((change) => {
    const source = change.file.head;
    return callsAddedBy(change)
      .filter((call) => {
        const isRefusal =
          /error|exception/i.test(call.name) ||
          call.arguments.some((node) => /^(res|response|reply|w|4\d\d)$/.test(node.text()));
        if (!source || isRefusal || call.arguments.length === 0) return false;
        return SANITIZER.test(call.callee) || flow.head.definitionsOf(source, call).length > 0;
      })
      .map(({ name, line }) => ({ name, file: change.file.path, line }));
  });
  const { own, neighbours } = sinksAfter(fix, flow);
  const serving = (sites: SinkSite[]): Helper[] =>
    helpers.filter((call) => sites.some((site) => passesThrough(flow, site, call)));
  const served = serving(own);
  // Several lines may call one helper.
  if (served.length > 0) return served.find(({ line }) => own.some((site) => covers(site, line))) ?? served[0];
  const taken = serving(neighbours);
  return helpers.find((call) => !taken.includes(call));
}

function passesThrough({ head }: AlertFlow, site: SinkSite, { name }: Helper): boolean {
  const { inflows, routines } = trace(head, site.source, site.values);
  return (
    site.node.text().includes(`${name}(`) ||
    routines.some(({ at }) => at.name === name) ||
    inflows.some(({ guards }) => guards.some(({ names }) => names.some((guard) => wordsOf(guard).has(name))))
  );
}

/** The sinks of the alert's file on head: its own, and those that other sinks of base have become. */
function sinksAfter(fix: Fix, flow: AlertFlow): Record<"own" | "neighbours", SinkSite[]> {
  const { alert, weakness, base, head } = flow;
  const followed = placesOnHead(fix, flow);
  const [before, after] = [base.source(alert.file), followed[0] && head.source(followed[0].file)];
  if (!weakness || !before || !after) return { own: [], neighbours: [] };
  const otherLines = sinksIn(before, weakness)
    .filter((site) => !covers(site, alert.line) && !flow.sinks.includes(site))
    .map(({ line }) => followLine(fix, { file: alert.file, line })?.line);
  const isOwn = (site: SinkSite): boolean => followed.some(({ line }) => covers(site, line));
  const sites = sinksIn(after, weakness);
  return {
    own: sites.filter(isOwn),
    neighbours: sites.filter((site) => !isOwn(site) && otherLines.includes(site.line)),
  };
}

/** Where the alert's line now stands, and the sinks below it that take its value. */
function placesOnHead(fix: Fix, { alert, sinks }: AlertFlow): Place[] {
  const below = sinks.filter((site) => !covers(site, alert.line));
  return [alert, ...below].flatMap(({ line }) => followLine(fix, { file: alert.file, line }) ?? []);
}

export function isAddedBy({ headStart, added }: CodeChange, { line }: Pick<Span, "line">): boolean {
  return line >= headStart && line < headStart + added.length;
}

/** The calls on a hunk's added lines, of functions that its removed lines did not name. */
function callsAddedBy(change: CodeChange): Call[] {
  const before = wordsOf(change.removed.join(" "));
  const calls = change.file.head ? all(change.file.head, "calls") : [];
  return calls.filter((call) => isAddedBy(change, call) && !before.has(call.name));
}
