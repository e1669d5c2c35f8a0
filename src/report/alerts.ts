import type { Fate, ScanMatch } from "../intake/match.ts";
import type { Scan, ScanResult } from "../intake/scan.ts";
import { counted } from "../model/wording.ts";
import { alertClassOf } from "../weaknesses/catalogue.ts";
import { oneLine } from "./plain-text.ts";
import { padded, widthOf } from "./width.ts";

export interface ListedAlert
  extends Pick<ScanResult, "tool" | "rule" | "cwe" | "file" | "line" | "state" | "origin" | "number" | "message"> {
  suppressed: boolean;
  alert_class: string;
}

interface OpenAlert extends ListedAlert {
  /** Where the later scan reports it. */
  now: Pick<ListedAlert, "file" | "line" | "suppressed"> | null;
  /** When it does not: why its silence closes nothing. */
  inconclusive: string | null;
}

export interface ScanComparison {
  closed: ListedAlert[];
  open: OpenAlert[];
  new: ListedAlert[];
}

function listed(result: ScanResult): ListedAlert {
  const { tool, rule, cwe, file, line, state, origin, number, message } = result;
  return {
    tool,
    rule,
    cwe,
    file,
    line,
    suppressed: state === "suppressed",
    state,
    alert_class: alertClassOf(result),
    origin,
    number,
    message,
  };
}

export function listingOf({ results }: Scan): { alerts: ListedAlert[] } {
  return { alerts: results.map(listed) };
}

/** An alert that is not shown to be closed is open. */
export function comparisonOf(match: ScanMatch): ScanComparison {
  const comparison: ScanComparison = { closed: [], open: [], new: match.new.map(listed) };
  for (const [result, fate] of match.fates) {
    if (fate.status === "closed") comparison.closed.push(listed(result));
    else comparison.open.push(Object.assign(listed(result), sequelOf(fate)));
  }
  return comparison;
}

function sequelOf(fate: Exclude<Fate, { status: "closed" }>): Pick<OpenAlert, "now" | "inconclusive"> {
  if (fate.status === "inconclusive") return { now: null, inconclusive: fate.reason };
  const { file, line, state } = fate.now;
  return { now: { file, line, suppressed: state === "suppressed" }, inconclusive: null };
}

export function listingText({ alerts }: { alerts: ListedAlert[] }): string {
  const suppressed = alerts.filter((alert) => alert.suppressed).length;
  const tools = [...new Set(alerts.map(({ tool }) => tool))].join(", ");
  const summary = `${counted(alerts.length, "alert")}${tools && ` from ${tools}`}${suppressed > 0 ? `, ${suppressed} suppressed` : ""}`;
  return table(
    alerts.map((alert) => [placeOf(alert), alert.rule, notesOf(alert)]),
    summary,
  );
}

export function comparisonText({ closed, open, new: fresh }: ScanComparison): string {
  const unsure = open.filter(({ inconclusive }) => inconclusive !== null).length;
  const row = (status: string, alert: ListedAlert, note: string): string[] => [
    status,
    placeOf(alert),
    alert.rule,
    note,
  ];
  return table(
    [
      ...closed.map((alert) => row("closed", alert, "")),
      ...open.map((alert) => row("open", alert, whyOpen(alert))),
      ...fresh.map((alert) => row("new", alert, notesOf(alert))),
    ],
    `${closed.length} closed, ${open.length} open${unsure > 0 ? ` (${unsure} that the later scan could not have closed)` : ""}, ${fresh.length} new`,
  );
}

function whyOpen(alert: OpenAlert): string {
  if (!alert.now) return `not in the later scan, but ${alert.inconclusive}`;
  const moved = placeOf(alert.now) === placeOf(alert) ? "" : `now at ${placeOf(alert.now)}`;
  return [moved, alert.now.suppressed ? "suppressed" : ""].filter(Boolean).join(", ");
}

function placeOf({ file, line }: Pick<ListedAlert, "file" | "line">): string {
  return `${file ?? "(no location)"}${line === null ? "" : `:${line}`}`;
}

function notesOf({ cwe, number, state }: ListedAlert): string {
  const notes = [
    ...cwe.map((id) => `CWE-${id}`),
    number === null ? "" : `#${number}`,
    state === "open" ? "" : `(${state})`,
  ];
  return notes.filter(Boolean).join(" ");
}

/** One very long path must not push every other row off the screen. */
const WIDEST_COLUMN = 60;

function table(rows: string[][], summary: string): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, column) =>
    Math.min(
      WIDEST_COLUMN,
      cells.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? "")), 0),
    ),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, column) => padded(cell, widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  return [...lines, ...(lines.length > 0 ? [""] : []), oneLine(summary)].join("\n");
}
