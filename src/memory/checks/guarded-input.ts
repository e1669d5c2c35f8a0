// "Validate all user input", or "prevent path traversal". No reading shows that of all input, so it can only be broken.
import { isUnguarded, MOST_SINKS, useAt } from "../../review/conventions/coverage.ts";
import { GUARDABLE, weaknessesNamedIn } from "../../review/conventions/subjects.ts";
import { sinksIn } from "../../review/flow/sinks.ts";
import { logInjection } from "../../weaknesses/log-injection.ts";
import { requestForgery } from "../../weaknesses/request-forgery.ts";
import { blankSurvey, type Breach, type Check, linesMatching, placeIn } from "./check.ts";
import type { Product } from "./product.ts";
import { MIDDLEWARE_FILE } from "./routes.ts";

const GUARDS = /\b(validat|saniti[sz]|escap|prevent|protect)/i;
const INPUT =
  /\binputs?\b|\buser[- ]|untrusted|\b(paths|urls|parameters)\b|traversal|\b(xss|ssrf)\b|(command|shell|code) injection/i;
const RULE = /^(.*: )?\W*(validate|saniti[sz]e|escape|prevent|protect)\b|\b(always|all|every|must|should)\b/i;
const ALL_INPUT = /\b(all|every) (user |query |request |external )?(inputs?|parameters?)\b/i;
/** What may check a request before its handler sees it. */
const CHECKS_FIRST =
  /\.use\(.*(valid|saniti|xss|clean)|ValidationPipe|before_request|add_middleware|MIDDLEWARE =|addHook\(/i;

/** A value in the path of an outgoing request forges none, but it is used unchecked all the same. */
const anyPartOfUrl = { ...requestForgery, dangerousPart: undefined };

export const guardedInput: Check = {
  covers: /validat|prevent|protect|saniti|escap|traversal|xss|ssrf|injection/i,
  survey({ text, own, whole, branch }) {
    if (!GUARDS.test(text) || !INPUT.test(text) || !RULE.test(text)) return undefined;
    const named = weaknessesNamedIn(text);
    const isOfAll = named.length === 0 && ALL_INPUT.test(text);
    // Nearly every service logs what it is sent, and a rule about input in general does not mean that.
    const general = GUARDABLE.filter((weakness) => weakness !== logInjection);
    const uses = (named.length > 0 ? named : general)
      .flatMap((weakness) =>
        own.sources
          .flatMap((source) => sinksIn(source, isOfAll && weakness === requestForgery ? anyPartOfUrl : weakness))
          .map((site) => ({ site, weakness })),
      )
      .slice(0, MOST_SINKS)
      .map(({ site, weakness }) => ({ ...useAt(branch.codebase, site), weakness }));
    // Without a request anywhere, the project is a library, and its callers are the outside.
    const isLibrary = !uses.some(({ inflows }) => inflows.some(({ from }) => from === "request"));
    const isPlain = isOfAll && !hasHiddenChecks(whole);
    const survey = blankSurvey();
    for (const { weakness, site, inflows } of uses) {
      const inflow = inflows.find(
        (each) => isUnguarded(each) || (isLibrary && named.length > 0 && each.guards.length === 0),
      );
      if (!inflow) continue;
      const detail = `input arrives unchecked at ${site.operation}`;
      const breach: Breach = { ...placeIn(site.source, site), detail, input: inflow.origin, weakness };
      // Where the input comes from another file, a check on its way is more easily missed.
      (isPlain && site.isComposed && inflow.origin.file === breach.file ? survey.breaches : survey.suspects).push(
        breach,
      );
    }
    return survey;
  },
};

function hasHiddenChecks({ files, sources }: Product): boolean {
  return files.some((file) => MIDDLEWARE_FILE.test(file)) || linesMatching(sources, CHECKS_FIRST).length > 0;
}
