import { Verdict } from "../model/attempt.ts";
import type { History, PastFix } from "../model/history.ts";
import { at, counted } from "../model/wording.ts";
import { headline, inWords, MARKS } from "./cases.ts";
import { Screen } from "./screen.ts";
import { COLOURS } from "./terminal.ts";

const INDENT = "    ";

/** Past fixes for a terminal, newest first, with the totals last, where the eye lands. */
export function historyView(history: History, { colour = false, columns = 110 }): string {
  const screen = new Screen(Math.min(Math.max(columns, 60), 120), colour);
  for (const fix of history.fixes) showFix(fix, screen);
  screen.paragraph("", summaryOf(history), "bold");
  if (history.shallow)
    screen.paragraph("", "This clone is shallow. Run git fetch --unshallow to search all of its history.");
  return screen.toString();
}

function showFix(fix: PastFix, screen: Screen): void {
  const attempt = fix.attempts.find(({ verdict }) => verdict === fix.verdict);
  const verdict = attempt ? headline(attempt) : `${MARKS[fix.verdict]} ${inWords(fix.verdict)}`;
  screen.line([verdict, COLOURS[fix.verdict]], [`  ${fix.commit.slice(0, 10)}  ${fix.date.slice(0, 10)}`, "dim"]);
  screen.paragraph(INDENT, [fix.alert.title ?? fix.subject, ...(attempt ? [at(attempt.alert)] : [])].join(" · "));
  if (fix.verdict !== "accepted") screen.paragraph(INDENT, fix.reason, "dim");
  if (fix.later_by) {
    const { commit, date, subject } = fix.later_by;
    screen.paragraph(
      INDENT,
      `Later ${fix.later} by ${commit.slice(0, 10)} on ${date.slice(0, 10)}: ${subject}`,
      "yellow",
    );
  }
  screen.gap();
}

function summaryOf({ fixes, found, revision }: History): string {
  if (found === 0) return `No autofix commits in the history of ${revision.slice(0, 10)}.`;
  const count = (fits: (fix: PastFix) => boolean): number => fixes.filter(fits).length;
  const verdicts = Verdict.options.map((verdict) => `${count((fix) => fix.verdict === verdict)} ${inWords(verdict)}`);
  const later = ["reverted", "corrected"].map((kind) => `${count((fix) => fix.later === kind)} ${kind}`);
  const part = fixes.length < found ? `The newest ${fixes.length} of ` : "";
  return `${part}${counted(found, "autofix commit")}: ${verdicts.join(", ")}. Later: ${later.join(", ")}.`;
}
