// "Never commit `.env`", and "`*.pem` belongs in `.gitignore`".
import picomatch from "picomatch";
import { isTestFile } from "../../model/language.ts";
import { ignoreGlobsOf } from "../../model/patterns.ts";
import { isIgnored } from "../audit/whereabouts.ts";
import { FORBIDS } from "../facts/clauses.ts";
import { blankSurvey, type Check } from "./check.ts";

const FILE = "(?:`[\\w*/-]*\\.[\\w.*/-]+`|\\.env(?:\\.\\w+)*)";
const FILES = `(${FILE}(?:(?:,? (?:or|and) |, )${FILE})*)( files?)?`;
/** Nothing else is listed with the files. A reason may follow. */
const NEVER_COMMITTED = new RegExp(`\\bcommit ${FILES}(?![\\w.]*\\w|,| or| and| files?)`);
const IGNORED = new RegExp(`${FILES} (?:is|are|(?:must|should) be|belongs?) (?:git-?ignored|in \`?\\.gitignore)`);
export const TEMPLATE = /[._-](example|sample|template|dist)\b/;

export function speaksOfFilesAlone(text: string): boolean {
  return NEVER_COMMITTED.test(text);
}

export const committedFiles: Check = {
  covers: /^\.gitignore$/,
  async survey({ text, branch: { snapshot } }) {
    const banned = FORBIDS.test(text) ? NEVER_COMMITTED.exec(text) : null;
    const [, list, plural] = banned ?? IGNORED.exec(text) ?? [];
    if (!list) return undefined;
    const names = (list.match(new RegExp(FILE, "g")) ?? []).map((name) => name.replaceAll("`", ""));
    const files = (await snapshot.files()).filter((file) => !isTestFile(file) && !TEMPLATE.test(file));
    const matching = (patterns: string[]): string[] =>
      files.filter((file) => picomatch.isMatch(file, patterns.flatMap(ignoreGlobsOf), { dot: true }));
    const survey = blankSurvey();
    survey.breaches = matching(names).map((file) => ({ file, line: 1, detail: "is committed" }));
    // "`.env` files" may mean `.env.production` too, which often holds no secret.
    if (plural) survey.unclear = matching(names.map((name) => `${name}.*`)).map((file) => ({ file, line: 1 }));
    const ignored = await Promise.all(names.map((name) => isIgnored(snapshot, name.replaceAll("*", "a"))));
    const support = `No ${names.join(" or ")} is committed. History was not searched.`;
    return { ...survey, read: names, support: banned || ignored.every(Boolean) ? support : undefined };
  },
};
