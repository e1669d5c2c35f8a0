import type { Place } from "../../model/alert.ts";
import type { Fix } from "../../model/fix.ts";
import { languageOf } from "../../model/language.ts";
import { lastLineOf, lineOf, parse } from "../../syntax/parse.ts";
import type { Project } from "./project.ts";

const SETTING_IS_ON = /^\(?\s*(?:this\.|self\.)?_?(?:opt\w*|settings|config)\.(\w+)(?: === true| is True)?\s*\)?$/;
const NEAR_LINES = 40;

/**
 * The settings that switch on a line, or the code which the fix changes near it. A library's protection is often optional,
 * and with it off both revisions are open by design.
 */
export function switchesOfFix(place: Place, { changes }: Fix, { sources }: Project): string[] {
  const hunks = changes.find(({ basePath }) => basePath === place.file)?.hunks ?? [];
  const near = hunks.filter(({ baseStart }) => Math.abs(baseStart - place.line) <= NEAR_LINES);
  const root = languageOf(place.file) ? parse(place.file, sources.get(place.file) ?? "") : undefined;
  return (root?.findAll({ rule: { kind: "if_statement" } }) ?? []).flatMap((branch) => {
    const name = SETTING_IS_ON.exec(branch.field("condition")?.text() ?? "")?.[1];
    const body = branch.field("consequence");
    if (!name || !body) return [];
    const holds = (line: number): boolean => lineOf(body) <= line && line <= lastLineOf(body);
    const holdsFix = near.length > 0 && near.every(({ baseStart }) => holds(baseStart));
    return holdsFix || holds(place.line) ? [name] : [];
  });
}
