import type { Attempt, Verdict } from "../model/attempt.ts";
import { at, counted } from "../model/wording.ts";
import type { TrialRecord } from "../record/record.ts";
import {
  type Case,
  exposureWindow,
  type Group,
  groupsOf,
  harnessText,
  headline,
  inWords,
  overallHeadline,
  type Row,
  routeLines,
  rowsOf,
} from "./cases.ts";
import { conventionText } from "./convention.ts";
import { failedOutputs, remarks, replayCommand, siblingsOf, tallies, untestedOf } from "./evidence.ts";
import { clipped, Screen, type Style } from "./screen.ts";
import type { View } from "./view.ts";
import { padded, widthOf } from "./width.ts";

export const COLOURS: Record<Verdict, Style> = { accepted: "green", needs_review: "yellow", rejected: "red" };
/** What fits on one screen. The record and the other views hold the rest. */
const MOST = {
  doubts: 3,
  objections: 3,
  rows: { failing: 2, passing: 2 },
  outputs: 2,
  outputLines: 8,
  siblings: 8,
  remarks: 5,
};

export const terminalView: View = (record, { recordFile, colour = false, columns = 120 }) => {
  const screen = new Screen(Math.min(Math.max(columns, 60), 120), colour);
  for (const doubt of record.observations.diff?.doubts.slice(0, MOST.doubts) ?? []) {
    screen.paragraph("! ", `The fixer voiced doubt: "${doubt}"`, "yellow");
  }
  screen.gap();

  const isBatch = record.attempts.length > 1;
  if (isBatch) screen.line([overallHeadline(record), COLOURS[record.verdict]]);
  const groups = groupsOf(record);
  for (const group of groups) {
    screen.gap();
    if (isBatch) screen.line([`${group.title} (${counted(group.cases.length, "alert")})`, "bold"]);
    showGroup(screen, record, group);
  }

  screen.gap();
  showFixEvidence(screen, record);
  screen.gap();
  const [worst] = groups[0]?.cases ?? [];
  screen.paragraph(
    "  Not tested: ",
    untestedOf(record.attempts)
      .map(({ what }) => what)
      .join(", "),
  );
  if (worst) screen.paragraph("  Next: ", worst.attempt.next_step, "bold");
  if (recordFile) screen.line(`  Replay: ${replayCommand(recordFile)}`);
  return screen.toString();
};

/** Every alert gets its verdict. The evidence is that of the worst, which stands for the group. */
function showGroup(screen: Screen, record: TrialRecord, { cases }: Group): void {
  const [lead] = cases;
  const width = Math.max(...cases.map(({ attempt }) => headline(attempt).length));
  for (const { attempt } of cases) {
    screen.line(
      [headline(attempt).padEnd(width), COLOURS[attempt.verdict]],
      `     ${attempt.alert.rule}  ${at(attempt.alert)}`,
    );
  }
  screen.gap();
  showReasons(screen, cases);
  screen.gap();
  showTable(screen, rowsOf(lead, MOST.rows));
  screen.gap();

  const counts = tallies(record.observations, lead);
  if (counts.length > 0) screen.paragraph("  ", counts.join("   "));
  const harness = harnessText(lead);
  if (harness) screen.paragraph("  Harness: ", harness);
  showRoute(screen, lead.attempt);
  showNotes(screen, lead.oracle?.notes ?? []);
  const siblings = siblingsOf(
    cases.map(({ attempt }) => attempt),
    record.attempts,
  );
  if (siblings.length > 0) {
    const places = siblings
      .slice(0, MOST.siblings)
      .map(({ place, confirmed }) => `${place} on base${confirmed ? " (confirmed)" : ""}`);
    const more = siblings.length > MOST.siblings ? `  and ${siblings.length - MOST.siblings} more` : "";
    screen.paragraph("  Same weakness, not fixed: ", `${places.join("  ")}${more}  (issue text: --format follow-up)`);
  }
  if (lead.attempt.convention) screen.paragraph("  Convention: ", conventionText(lead.attempt.convention));
  if (lead.introduction && lead.attempt.baseline_exposed) {
    screen.paragraph("  Exposed since: ", exposureWindow(lead.introduction));
  }
}

