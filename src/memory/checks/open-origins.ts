// "CORS is restricted to our own site", and "never allow `*` with credentials".
import { counted } from "../../model/wording.ts";
import { placeOf } from "../../review/conventions/coverage.ts";
import { FORBIDS } from "../facts/clauses.ts";
import { blankSurvey, type Check, linesMatching } from "./check.ts";

const RESTRICTS = /\b(restrict\w*|only|specific|explicit|allow-?list\w*|white-?list\w*)\b/i;
const WILDCARD = /wildcard|(?<![\w/.])\*(?![\w/.])/i;
const SETS_ORIGIN = /allow.?origin|allow_all_origins|origin_allow_all|origins?["']?\s*[:=]|\bcors\(/i;
const ANY_ORIGIN =
  /origins?["'\]]*\s*[:=,(]\s*[[{]?["']\*["']|\borigin:\s*true|(all_origins|allow_all)\s*=\s*True|\(cors\(\)\)|\bCORS\(\w+\)/i;
const SENDS_CREDENTIALS = /credentials["'\]]*\s*[:=,(]\s*["']?true/i;

export const openOrigins: Check = {
  covers: /cors|^\*$|origin|allow-?list|white-?list/i,
  async survey({ text, topic, own }) {
    const isBan = FORBIDS.test(text) && WILDCARD.test(text) && (/origin/i.test(text) || !/methods|headers/i.test(text));
    if (!/\bcors\b/i.test(isBan ? topic : text) || !(isBan || RESTRICTS.test(text))) return undefined;
    const survey = blankSurvey();
    const onlyWithCredentials = isBan && /\bwith credentials/i.test(text);
    for (const line of linesMatching((await own.texts()).read, SETS_ORIGIN)) {
      const place = placeOf(line);
      const code = line.source.text;
      const sends = !onlyWithCredentials || SENDS_CREDENTIALS.test(code);
      // A helper that the file calls may add the credentials.
      const maySend = sends || /cors\w*\(/i.test(code);
      const isOpen = ANY_ORIGIN.test(line.text);
      if (isOpen && sends) survey.breaches.push({ ...place, detail: "allows every origin" });
      else survey[maySend && (isOpen || /["']\*["']/.test(line.text)) ? "unclear" : "followed"].push(place);
    }
    const what = onlyWithCredentials ? "every origin together with credentials" : "every origin";
    const support = `Origins are set in ${counted(survey.followed.length, "place")}, and none allows ${what}.`;
    // Which origins a variable holds is not in the code.
    return { ...survey, support: isBan && survey.followed.length > 0 ? support : undefined };
  },
};
