// "`X-Frame-Options: DENY`."
import { counted } from "../../model/wording.ts";
import { placeOf } from "../../review/conventions/coverage.ts";
import { isListing } from "../facts/clauses.ts";
import { blankSurvey, type Check, linesMatching } from "./check.ts";

const HEADER = /`((?:X-[\w-]+-(?:Options|Protection))|[\w-]+-Policy|Strict-Transport-Security): *([^`]+)`/g;
/** As an argument, a field, a line of settings, or the `value` after a `key`. */
const VALUE = /^["'\]]*\s*[:=,]?\s*(?:["']?value["']?\s*:\s*)?(?:"([^"\n]*)"|'([^'\n]*)'|(?<=: )(.+))/;

export const headerValues: Check = {
  covers: /^$/,
  async survey({ text, whole }) {
    const headers = [...text.matchAll(HEADER)];
    if (headers.length === 0 || !isListing(text)) return undefined;
    const { read } = await whole.texts();
    const survey = blankSurvey();
    let isEachSet = true;
    for (const [, name = "", stated = ""] of headers) {
      const pattern = new RegExp(`(?<![\\w-])${name}(?![\\w-])`, "i");
      const settings = linesMatching(read, pattern).map((line) => {
        const [, after = ""] = line.source.lines
          .slice(line.line - 1, line.line + 2)
          .join("\n")
          .split(pattern);
        return { place: placeOf(line), value: VALUE.exec(after)?.slice(1).find(Boolean) };
      });
      const agreeing = settings.filter(({ value }) => value !== undefined && plain(value) === plain(stated));
      isEachSet &&= agreeing.length > 0;
      for (const setting of settings) {
        const { place, value } = setting;
        if (agreeing.includes(setting)) survey.followed.push(place);
        // Beside the stated value, another may be meant for some paths. A value that holds it may have been shortened.
        else if (value === undefined || agreeing.length > 0 || !/^[\w-]+$/.test(stated + value))
          survey.unclear.push(place);
        else survey.breaches.push({ ...place, detail: `sets ${name} to ${value}` });
      }
    }
    const support = `That value is set in ${counted(survey.followed.length, "place")}, and no other. Which replies get it was not checked.`;
    return { ...survey, read: headers.map(([code]) => code.slice(1, -1)), support: isEachSet ? support : undefined };
  },
};

function plain(value: string): string {
  return value.toLowerCase().replace(/\s/g, "");
}
