// "`orders.ts` has the authorization logic." That such code is there can be read. That it works cannot.
import type { Place } from "../../model/alert.ts";
import { someOf } from "../../model/wording.ts";
import { definitionsNamed } from "../../review/conventions/helpers.ts";
import { codeOf } from "../../syntax/tokens.ts";
import { isDescription, measuresIn } from "../facts/clauses.ts";
import { proseOf, referencesIn } from "../facts/references.ts";
import { blankSurvey, type Check, type Claim, placeIn } from "./check.ts";

/** How prose names a kind of work, and what code that does it has in it. */
const WORK = [
  { prose: /^validat/i, trace: /valid|schema|\b(throw|raise)\b/i },
  { prose: /^saniti/i, trace: /saniti|escape|purify/i },
  { prose: /^authenticat/i, trace: /auth(?!or)|session|bearer/i },
  { prose: /^authoriz/i, trace: /authoriz|role|permission|forbidden/i },
  { prose: /^verif/i, trace: /verif/i },
  { prose: /^encrypt/i, trace: /encrypt|cipher/i },
  { prose: /^redact/i, trace: /redact/i },
  { prose: /^hash/i, trace: /hash/i },
  { prose: /^injection/i, trace: /injection/i },
  { prose: /^rate/i, trace: /rate.?limit|throttl/i },
  { prose: /^csrf/i, trace: /[cx]srf/i },
  { prose: /^cors/i, trace: /cors|allow.origin/i },
];
/** The name of a library, a format or a standard. */
const TECHNICAL = /\b[A-Za-z]+[A-Z\d]\w*/g;

export const describedCode: Check = {
  covers: new RegExp(WORK.map(({ prose }) => prose.source).join("|"), "i"),
  survey(claim) {
    const { text, topic } = claim;
    const measures = measuresIn(text);
    const kinds = measures.flatMap((word) => WORK.find(({ prose }) => prose.test(word)) ?? []);
    if (kinds.length === 0 || kinds.length < measures.length || !isDescription(text)) return undefined;
    const own = referencesIn(text);
    // A heading may name the file that its items describe.
    const named = (own.length > 0 ? own : referencesIn(topic)).map((reference) => reference.text);
    const home = homeOf(claim, named);
    if (!home) return undefined;
    const terms = [...(proseOf(text).match(TECHNICAL) ?? []), ...named.filter((name) => !home.file.endsWith(name))];
    const code = home.code.toLowerCase();
    if (!kinds.every(({ trace }) => trace.test(code)) || !terms.every((term) => code.includes(term.toLowerCase())))
      return undefined;
    const support = `The code at ${home.file}:${home.line} shows what it describes (${someOf(measures)}). How well that works was not checked.`;
    return { ...blankSurvey(), followed: [{ file: home.file, line: home.line }], read: named, support };
  },
};

/** The one function, or else the one file, that the names stand for. */
function homeOf({ branch: { codebase } }: Claim, names: string[]): (Place & { code: string }) | undefined {
  const routines = names.flatMap((name) => definitionsNamed(codebase, name));
  const files = codebase.sources.filter(({ file }) => names.some((name) => `/${file}`.endsWith(`/${name}`)));
  const homes = [
    routines.map(({ source, at }) => ({ ...placeIn(source, at), code: codeOf(source).slice(at.start, at.end) })),
    files.map((source) => ({ file: source.file, line: 1, code: codeOf(source) })),
  ].find((found) => found.length > 0);
  return homes?.length === 1 ? homes[0] : undefined;
}
