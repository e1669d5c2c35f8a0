import type { Objection } from "../model/attempt.ts";
import type { OracleObservation } from "../model/oracle.ts";
import type { DiffReview } from "../model/review.ts";
import { someOf } from "../model/wording.ts";
import { judgeDiff } from "./diff.ts";
import { doubt } from "./objection.ts";
import { isChangedBehaviour, judgeOracle } from "./oracle.ts";

/** The objections in the order in which a reviewer reads them, given in the order of their classes. */
export function headlineFirst(
  objections: Objection[],
  diff: DiffReview | null,
  oracle: OracleObservation | null,
): Objection[] {
  const [primary] = objections;
  if (!primary || primary.demonstrated) return objections;
  const strays = diff?.findings.filter(({ is_stray, consequence }) => is_stray && consequence !== "noted") ?? [];
  if (strays.length === objections.length && oracle && judgeOracle(oracle).passed) {
    const files = [...new Set(strays.map(({ file }) => file))];
    const reason = `The fix itself holds, but it adds files that nothing connects to an alert: ${someOf(files)}.`;
    return [doubt(reason, `Remove ${files.join(", ")} from the fix.`)];
  }
  // What was found in the fix stays true on any machine, so it goes before trouble with this one.
  const found = [...(oracle?.gaps.filter(isChangedBehaviour) ?? []), ...(diff ? judgeDiff(diff) : [])];
  const [finding] = primary.failure_class === "infrastructure" ? found : [];
  const first = objections.find(({ reason }) => finding && reason.startsWith(finding.reason)) ?? primary;
  return [first, ...objections.filter((objection) => objection !== first)];
}