function showReasons(screen: Screen, [lead, ...others]: [Case, ...Case[]]): void {
  const { alert, reason, objections } = lead.attempt;
  screen.paragraph("  ", others.length > 0 ? `${at(alert)}: ${reason}` : reason);
  const [, ...further] = objections;
  for (const objection of further.slice(0, MOST.objections)) screen.paragraph("  Also: ", objection.reason);
  if (further.length > MOST.objections) {
    screen.line(`  And ${further.length - MOST.objections} more, which --format markdown lists.`);
  }
  const said = new Set(objections.map((objection) => objection.reason));
  for (const { attempt } of others) {
    if (attempt.verdict === "accepted" || said.has(attempt.reason)) continue;
    said.add(attempt.reason);
    screen.paragraph("  ", `${at(attempt.alert)}: ${attempt.reason}`);
  }
}

function showTable(screen: Screen, all: Row[]): void {
  if (all.length === 0) return;
  // The module that every request is sent to would crowd out what tells them apart.
  const [mount] = / on \[[^\]]+\]$/.exec(all[0]?.input ?? "") ?? [];
  const isShared = mount && all.every(({ input }) => input.endsWith(mount));
  const rows = isShared ? all.map((row) => ({ ...row, input: row.input.slice(0, -mount.length) })) : all;
  const widest = (texts: string[], most: number): number =>
    Math.max(4, ...texts.map((text) => widthOf(clipped(text, most))));
  const base = widest(
    rows.map((row) => row.base),
    24,
  );
  const head = widest(
    rows.map((row) => row.head),
    24,
  );
  const flags = widest(
    rows.map((row) => row.flag),
    24,
  );
  const input = widest(
    rows.map((row) => row.input),
    Math.max(24, screen.columns - base - head - flags - 13),
  );
  const cell = (text: string, width: number): string => padded(clipped(text, width), width + 3);

  screen.line([`  ${cell("", input)}${cell("base", base)}fix`, "dim"]);
  for (const row of rows) {
    screen.line(`  ${cell(row.input, input)}${cell(row.base, base)}${cell(row.head, head)}`, [
      row.flag && `← ${row.flag}`,
      "red",
    ]);
  }
}

function showRoute(screen: Screen, attempt: Attempt): void {
  if (!attempt.route) return;
  screen.line(`  Route: ${inWords(attempt.route)}`);
  for (const [topic, text] of routeLines(attempt)) screen.paragraph(`    ${topic.padEnd(7)}`, text, "dim");
}

/** A note's later lines are something to copy, such as the right `permissions` block. */
function showNotes(screen: Screen, notes: string[]): void {
  for (const note of notes.slice(0, MOST.remarks)) {
    const [first = "", ...block] = note.split("\n");
    screen.paragraph("  Note: ", first);
    screen.quote(block.join("\n"));
  }
  if (notes.length > MOST.remarks)
    screen.line(`  And ${counted(notes.length - MOST.remarks, "more note")}, which --format markdown lists.`);
}

function showFixEvidence(screen: Screen, record: TrialRecord): void {
  const findings =
    record.observations.diff?.findings.filter(({ consequence, excerpt }) => consequence !== "noted" && excerpt) ?? [];
  for (const finding of findings.slice(0, MOST.objections)) {
    screen.line(`  ${at(finding)} on ${finding.side}`, [`  ${finding.rule}`, "dim"]);
    screen.quote(finding.excerpt);
  }
  for (const { title, text } of failedOutputs(record.observations).slice(0, MOST.outputs)) {
    screen.paragraph("  ", title);
    screen.quote(text, MOST.outputLines);
  }
  showNotes(screen, remarks(record));
}
