// "Never put a secret in a `NEXT_PUBLIC_` variable."
import { placeOf } from "../../review/conventions/coverage.ts";
import { FORBIDS } from "../facts/clauses.ts";
import { isNamedAsSecret, speaksOfSecrets } from "../facts/secret-names.ts";
import { blankSurvey, type Check, linesMatching } from "./check.ts";

const PREFIX = /\b(?:[A-Z]+_)+(?!\w)/;
/** Many keys and tokens are made to be public. */
const NEVER_PUBLIC = /SECRET|PASSWORD|PRIVATE/;

export const publicSecrets: Check = {
  covers: /expos|client|[A-Z]_\*?$/,
  async survey({ text, own }) {
    const [prefix] = PREFIX.exec(text) ?? [];
    if (!prefix || !FORBIDS.test(text) || !speaksOfSecrets(text)) return undefined;
    const survey = blankSurvey();
    const variable = `\\b${prefix}\\w+`;
    for (const line of linesMatching((await own.texts()).read, new RegExp(variable))) {
      const names = line.text.match(new RegExp(variable, "g")) ?? [];
      const secret = names.find((name) => NEVER_PUBLIC.test(name) && isNamedAsSecret(name, text));
      if (secret) survey.breaches.push({ ...placeOf(line), detail: `names ${secret}` });
      else
        survey[names.some((name) => /KEY|TOKEN|SECRET|PASS/.test(name)) ? "unclear" : "followed"].push(placeOf(line));
    }
    return { ...survey, support: `No variable that starts with ${prefix} is named as a secret.` };
  },
};
