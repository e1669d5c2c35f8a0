import { at, counted, someOf } from "../model/wording.ts";
import type { TrialRecord } from "../record/record.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";
import { cwesOf } from "../weaknesses/classify.ts";
import { type Group, groupsOf } from "./cases.ts";
import { siblingsOf } from "./evidence.ts";
import { blocks, code, list, text } from "./markdown-text.ts";
import type { View } from "./view.ts";

export const followUpView: View = (record) =>
  followUpText(record) || "No other place with the same weakness was found.";

/** An issue, in Markdown, about the places that the fix leaves open. Empty when there are none. */
export function followUpText(record: TrialRecord): string {
  const sections = blocks(...groupsOf(record).flatMap((group) => [section(record, group), conventionSection(group)]));
  return (
    sections &&
    blocks(sections, "This text names weaknesses that may be open. File it where only maintainers can read it.")
  );
}

function section(record: TrialRecord, { cases }: Group): string {
  const siblings = siblingsOf(
    cases.map(({ attempt }) => attempt),
    record.attempts,
  );
  if (siblings.length === 0) return "";
  const { alert, alert_class } = cases[0].attempt;
  const weakness = weaknessOf(alert);
  const [cwe] = weakness ? cwesOf(weakness) : alert.cwe;
  const proven = cases.find(({ attempt, review }) => attempt.verdict === "accepted" && review?.helper)?.review?.helper;
  const fixed = someOf(cases.map(({ attempt }) => code(at(attempt.alert))));
  return blocks(
    `### ${text(weakness?.title ?? alert_class)} remains in ${counted(siblings.length, "more place")}`,
    `The fix for ${code(alert.rule)} at ${fixed} leaves these lines of ${code(record.revisions.base.slice(0, 12))} as they are:`,
    list(
      siblings.map(
        ({ place, confirmed }) =>
          `[ ] ${code(place)}: ${confirmed ? "a probe exposed it" : "it reads the same, and no probe has exposed it"}`,
      ),
    ),
    proven && `${code(proven)} held in the trial of that fix, so it may serve here too.`,
    `Check each fix with ${code(`fixtrial verify --alert FILE:LINE${cwe ? ` --cwe ${cwe}` : ""}`)}.`,
  );
}

function conventionSection({ cases: [{ attempt }] }: Group): string {
  if (attempt.convention?.recommendation !== "adopt_with_follow_up") return "";
  const { helper, exceptions } = attempt.convention;
  // Every sibling is an exception, and is listed already. Other exceptions have a guard of their own.
  if (exceptions.length <= attempt.siblings.length) return "";
  return blocks(
    `### Use ${code(helper)} everywhere`,
    "With the fix applied, these lines are the exceptions to the convention that it sets:",
    list(exceptions.map((place) => `[ ] ${code(at(place))}`)),
  );
}
