import type { Cell, MatrixReport } from "../model/matrix.ts";
import * as md from "./markdown-text.ts";
import { cellText, matrixHeadline, matrixReasons, matrixRows, scoreOf, targetFacts } from "./matrix-table.ts";
import { clipped, Screen, type Style } from "./screen.ts";
import type { ViewOptions } from "./view.ts";
import { padded, widthOf } from "./width.ts";

export type MatrixFormat = "text" | "json" | "markdown";

const MAX_WIDTH = 52;

export function renderMatrix(report: MatrixReport, format: MatrixFormat, options: ViewOptions = {}): string {
  if (format === "json") return JSON.stringify({ ...report, record: options.recordFile ?? null }, null, 2);
  return format === "markdown" ? markdownView(report) : terminalView(report, options);
}

function terminalView(report: MatrixReport, { colour = false, columns = 110, recordFile }: ViewOptions): string {
  const screen = new Screen(Math.min(Math.max(columns, 60), 120), colour);
  screen.line([
    matrixHeadline(report),
    ({ accepted: "green", needs_review: "yellow", rejected: "red" } as const)[report.verdict],
  ]);
  screen.gap();
  for (const reason of matrixReasons(report)) screen.paragraph("  ", reason);
  for (const warning of report.warnings) screen.paragraph("  Warning: ", warning, "yellow");
  screen.gap();

  const { rows, rest } = matrixRows(report);
  const table: [string, Style?][][] = [
    ["", "policy", ...report.columns.map((column) => `${clipped(column.name, 24)} ${scoreOf(column)}`)].map((title) => [
      title,
      "dim",
    ]),
    ...rows.map(({ name, expected, cells }): [string, Style?][] => [
      [clipped(name, MAX_WIDTH)],
      [expected],
      ...cells.map((cell): [string, Style] => [cellText(cell), styleOf(cell)]),
    ]),
  ];
  const widest = (index: number): number => Math.max(...table.map((row) => widthOf(row[index]?.[0] ?? "")));
  for (const row of table) {
    const parts = row.map(([text, style], index): string | [string, Style] => {
      const cell = padded(text, widest(index) + 3);
      return style ? [cell, style] : cell;
    });
    screen.line("  ", ...parts);
  }
  if (rest) screen.paragraph("  ", rest, "dim");
  screen.gap();
  for (const [name, value] of targetFacts(report)) screen.paragraph(`  ${name}: `, value);
  if (recordFile) screen.line(`  Record: ${recordFile}`);
  return screen.toString();
}

function styleOf({ passed, result }: Cell): Style {
  return passed ? "green" : result === "skipped" || result === "unproven" ? "yellow" : "red";
}

function markdownView(report: MatrixReport): string {
  const { rows, rest } = matrixRows(report);
  const notes = [
    ...matrixReasons(report),
    ...report.warnings.map((warning) => `Warning: ${warning}`),
    ...targetFacts(report).map((fact) => fact.join(": ")),
  ];
  return md.blocks(
    `## ${md.text(matrixHeadline(report))}`,
    md.list(notes.map(md.text)),
    md.table(
      ["Check", "Policy", ...report.columns.map((column) => md.text(`${column.name} ${scoreOf(column)}`))],
      rows.map(({ name, expected, cells }) => [name, expected, ...cells.map(cellText)].map(md.text)),
    ),
    md.text(rest),
  );
}
