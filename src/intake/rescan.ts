import { followLine } from "../git/follow-line.ts";
import type { Alert } from "../model/alert.ts";
import type { Fix } from "../model/fix.ts";
import { isTestFile } from "../model/language.ts";
import type { NewAlert, Rescan } from "../model/observations.ts";
import { alertClassOf } from "../weaknesses/catalogue.ts";
import { blindSpotsOf } from "./blind-spots.ts";
import { type Fate, matchScans } from "./match.ts";
import { placeScan } from "./repository-paths.ts";
import { BY_HAND, ruleKeyOf, type Scan, type ScanResult } from "./scan.ts";

export interface RescanRequest {
  fix: Fix;
  alerts: Alert[];
  source: Rescan["source"];
  /** The scan of base: the scanner command's, or else the one that the alerts came from, if any. */
  before: Scan | null;
  /** The scan of head. */
  after: Scan;
}

type Status = Rescan["alerts"][string];

const NO_SCAN: Scan = { results: [], coverage: [] };

/** Is each alert closed, and are there new ones? */
export async function compareScans({ fix, alerts, source, ...scans }: RescanRequest): Promise<Rescan> {
  const [baseFiles, headFiles] = await Promise.all([fix.base.files(), fix.head.files()]);
  const [before, after] = [placeScan(scans.before ?? NO_SCAN, baseFiles), placeScan(scans.after, headFiles)];
  const match = matchScans(before, after, fix);

  const claimed = new Set<ScanResult>();
  const statusOf = (alert: Alert): Status => {
    const fates = counterpartsOf(alert, before).flatMap((result) => match.fates.get(result) ?? []);
    const [fate] = fates.toSorted((a, b) => GRAVITY.indexOf(a.status) - GRAVITY.indexOf(b.status));
    if (fate) return describe(fate);

    // Another scanner's word can keep an alert open, but never close it.
    const place = followLine(fix, alert);
    const now = after.results.find(
      (result) =>
        result.state !== "gone" &&
        result.path === place?.file &&
        result.line === place.line &&
        isSameWeakness(alert, result),
    );
    if (now) claimed.add(now);
    const detail =
      source === "command"
        ? "The scanner does not report this alert on base, so its silence on the fix shows nothing."
        : "No scan of base reports this alert, so its absence from the rescan shows nothing.";
    return now ? describe({ status: "open", now }) : { status: "unknown", detail };
  };
  const statuses = Object.fromEntries(alerts.map((alert) => [alert.id, statusOf(alert)]));

  const isChanged = (file: string, line: number): boolean => followLine(fix, { file, line }, "head")?.how !== "kept";
  // On a line that the fix left alone, a result is new only if base was searched for it too. A lone alert is no such search.
  const blindSpotOnBase = blindSpotsOf(source === "command" || before.results.length > 1 ? before : NO_SCAN);
  const fresh = match.new
    .filter((result) => result.security && result.path !== "" && !claimed.has(result))
    .flatMap((result): NewAlert[] => {
      const { path: file, rule, cwe, message, flow, minor } = result;
      const line = result.line ?? 1;
      const changed = isChanged(file, line) || flow.some((step) => isChanged(step.path, step.line));
      if (!changed && blindSpotOnBase(result) !== undefined) return [];
      // Bandit has a note for every `assert` and every safe use of `subprocess`, which sound fixes add.
      const blames = changed && !minor && !isTestFile(file);
      return [{ file, line, rule, cwe, message, blames_fix: blames, exposure: null }];
    });
  return { source, failure: null, alerts: statuses, new_alerts: fresh };
}

const GRAVITY: Fate["status"][] = ["open", "inconclusive", "closed"];

/** An alert that was given by hand has no scanner of its own, so any result for its weakness on its line stands for it. */
function counterpartsOf(alert: Alert, before: Scan): ScanResult[] {
  const here = before.results.filter(({ path, line }) => path === alert.file && (line ?? 1) === alert.line);
  return here.filter((result) =>
    alert.tool === BY_HAND ? isSameWeakness(alert, result) : ruleKeyOf(result) === ruleKeyOf(alert),
  );
}

function isSameWeakness(alert: Alert, result: ScanResult): boolean {
  return alertClassOf(alert) === alertClassOf(result);
}

function describe(fate: Fate): Status {
  switch (fate.status) {
    case "closed":
      return { status: "closed", detail: "The rescan no longer reports the alert." };
    case "inconclusive":
      return { status: "unknown", detail: `The rescan closes nothing here, because ${fate.reason}.` };
    case "open": {
      const { tool, path, line, state } = fate.now;
      return {
        status: "open",
        detail: `${tool} still finds the alert at ${path}:${line ?? 1}${state === "suppressed" ? ", though it is suppressed" : ""}.`,
      };
    }
  }
}
