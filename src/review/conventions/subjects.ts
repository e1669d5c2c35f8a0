// How people and agents write about the weaknesses that a helper can guard.
import { WEAKNESSES } from "../../weaknesses/catalogue.ts";
import type { Weakness } from "../../weaknesses/weakness.ts";

/** By weakness: the input that a convention is about, and the words that bring the weakness up. */
const SUBJECTS: Record<string, { input: string; words: RegExp }> = {
  "path-traversal": {
    input: "user paths",
    words: /traversal|zip.?slip|\bpaths?\b|\bfile ?(names?|paths?|system|access|operations?|reads?)\b|\bfiles\b/i,
  },
  "command-injection": {
    input: "user values in commands",
    words: /(command|shell|argument) injection|\bshell\b|subprocess|child.process|\bexternal commands?\b/i,
  },
  "sql-injection": { input: "user values in SQL", words: /\bsqli?\b|\bdatabase quer|\bqueries\b/i },
  "nosql-injection": { input: "user values in document queries", words: /nosql|mongo/i },
  "dom-xss": { input: "user values written into the page", words: /\bxss\b|cross.site script|html\b/i },
  xss: { input: "user values in HTML", words: /\bxss\b|cross.site script|html\b/i },
  "request-forgery": {
    input: "user URLs that the server calls",
    words: /\bssrf\b|(?<!site )request forgery|\boutbound\b|\boutgoing\b|\burls?\b/i,
  },
  "open-redirect": { input: "redirect targets", words: /redirect/i },
  "prototype-pollution": { input: "user keys of objects", words: /prototype.pollution|__proto__/i },
  redos: { input: "user values in regular expressions", words: /redos|\breg ?exp?s?\b|regular expression/i },
  "template-injection": { input: "user values in templates", words: /template injection|\bssti\b/i },
  "code-injection": { input: "user values in evaluated code", words: /code injection|\beval\b/i },
  "unsafe-deserialization": { input: "user data to deserialize", words: /deseriali[sz]|\bpickle\b/i },
  xxe: { input: "user XML", words: /\bxxe\b|external entit/i },
  "log-injection": { input: "user values in logs", words: /log (injection|forging)|\blog(s|ged|ging)\b/i },
};

const SECURITY =
  /secur|(sql|command|shell|code|log|template|header|argument|prevents?|against) injection|saniti[sz]|traversal|\b(xss|ssrf|csrf|xxe|ssti|redos|sqli|cwe)\b|vulnerab|untrusted|attack|malicious|\bescap(ed|ing)\b|escape (all|user|html|output|shell)|\buser[- ]?(supplied|provided|controlled|input|paths?)|open redirect|parameteri[sz]ed|prototype.pollution|zip.?slip/i;

/** `safeJoin` and `safe_join` read as the words that they are made of. */
function spaced(prose: string): string {
  return `${prose} ${prose.replace(/([a-z])([A-Z])|_/g, "$1 $2")}`.replace(/\s+/g, " ");
}

export function isAboutSecurity(prose: string): boolean {
  return SECURITY.test(spaced(prose)) || /[sS]afe[A-Z_]|[a-z]Safe\b|_safe\b/.test(prose);
}

export const GUARDABLE: readonly Weakness[] = WEAKNESSES.filter(({ id }) => id in SUBJECTS);

export function weaknessesNamedIn(prose: string): Weakness[] {
  return GUARDABLE.filter(({ id }) => SUBJECTS[id]?.words.test(spaced(prose)));
}

export function statementOf({ id }: Weakness, helper: string): string {
  return `${SUBJECTS[id]?.input ?? "user values"} go through \`${helper}\``;
}
