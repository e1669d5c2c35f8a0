import { range, rateOf } from "../canary/wording.ts";
import { counted } from "../model/wording.ts";
import { inWords, MARKS, overallHeadline } from "../report/cases.ts";
import type { Screen } from "../report/screen.ts";
import { COLOURS } from "../report/terminal.ts";
import type { Repair } from "./repair.ts";
import type { Repetition, Round } from "./rounds.ts";
import { describeUsage } from "./usage.ts";

/** How the fix came about, and where it is. The deciding trial has its own view. */
export function showRepair(screen: Screen, repair: Repair): void {
  const { repetitions, consistency, patch, branch } = repair;
  for (const [index, repetition] of repetitions.entries()) {
    screen.line([repetitions.length > 1 ? `${repair.fixer}, repetition ${index + 1}` : repair.fixer, "bold"]);
    showRounds(screen, repetition);
    screen.gap();
  }
  if (repair.cut_short) screen.paragraph("  ", `No further repetition ran. ${repair.cut_short}`, "yellow");
  if (repetitions.length > 1) {
    const { accepted, accepted_at_once, distinct_fixes, abstained, broke_down } = consistency;
    screen.paragraph(
      "  Consistency: ",
      `accepted ${accepted.count} of ${accepted.of} (${rateOf(accepted)}, 95% interval ${range(accepted.interval)}), ` +
        `${accepted_at_once.count} at once; ${counted(distinct_fixes, "distinct diff")}, ` +
        `${counted(abstained, "abstention")}, ${counted(broke_down, "breakdown")}`,
    );
  }
  screen.line(`  Spent: ${describeUsage(repair.usage) || "not reported"}`);
  screen.line(`  Prompts, answers and drafts: ${repair.folder}`);
  if (patch) screen.line([`  Patch: ${patch}`, "bold"]);
  if (branch) screen.line([`  Branch: ${branch}`, "bold"]);
  if (!patch) screen.line(["  There is no fix to offer.", "bold"]);
}

function showRounds(screen: Screen, { rounds, ending, trial }: Repetition): void {
  for (const [index, round] of rounds.entries()) {
    const cost = [`${round.seconds} s`, describeUsage(round.usage)].filter(Boolean).join(", ");
    screen.line(`  Round ${index + 1}     ${outcomeOf(round)}  `, [`(${cost})`, "dim"]);
  }
  screen.paragraph("  ", ending, trial ? "dim" : "yellow");
  const last = rounds.at(-1);
  if (last?.fix_digest === null && last.failure === undefined) screen.quote(last.answer, 6);
  if (trial) screen.line("  Last trial  ", [overallHeadline(trial.record), COLOURS[trial.verdict]]);
}

function outcomeOf({ draft, fix_digest }: Round): string {
  if (!draft) return fix_digest === null ? "no change" : "a draft";
  const cause = draft.verdict === "rejected" && draft.failure_class ? ` · ${inWords(draft.failure_class)}` : "";
  return `${MARKS[draft.verdict]} draft ${draft.verdict === "accepted" ? "passed" : inWords(draft.verdict)}${cause}`;
}
