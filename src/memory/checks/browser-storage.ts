// "Never keep a token in `localStorage`."
import { counted } from "../../model/wording.ts";
import { placeOf } from "../../review/conventions/coverage.ts";
import { all } from "../../syntax/outline.ts";
import { FORBIDS } from "../facts/clauses.ts";
import { withoutWarnings } from "../facts/names.ts";
import { isNamedAsSecret, isSurelySecret, speaksOfSecrets } from "../facts/secret-names.ts";
import { blankSurvey, type Check, linesMatching, placeIn } from "./check.ts";

const STORAGE = /\b(local|session)Storage\b/g;
/** A secret may lie inside what is stored under such a name. */
const MAY_HOLD_ONE = /auth|session|user|login|account|token|secret|cred|passw/i;

export const browserStorage: Check = {
  covers: /Storage$|xss/i,
  survey({ text, own }) {
    const advised = new Set(withoutWarnings(text).match(STORAGE));
    const banned = (text.match(STORAGE) ?? []).filter((name) => !advised.has(name));
    if (banned.length === 0 || !FORBIDS.test(text) || !speaksOfSecrets(text)) return undefined;
    const survey = blankSurvey();
    // A value may also be assigned to a field of the storage, or be kept there by a library.
    const otherwise = new RegExp(
      `(?<!typeof (window\\.)?)\\b(${banned.join("|")})\\b(?!\\??\\.(\\w+Item|clear)\\()|\\bpersist(Reducer)?\\(`,
    );
    const doubtful = linesMatching(own.sources, otherwise).filter(({ source }) => MAY_HOLD_ONE.test(source.text));
    survey.unclear.push(...doubtful.map(placeOf));
    for (const source of own.sources.filter((each) => banned.some((name) => each.text.includes(name)))) {
      const writes = all(source, "calls").filter(({ callee }) =>
        banned.some((name) => callee.endsWith(`${name}.setItem`)),
      );
      for (const call of writes) {
        const place = placeIn(source, call);
        const [key = "", value = ""] = call.arguments.map((each) => each.text());
        const secret = [key, value].find((each) => isNamedAsSecret(each, text) && isSurelySecret(each, source.text));
        if (secret) survey.breaches.push({ ...place, detail: `stores ${secret}` });
        // A wrapper's key is a parameter, so what it stores is not known here.
        else survey[MAY_HOLD_ONE.test(key + value) || /^[a-z]\w*$/.test(key) ? "unclear" : "followed"].push(place);
      }
    }
    const support = `Of ${counted(survey.followed.length, "write")} to ${banned.join(" or ")}, none is named as a secret or a session.`;
    return { ...survey, support: own.isAllParsed ? support : undefined };
  },
};
