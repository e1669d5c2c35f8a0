// "Use rate limiting", in a service that has none. That a measure is there shows too little for `holds`.
import { counted } from "../../model/wording.ts";
import { FORBIDS, withoutLabel } from "../facts/clauses.ts";
import { blankSurvey, type Check, linesMatching } from "./check.ts";
import { HEDGES, MEASURES } from "./measures.ts";

const DEMANDS =
  /^\W*(always )?(use|implement|add|set|enable|apply|configure)\b|\b(is|are) (enabled|applied|enforced|set)\b|\bmust have\b/i;

export const missingMeasures: Check = {
  covers: /\w/,
  async survey({ text, topic, whole }) {
    if (!DEMANDS.test(withoutLabel(text)) || FORBIDS.test(text) || HEDGES.test(topic)) return undefined;
    for (const measure of MEASURES.filter(({ prose }) => prose.test(text))) {
      const { read, unread } = await whole.texts();
      if (unread.length === 0 && linesMatching(read, measure.trace).length === 0 && (await measure.isNeededBy(whole)))
        return { ...blankSurvey(), refutation: `None of ${counted(read.length, "file")} shows any ${measure.name}.` };
    }
    return undefined;
  },
};
