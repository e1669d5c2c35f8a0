import { followLine } from "../git/follow-line.ts";
import type { Place } from "../model/alert.ts";
import type { Fix } from "../model/fix.ts";
import type { NewAlert, Rescan } from "../model/observations.ts";
import { at } from "../model/wording.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";
import { type Bench, runRevisions } from "./bench.ts";

/**
 * Probes the new alerts that the fix is blamed for. They need a run of their own: the search instruments base before
 * it is built, and a scanner reports only after that.
 */
export async function exposeNewAlerts(rescan: Rescan, bench: Bench): Promise<Rescan> {
  const files = new Set(await bench.fix.base.files());
  const suspects = rescan.new_alerts.flatMap((found) => {
    const place = found.blames_fix && weaknessOf(found) && placeOnBase(bench.fix, found);
    return place && files.has(place.file) ? [{ found, place }] : [];
  });
  if (suspects.length === 0) return rescan;

  bench.progress?.("Probing the new alerts");
  const targets = suspects.map(({ found: { rule, cwe, message }, place }) => ({
    alert: {
      id: `${rule} ${at(place)}`,
      tool: "rescan",
      rule,
      cwe,
      message,
      origin: "unknown" as const,
      flow: [],
      ...place,
    },
    siblings: [],
  }));
  const { oracles } = await runRevisions(bench, targets);
  const exposures = new Map(suspects.map(({ found }, index) => [found, oracles[index]?.open[0]]));
  return {
    ...rescan,
    new_alerts: rescan.new_alerts.map((found) => ({ ...found, exposure: exposures.get(found) ?? null })),
  };
}

/** The search finds its way in on base. A line that the fix added is reached through the line that now follows it. */
function placeOnBase(fix: Fix, found: NewAlert): Place | undefined {
  const followed = followLine(fix, found, "head");
  if (followed) return { file: followed.file, line: followed.line };
  const change = fix.changes.find(({ headPath }) => headPath === found.file);
  const hunk = change?.hunks.findLast(({ headStart }) => headStart <= found.line);
  return change?.basePath && hunk ? { file: change.basePath, line: hunk.baseStart } : undefined;
}
