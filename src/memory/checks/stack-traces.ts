// "Never send a stack trace to the client."
import { counted } from "../../model/wording.ts";
import { placeOf } from "../../review/conventions/coverage.ts";
import { all, covers } from "../../syntax/outline.ts";
import { FORBIDS } from "../facts/clauses.ts";
import { blankSurvey, type Check, linesMatching } from "./check.ts";
import { LOGS } from "./logged-secrets.ts";

/** Other details of an error may be listed beside the trace, and those are not looked for. */
const RULE =
  /\b(leak|expos|return|send|show|includ)\w* (\w+ )?stack ?traces? (to|in) (\w+ ){0,2}(client|user|response)/i;
const READS_TRACE = /\.stack\b|\bstack\s*[,}]|format_exc|format_tb|StackTrace\(|debug\.Stack\(|\bdebug\s*=\s*True/i;

export const stackTraces: Check = {
  covers: /expos|responses?/i,
  survey({ text, whole: { sources, isAllParsed } }) {
    if (!FORBIDS.test(text) || !RULE.test(text)) return undefined;
    const survey = blankSurvey();
    for (const line of linesMatching(sources, READS_TRACE)) {
      const isLogged = all(line.source, "calls").some((call) => LOGS.test(call.callee) && covers(call, line.line));
      survey[isLogged ? "followed" : "unclear"].push(placeOf(line));
    }
    const support = `None of ${counted(sources.length, "source file")} reads a stack trace but to log it. A framework's own error page was not checked.`;
    return { ...survey, support: isAllParsed ? support : undefined };
  },
};
