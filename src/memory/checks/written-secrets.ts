// "Never commit secrets", and "take credentials from the environment".
import { counted } from "../../model/wording.ts";
import { secretsIn } from "../../review/secrets.ts";
import { literalValue } from "../../syntax/literals.ts";
import { all, callAt, fieldOf, partsOf, spanOf } from "../../syntax/outline.ts";
import type { SyntaxNode } from "../../syntax/parse.ts";
import type { Source } from "../../syntax/source.ts";
import { FORBIDS } from "../facts/clauses.ts";
import { wordsOfName } from "../facts/names.ts";
import { isNamedAsSecret, lastWordsOf, speaksOfSecrets } from "../facts/secret-names.ts";
import { blankSurvey, type Check, placeIn } from "./check.ts";
import { speaksOfFilesAlone, TEMPLATE } from "./committed-files.ts";

const WRITING =
  /\bcommit(s|ted|ting)?\b|hard-?cod|\bcheck(ed)? in|\b(secret|credential|password|key)s?\b.*\b(in|into|to|out of) (the )?(source|code|repo|version control|git)/i;
const FROM_ENVIRONMENT =
  /\b(use|prefer|via|(load|store|keep|read|must|always)\b.* (in|from|through)) (\S+ ){0,2}`?(environment variables|env vars|\.env\b(?!\.example))/i;
const ENV_FILE = /(^|\/)\.env(\.\w+)?$/;
const SETTINGS_FILE = /\.(ya?ml|toml|ini|cfg|properties|sh)$|(^|\/)Dockerfile/;
const SETTING = /^\s*(?:export |ENV |- )?([\w.-]+)\s*[:=]\s*["']?([^"'\s]+)["']?\s*(#.*)?$/;
/** A value that asks to be replaced is still a default, but whether it is a secret is for a person to say. */
const PLACEHOLDER = /your|example|dummy|placeholder|x{4}/i;
/** What these hold is thrown away with the run that uses it. */
const THROWAWAY = /sample|seed|demo|mock|^\.github\/|compose/i;
const SHORTEST = 6;

interface Assigned {
  name: string;
  value: string;
}

export const writtenSecrets: Check = {
  covers: /expos|hard-?cod|^\.env/i,
  async survey({ text, topic, own }) {
    // "Never commit `.env`: it holds secrets" says nothing of other files.
    // Nor do words in brackets, as in "local.md (secrets, not in git)".
    const isBan =
      FORBIDS.test(text) &&
      WRITING.test(text.replace(/\([^()]*\)/g, "")) &&
      speaksOfSecrets(text) &&
      !speaksOfFilesAlone(text);
    // Under a heading on security, "use environment variables" is about secrets.
    const isAboutSecrets = speaksOfSecrets(topic) || /^[^.]*secur/i.test(topic);
    if (!isBan && !(FROM_ENVIRONMENT.test(text) && isAboutSecrets && !FORBIDS.test(text))) return undefined;
    const { read, unread } = await own.texts();
    const sources = read.filter(({ file }) => !TEMPLATE.test(file));
    const survey = { ...blankSurvey(), unclear: unread.map((file) => ({ file, line: 1 })) };
    for (const source of sources) {
      const assigned = assignedSecrets(source, text);
      const matters =
        !THROWAWAY.test(source.file) || (/config\w* files/i.test(text) && SETTINGS_FILE.test(source.file));
      for (const [index, line] of source.lines.entries()) {
        const place = placeIn(source, { line: index + 1 });
        const found = secretsIn(line);
        const named = assigned.get(place.line);
        const issued = found.find(({ isCertain }) => isCertain)?.kind;
        const detail =
          issued ?? (named && matters && isSurelySecret(named, source) && `a fixed value for ${named.name}`);
        if (detail) survey.breaches.push({ ...place, detail });
        else if (named || found.length > 0) survey.unclear.push(place);
      }
    }
    const support = `None of ${counted(sources.length, "file")} holds a known form of key, or a fixed value under a secret's name. Tests, documents and history were not searched.`;
    return { ...survey, support: sources.length > 0 ? support : undefined };
  },
};

/** By line, the fixed values that a secret's name gets: outright, as a field, or as the default of a variable. */
function assignedSecrets(source: Source, text: string): Map<number, Assigned> {
  if (!/secret|passw|token|key/i.test(source.text)) return new Map();
  const given =
    ENV_FILE.test(source.file) || SETTINGS_FILE.test(source.file)
      ? source.lines.map((line, index) => {
          const [, name = "", value] = SETTING.exec(line) ?? [];
          return { line: index + 1, name, value };
        })
      : all(source, "literals").map(({ node, line }) => ({
          line,
          name: nameGiven(node),
          value: literalValue(node, () => undefined),
        }));
  return new Map(
    given.flatMap(({ line, name, value }) =>
      typeof value === "string" && isNamedAsSecret(name, text) && isValue(name, value)
        ? [[line, { name: /\w+(?=\W*$)/.exec(name)?.[0] ?? name, value }]]
        : [],
    ),
  );
}

function nameGiven(literal: SyntaxNode): string {
  const parent = literal.parent();
  if (!parent) return "";
  const call = callAt(parent.parent() ?? parent);
  if (call && /env/i.test(call.callee))
    return call.arguments[1]?.id() === literal.id() ? (call.arguments[0]?.text() ?? "") : "";
  const operator = fieldOf(parent, "operator")?.text() ?? "=";
  const isLast = spanOf(partsOf(parent).at(-1) ?? parent).start === spanOf(literal).start;
  return isLast && /^(=|\|\||\?\?|or)$/.test(operator) ? (fieldOf(parent, "name", "left", "key")?.text() ?? "") : "";
}

/** Not a label, an address, a reference, or the name of a field, header or variable that holds the secret. */
function isValue(name: string, value: string): boolean {
  if (value.length < SHORTEST || /\s|^(https?:|\.?\/|0x[\da-f]{40}$|[<[{$*%])|[^!-~]/i.test(value)) return false;
  const [words, last] = [wordsOfName(value), lastWordsOf(name)];
  const isName = last.endsWith(words) || /^[A-Z_]+$/.test(value);
  // A word without a digit under the name of a token or a key is mostly its type.
  return !isName && (/\d/.test(value) || /(secret|secret key|password)$/.test(last));
}

function isSurelySecret({ name, value }: Assigned, { language }: Source): boolean {
  const last = lastWordsOf(name);
  // A word under a password's name may be a label, and the API keys in a browser's code are made to be public.
  const isDoubtful = last.endsWith("password") ? !/\d/.test(value) : language !== undefined && /api ?key$/.test(last);
  return !isDoubtful && !PLACEHOLDER.test(value);
}
