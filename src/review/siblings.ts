import { followLine } from "../git/follow-line.ts";
import type { Alert, Place } from "../model/alert.ts";
import type { Fix } from "../model/fix.ts";
import { all, covers } from "../syntax/outline.ts";
import { wordsOf } from "../syntax/tokens.ts";
import type { AlertFlow } from "./flow/alert-flow.ts";
import type { Codebase } from "./flow/codebase.ts";
import { exposureAt, stepKey } from "./flow/exposures.ts";
import { type SinkSite, sinksIn } from "./flow/sinks.ts";
import type { Inflow } from "./flow/inflow.ts";

/** Keeps a triage within its time. The sinks nearest to the alert come first. */
const MAX_SINKS_TRACED = 150;

/** Other sinks of the alert's weakness that outside input reaches with no guard, on base and still on head. */
export function siblingsOf(fix: Fix, flow: AlertFlow): Place[] {
  const { alert, weakness, base, head } = flow;
  if (!weakness) return [];
  // A library that hands a parameter straight to the sink offers that operation on purpose.
  const isLibrary = !flow.inflows.some(({ from }) => from === "request") && flow.inflows.length > 0;
  const openInflows = (codebase: Codebase, site: SinkSite): Inflow[] =>
    exposureAt(codebase, site).inflows.filter(
      ({ from, guards }) => guards.length === 0 && (from === "request" || (isLibrary && site.isComposed)),
    );
  const isOpenOnHead = (site: SinkSite): boolean => {
    const followed = followLine(fix, { file: site.source.file, line: site.line });
    const source = followed && head.source(followed.file);
    return (
      !!source &&
      sinksIn(source, weakness).some((next) => next.line === followed.line && openInflows(head, next).length > 0)
    );
  };

  const sites: SinkSite[] = [];
  for (const source of base.sources) {
    if (sites.length < MAX_SINKS_TRACED) sites.push(...sinksIn(source, weakness));
  }
  const open = new Map<string, SinkSite>();
  const own = new Set<string>();
  for (const site of sites) {
    const inflows = openInflows(base, site);
    if (flow.sinks.includes(site) || isOwn(site, alert)) own.add(stepKey(site, inflows));
    else if (inflows.length > 0) open.set(stepKey(site, inflows), site);
  }
  return [...open]
    .filter(([key, site]) => !own.has(key) && isOpenOnHead(site))
    .map(([, site]) => ({ file: site.source.file, line: site.line }))
    .filter(
      (place, index, places) =>
        places.findIndex(({ file, line }) => file === place.file && line === place.line) === index,
    )
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}

/** The alert is on the sink, or on the pattern that the sink matches with. */
function isOwn(site: SinkSite, { file, line }: Alert): boolean {
  const patterns = all(site.source, "bindings").filter(
    (binding) => covers(binding, line) && /^(\/|re\.compile)/.test(binding.value.text()),
  );
  const used = wordsOf(site.node.text());
  return (
    site.source.file === file &&
    (covers(site, line) || patterns.some(({ names }) => names.some((name) => used.has(name))))
  );
}
