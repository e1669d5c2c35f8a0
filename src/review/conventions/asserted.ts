import picomatch from "picomatch";
import { readConfig } from "../../intake/config.ts";
import type { AssertedConvention } from "../../model/convention.ts";
import type { Fix } from "../../model/fix.ts";
import { languageOf } from "../../model/language.ts";
import { wordsOf } from "../../syntax/tokens.ts";
import type { AlertFlow } from "../flow/alert-flow.ts";
import { adoptedIn } from "./adopted.ts";
import { coverageOf, placeOf } from "./coverage.ts";
import { definitionsNamed, digestOfHelper } from "./helpers.ts";
import { instructionFilesOf } from "./instruction-files.ts";
import { GUARDABLE, statementOf } from "./subjects.ts";

/** Keeps a triage within its time. */
export const SINKS_IN_TRIAGE = 150;

/** The convention that an agent would take from a fix which sends an alert's input through `helper`. */
export async function conventionAssertedBy(
  fix: Fix,
  { alert, weakness, base, head }: AlertFlow,
  helper: string,
): Promise<AssertedConvention | undefined> {
  if (!weakness || !GUARDABLE.includes(weakness)) return undefined;
  const [{ memory }, instructions] = await Promise.all([readConfig(fix.base), instructionFilesOf(fix.base)]);
  if (!memory.enabled || instructions.some(({ text }) => mentions(text, helper))) return undefined;

  const convention = { weakness, guards: [helper], language: languageOf(alert.file), scope: [] };
  const { followed, exceptions, unclear, complete } = coverageOf(head, convention, SINKS_IN_TRIAGE);
  if (followed.length === 0) return undefined;
  const before = definitionsNamed(base, helper).map(digestOfHelper);
  const rival = instructions
    .flatMap(adoptedIn)
    .find((adopted) => adopted.weakness === weakness && picomatch.isMatch(alert.file, adopted.scope, { dot: true }));
  return {
    helper,
    statement: statementOf(weakness, helper),
    followed: followed.map(placeOf),
    exceptions: exceptions.map(placeOf),
    complete: complete && unclear.length === 0,
    helper_digest:
      definitionsNamed(head, helper)
        .map(digestOfHelper)
        .find((digest) => !before.includes(digest)) ?? null,
    rival: rival?.helper ?? null,
  };
}

/** A name that is also an ordinary word, such as `escape`, counts only where it is written as code. */
function mentions(text: string, helper: string): boolean {
  const code = /^[a-z]+$/.test(helper) ? (text.match(/`[^`\n]+`|\w+\(/g) ?? []).join(" ") : text;
  return wordsOf(code).has(helper);
}
