// "Use rate limiting", in a service that has none. That a measure is there shows too little for `holds`.
import { counted } from "../../model/wording.ts";
import { FORBIDS, withoutLabel } from "../facts/clauses.ts";
import { blankSurvey, type Check, linesMatching } from "./check.ts";
import { HEDGES, MEASURES } from "./measures.ts";

const DEMANDS =
  /^\W*(always )?(use|implement|add|set|enable|apply|configure)\b|\b(is|are) (enabled|applied|enforced|set)\b|\bmust have\b/i;
/** Only what follows the verb is asked for. */
const REQUIRED = /\b(?:requests|routes|endpoints|forms)\b.* requires?((?: \S+){1,4})/i;

export const missingMeasures: Check = {
  covers: /\w/,
  async survey({ text, topic, whole }) {
    const demanded = DEMANDS.test(withoutLabel(text)) ? text : REQUIRED.exec(text)?.[1];
    if (!demanded || FORBIDS.test(text) || HEDGES.test(topic)) return undefined;
    for (const measure of MEASURES.filter(({ prose }) => prose.test(demanded))) {
      const { read, unread } = await whole.texts();
      if (
        unread.length === 0 &&
        linesMatching(read, measure.trace).length === 0 &&
        (await measure.isNeededBy(whole, text))
      )
        return { ...blankSurvey(), refutation: `None of ${counted(read.length, "file")} shows any ${measure.name}.` };
    }
    return undefined;
  },
};
