import { wordsOfName } from "./names.ts";

/** How prose speaks of each kind of secret, and how the name of a value that holds one ends. */
const KINDS = [
  { prose: /\btokens?\b|_token\b|\bjwts?\b/i, name: /(^| )(token|jwt)$/ },
  { prose: /\bpass(word|phrase)s?\b/i, name: /(^| )(pass ?(word|phrase)|passwd)$/ },
  {
    prose: /\b(api|secret|private|access)[ _-]?keys?\b/i,
    name: /(^| )(api|secret( access)?|private|signing|encryption) ?key$/,
  },
  { prose: /\b(secret|credential)s?\b/i, name: /(^| )secret$/ },
];
const ANY_KIND = /\b(secrets?|credentials?|sensitive)\b/i;
/** Unlike "the JWT secret". */
const ALL_KINDS = /\b(secrets|credentials|sensitive)\b/i;
/** `hasToken`, `maskedPassword` and `nextPageToken` hold no secret. */
const HOLDS_NONE =
  /\b(has|is|use|show|include|masked|redacted|hashed|page|next(?! public)|csrf|cancel\w*|continuation)\b/;
/** Parsers, versions and language models have tokens too. */
const LOGIN_TOKEN = /(access|auth|api|bearer|bot|id|jwt|refresh|reset|session) token$/;
const HAS_LOGINS = /auth(?!or\b)|bearer|jwt|secret|password|api.?key/i;

export function speaksOfSecrets(text: string): boolean {
  return ANY_KIND.test(text) || KINDS.some(({ prose }) => prose.test(text));
}

/** The words of an expression's last name: "api key" for `config.apiKey`. */
export function lastWordsOf(expression: string): string {
  return wordsOfName(/\w+(?=\W*$)/.exec(expression.slice(-200))?.[0] ?? "");
}

/** Whether an expression ends in the name of a secret. Where the text speaks of some kinds alone, only those count. */
export function isNamedAsSecret(expression: string, text: string): boolean {
  const words = lastWordsOf(expression);
  const named = KINDS.filter(({ prose }) => prose.test(text));
  const isOfAll = named.length === 0 || ALL_KINDS.test(text) || (named.length === 1 && ANY_KIND.test(text));
  return !HOLDS_NONE.test(words) && (isOfAll ? KINDS : named).some(({ name }) => name.test(words));
}

/** For an expression that is named as a secret, in a file with this text. */
export function isSurelySecret(expression: string, file: string): boolean {
  const words = lastWordsOf(expression);
  return !words.endsWith("token") || (words === "token" ? HAS_LOGINS.test(file) : LOGIN_TOKEN.test(words));
}
