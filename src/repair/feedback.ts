import type { TrialRecord } from "../record/record.ts";
import { groupsOf, rowsOf } from "../report/cases.ts";
import { failedOutputs } from "../report/evidence.ts";
import { blocks, code, codeBlock } from "../report/markdown-text.ts";
import { clipped } from "../report/screen.ts";

const MAX_INPUT = 500;
const MAX_OUTPUT = 2000;

/**
 * The first thing that is wrong with a draft, with one piece of evidence: more would teach the agent the gate, and not
 * the weakness. Undefined when the draft passed, or when what is missing is not the agent's to supply.
 */
export function feedbackOn(record: TrialRecord): string | undefined {
  const cases = groupsOf(record).flatMap((group) => group.cases);
  const rejected = cases.find(({ attempt }) => attempt.verdict === "rejected");
  if (rejected) {
    const { failure_class, reason, next_step } = rejected.attempt;
    const kind = failure_class === "semantic_incomplete" ? "open" : failure_class === "overcorrection" && "lost";
    const row = rowsOf(rejected).find((each) => each.kind === kind);
    if (row) {
      const results = `Before the fix: ${code(row.base)}. With the fix: ${code(row.head)}.`;
      return blocks(reason, codeBlock(clipped(row.input, MAX_INPUT)), results);
    }
    const isRunFailure = failure_class === "build_failure" || failure_class === "regression";
    const [output] = isRunFailure ? failedOutputs(record.observations) : [];
    return blocks(`${reason} ${next_step}`, output && codeBlock(`${output.title}\n${output.text.slice(-MAX_OUTPUT)}`));
  }
  const finding = record.observations.diff?.findings.find(({ consequence }) => consequence === "needs_review");
  if (finding) return `${finding.file}:${finding.line}: ${finding.message} Undo that, unless the fix needs it.`;
  const doubt = cases.flatMap(({ oracle }) => oracle?.gaps ?? []).find(({ kind }) => kind === "doubtful");
  return doubt && clipped(doubt.reason, MAX_OUTPUT);
}
