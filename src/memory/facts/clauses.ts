// Splits a fact into what can be checked apart, and tells a claim about code from other prose.
import { isDocument } from "../../review/file-kinds.ts";
import type { Fact } from "./fact.ts";
import { sentencesOf } from "./markdown.ts";
import { proseOf, type Reference } from "./references.ts";
import { speaksOfSecrets } from "./secret-names.ts";

export const FORBIDS = /\b(never|not|no|don['’]t|avoid|without|keep\b.*\bout of)\b/i;
const HEADS_BANS =
  /\b(never|not) do\W*$|^\W*(never|do not|don['’]ts?|avoid|forbidden|prohibited|anti-?patterns)( (patterns|practices))?\W*$/i;
/** An exemption anywhere in a passage may cover any place that breaks its rule. */
export const EXEMPTS =
  /\b(except(ions?\b(?= (is|are|for)\b|:))?|unless|other than|apart from|(where|when|if) possible|in (production|development)|new (code|routes?|endpoints?))\b/i;
/** A semicolon, the end of a table's cell that holds a sentence, or a dash or an "and" before a further rule. */
const JOINT = /(?:; |\. \| |(?: [—–]|,? and|,? but) (?=(?:never|always|must|do not)\b))(?=(?:[^`]*`[^`]*`)*[^`]*$)/;
/** A wish or a pointer in brackets. */
const ASIDE = /\((should|todo|see)\b[^()]*\)|\bCWE-\d+/gi;
/** "XSS prevention: …" only gives the topic. */
const LABEL = /^[\w /&-]{1,40}(: | [—–-] )/;

/** What code can do for security, and where. A clause holds only if some check answers for each of these that it has. */
const MEASURES =
  /\b(validat|saniti[sz]|escap|encrypt|hash(?!er)|redact|reject|enforc|prevent|protect|verif|authenticat|authoriz|parameteri|hard-?cod|allow-?list|white-?list|expos(?=\w* (secret|sensitive|credential|api|token|internal|stack)))\w*|\b(csrf|cors|csp|rls|xss|ssrf|https|tls|pii|personal|ownership|injection|traversal|rate.?limit\w*|httponly|error messages?|responses?|client.side|stor(e|ing)(?= or | and )|(?<= or | and )store|expir\w+|rotat\w+|\d+)\b/gi;
/** Work that people or agents do, which leaves no trace in the code. */
const PROCEDURE =
  /^(.*: |.* - |(when|if|before|after)\b.*, )?\W*(ask|run|review|report|read|consult|test|cover|update|document|install|consider|(when |if )?modifying)\b|\?|\bapproval\b/i;
const REASON = /^(this|that|it|these|those) (prevents?|protects?|avoids?|stops?|is a .*risk)\b/i;
/** The line before a list or a block of code, an entry in a list of status codes, or the label of an address. */
const STATES_NOTHING = /:$|^[|` ]*[1-5]\d\d\b|: `?https?:\S+$/;
const LOCATES =
  /\b(lives?|located|defined|stored|found|see|refer|contains|holds|exposes|exports|provides|handles|uses|via|based|built with|under)\b/i;
const IS_THERE = /\b(exists?|present|lives?|located)\b/i;
const ASSERTS =
  /\b(all|every|each|always|never|only|no|not|must|should|(by )?default(s to)?|required?|automatic\w*|safe(ly)?|securely|strips?|blocks?|ensures?|checks?|unused)\b/i;
const COMMANDS = /^\W*(validate|saniti[sz]e|escape|encrypt|hash|redact|reject|enforce|prevent|protect|verify)\b/i;
/** "`file.js` — what it is for", or the same as a table's row. */
const ENTRY = /^[| ]*`[^`]+` *([|:—–]|- )/;
/** Words in another script are not read, and may say anything. */
const NOT_LATIN = /(?!\p{Script=Latin})\p{L}/u;
const MOST_LABEL_WORDS = 8;
const MOST_LISTING_WORDS = 3;

/** Reasons and fragments are left out. */
export function clausesOf(fact: Fact): string[] {
  return sentencesOf(fact.text)
    .flatMap((sentence) => sentence.replaceAll("**", "").replace(ASIDE, "").split(JOINT))
    .map((clause, index) => (index === 0 && !FORBIDS.test(clause) ? banAbove(fact) + clause : clause))
    .filter((clause) => /\p{L}/u.test(clause) && !REASON.test(clause));
}

/** An item under "Never log:", or under a heading such as "Never do", reads as the ban that it is. */
function banAbove({ context, keptIn, lead = "" }: Fact): string {
  const opening = lead.startsWith("|") ? "" : (sentencesOf(lead).at(-1) ?? "").replace(/\*\*|:\**$/g, "");
  if (HEADS_BANS.test(opening)) return "Never ";
  if (FORBIDS.test(opening)) return `${opening} `;
  return keptIn === "instructions" && HEADS_BANS.test(context) ? "Never " : "";
}

export function withoutLabel(clause: string): string {
  return clause.replace(LABEL, "");
}

export function measuresIn(clause: string): string[] {
  return proseOf(clause).match(MEASURES) ?? [];
}

/** "Authentication" alone is a topic, and promises nothing. */
function promisesIn(clause: string): string[] {
  return measuresIn(clause).filter((word) => ASSERTS.test(clause) || !/^auth\w+ion$/i.test(word));
}

export function isProcedure(clause: string): boolean {
  return PROCEDURE.test(proseOf(clause));
}

/** For a clause that names nothing which was found. */
export function speaksOfCode(clause: string): boolean {
  if (isProcedure(clause) || STATES_NOTHING.test(clause)) return false;
  const hasCode = proseOf(clause) !== clause;
  return (
    hasCode || IS_THERE.test(clause) || speaksOfSecrets(clause) || measuresIn(clause).some((word) => /^\D/.test(word))
  );
}

/** Whether a clause says what some code has or deals with, and promises no effect. */
export function isDescription(clause: string): boolean {
  const prose = proseOf(clause);
  const describes = ENTRY.test(clause) || /\b(has|contains|handles|provides|implements)\b/i.test(prose);
  return describes && !ASSERTS.test(prose) && !FORBIDS.test(prose);
}

/** Whether a clause is little but the names that it lists, as a table's row is. */
export function isListing(clause: string): boolean {
  const prose = proseOf(clause);
  return !ASSERTS.test(prose) && !/e\.g|example|optional|\bor\b/i.test(prose) && wordsIn(prose) <= MOST_LISTING_WORDS;
}

function wordsIn(prose: string): number {
  return (prose.match(/\p{L}+/gu) ?? []).length;
}

/** Whether a clause only labels what it names, or says where it is or that the project has it. Finding it then bears the clause out. */
export function isPointer(clause: string, references: Reference[]): boolean {
  const prose = proseOf(clause);
  if (NOT_LATIN.test(prose)) return false;
  // A plain word, such as `password`, is in many files that the clause does not mean.
  if (ASSERTS.test(prose) || references.some(({ kind, text }) => kind === "other" || isPlainWord(text, clause)))
    return false;
  if (references.length > 0 && references.every(({ text }) => isDocument(text))) return true;
  // "CSRF protection: `csrf.ts`" says where it is, and no more.
  const isTopic = !COMMANDS.test(clause) && wordsIn(proseOf(withoutLabel(clause))) === 0;
  if (promisesIn(clause).length > 0 && !isTopic) return false;
  const words = wordsIn(prose);
  const isLabel = words === 0 || (/[:|—–(]| - /.test(prose) && words <= MOST_LABEL_WORDS);
  // To use a function is a rule that other places can break. To use a file is only to look there.
  if (/\buse\b/i.test(prose)) return references.length > 0 && references.every(({ kind }) => kind === "path");
  const isSetting = ENTRY.test(clause) && references.every(({ text }) => /^[A-Z]+(_[A-Z\d]+)+$/.test(text));
  return isLabel || isSetting || LOCATES.test(prose);
}

function isPlainWord(name: string, clause: string): boolean {
  return /^[a-z]+$/.test(name) && !clause.includes(`${name}(`);
}
