// "Never log tokens."
import { counted } from "../../model/wording.ts";
import { CARRIES_ARGUMENTS, PART_OF_VALUE } from "../../review/flow/vocabulary.ts";
import { all, callAt, fieldOf, partsOf } from "../../syntax/outline.ts";
import { kindOf, type SyntaxNode } from "../../syntax/parse.ts";
import { clearTextLogging } from "../../weaknesses/clear-text-logging.ts";
import { FORBIDS } from "../facts/clauses.ts";
import { isNamedAsSecret, isSurelySecret, lastWordsOf, speaksOfSecrets } from "../facts/secret-names.ts";
import { blankSurvey, type Check, placeIn } from "./check.ts";

const LOGGING = /\blog(s|ged|ging)?\b(?! ?(in|out)\b)/i;
export const LOGS =
  /(console|log|logger|logging)(\(\))?\.(log|trace|debug|info|warn|error|exception|critical|fatal|print)\w*$|^(log|debug)$/i;
/** What a program prints may be its answer to its user, such as a token that it was asked to make. */
const PRINTS = /^(print|fmt\.Print\w*|System\.(out|err)\.print\w*)$/;
/** These write their arguments out, as a structured logger's fields do. */
const SHOWS = /(^|\.)(stringify|dumps|repr)$|^(zap|slog)\./;
/** Logged whole, these may bring a secret along. */
const CONTAINER = /(^|\.)(headers|cookies|env|environ|credentials|creds|secrets|tokens)$|^req(uest)?\.body$/;
/** What is sensitive is for people to say, so only a log of nothing but errors, ids and counts is free of it. */
const HARMLESS = /(^| )(e|err|error|exc|message|stack|id|status|code|count|length|method|ms|port)$/;
const SPEAKS_OF_PEOPLE = /\b(pii|personal|e-?mails?|phone)\b/i;
const PERSONAL = /(^| )(email|phone( number)?|ssn)$/;
const MAY_BE_PERSONAL =
  /\b(email|phone|address|ip|birth\w*|(user|first|last|display) ?name)\b|^name$|(^| )(user|customer|profile|account|to|recipient|body|data|payload|row|record|params|query|req|request)s?$/;

export const loggedSecrets: Check = {
  covers: /expos|redact|pii|personal/i,
  survey({ text, own: { sources, isAllParsed }, whole }) {
    const isVague = /\b(sensitive|financial)\b/i.test(text);
    const isOfPeople = SPEAKS_OF_PEOPLE.test(text);
    if (!FORBIDS.test(text) || !LOGGING.test(text) || !(isOfPeople || speaksOfSecrets(text))) return undefined;
    const isRedacted = whole.sources.some(
      ({ file, text: code }) => /log(?!in|o)/i.test(file) && /redact|mask|saniti/i.test(code),
    );
    const isPersonal = (value: string): boolean => isOfPeople && PERSONAL.test(lastWordsOf(value));
    const isDoubtful = (value: string): boolean =>
      isNamedAsSecret(value, text) ||
      CONTAINER.test(value) ||
      (isOfPeople && MAY_BE_PERSONAL.test(lastWordsOf(value))) ||
      (isVague && !HARMLESS.test(lastWordsOf(value)));
    const survey = blankSurvey();
    let calls = 0;
    for (const source of sources.filter((each) => /log|print|debug|console/i.test(each.text))) {
      for (const call of all(source, "calls").filter(({ callee }) => LOGS.test(callee) || PRINTS.test(callee))) {
        calls++;
        const values = call.arguments.flatMap(valuesIn);
        const shown = values.find(
          (value) => isPersonal(value) || (isNamedAsSecret(value, text) && isSurelySecret(value, source.text)),
        );
        const place = placeIn(source, call);
        if (shown && LOGS.test(call.callee) && (!isRedacted || call.callee.startsWith("console.")))
          survey.breaches.push({ ...place, detail: `logs ${shown}`, weakness: clearTextLogging });
        else if (values.some(isDoubtful)) survey.unclear.push(place);
      }
    }
    const given = isVague
      ? "more than errors, ids and counts"
      : `a value that is named as a secret${isOfPeople ? " or as personal data" : ""}`;
    const support = `Of ${counted(calls, "call")} that log or print, none is given ${given}.`;
    return { ...survey, support: calls > 0 && isAllParsed ? support : undefined };
  },
};

/** The variables and fields that an expression shows in full. What a test or an unknown function makes of one is not it. */
function valuesIn(node: SyntaxNode): string[] {
  const kind = kindOf(node);
  const call = callAt(node);
  if (call) {
    const shows = CARRIES_ARGUMENTS.test(call.callee) || SHOWS.test(call.callee);
    return shows ? call.arguments.flatMap(valuesIn) : [];
  }
  if (kind.endsWith("identifier") || PART_OF_VALUE.test(kind)) return [node.text()];
  if (/function|lambda|^(unary_|not_|comparison_)/.test(kind)) return [];
  const parts = partsOf(node);
  if (kind.startsWith("binary_") && !/^(\+|%|\|\||\?\?)$/.test(fieldOf(node, "operator")?.text() ?? "")) return [];
  if (kind === "conditional_expression") return parts.filter((_, index) => index !== 1).flatMap(valuesIn);
  return parts.slice(/^(pair|keyword_argument|ternary_expression)$/.test(kind) ? 1 : 0).flatMap(valuesIn);
}
