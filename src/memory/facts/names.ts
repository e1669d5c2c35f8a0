// The functions that a fact tells its reader to use.
import { sinksOf } from "../../languages/sinks.ts";
import { LANGUAGES } from "../../model/language.ts";
import { GUARDABLE } from "../../review/conventions/subjects.ts";
import { CARRIES_ARGUMENTS } from "../../review/flow/vocabulary.ts";

const NAME = /(?<![\w$./-])[A-Za-z_$][\w$]{0,80}(?:\.[A-Za-z_$][\w$]{0,80}){0,3}(?![\w$/-])/g;
export const FILE_NAME = /\.([cm]?[jt]sx?|py|go|java|md|json|ya?ml|toml|env|txt|html|sh|com|org)$/;
/** From a word that warns against something, to the end of its clause. */
const WARNING =
  /\b(?:never|not|no|don['’]t|avoid|instead of|rather than|deprecated|replaces)\b(?:(?!\b(?:without|unless|except|but|always)\b|[,:] *use\b| - )(?:[^.;—–]|\.(?=\S)))*/gi;

/** The names that are written as code: in backticks, with brackets, or in camel or snake case. */
function namesIn(text: string): string[] {
  const prose = text.replace(/(?<=[\w$])\([^()]*\)/g, "()");
  const names = [...prose.matchAll(NAME)].flatMap(({ 0: name, index }) => {
    const after = prose[index + name.length];
    const isCode = after === "(" || (after === "`" && prose[index - 1] === "`") || /[a-z][A-Z]|[a-z]_[a-z]/.test(name);
    return isCode && !FILE_NAME.test(name) && /[a-z]/.test(name) ? name : [];
  });
  return [...new Set(names)];
}

/** Without those that the text warns against, and the dangerous operations themselves. */
export function helpersIn(text: string): string[] {
  return namesIn(withoutWarnings(text)).filter((name) => !isOperation(name));
}

export function withoutWarnings(text: string): string {
  return text.replace(/\s+/g, " ").replace(WARNING, " ");
}

/** `apiKey` and `API_KEY` are both "api key". */
export function wordsOfName(name: string): string {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).join(" ").toLowerCase();
}

export function lastName(name: string): string {
  return name.split(".").at(-1) ?? name;
}

export function isOperation(name: string): boolean {
  const sinks = GUARDABLE.flatMap((weakness) => LANGUAGES.flatMap((language) => sinksOf(weakness, language)));
  return CARRIES_ARGUMENTS.test(name) || sinks.some((sink) => sink.kind === "call" && sink.callee.test(name));
}
