// A package that cannot be had is left out of the install. What then fails for want of it is not the fix's fault.
import type { Step } from "../model/checks.ts";
import type { Fix } from "../model/fix.ts";
import { isTestFile, languageOf } from "../model/language.ts";
import { unavailable } from "./steps.ts";

export function leftOutNote(name: string, remedy: string): string {
  return `${name} was left out, as it cannot be had here. If it is needed, ${remedy}.`;
}

export function leftOutBy({ notes = [] }: Step): string[] {
  return notes.flatMap((note) => /^(\S+) was left out/.exec(note)?.[1] ?? []);
}

/** Head's install, which cannot serve if the fix starts to use a package that it lacks. */
export function unlessNeeded(install: Step, { changes }: Fix): Step {
  const sources = changes.filter(({ headPath }) => headPath && languageOf(headPath) && !isTestFile(headPath));
  const imports = sources
    .flatMap(({ hunks }) => hunks.flatMap(({ added }) => added))
    .filter((line) => /\b(import|require)\b/.test(line));
  const words = new Set(
    imports
      .join(" ")
      .toLowerCase()
      .replaceAll("_", "-")
      .match(/(@[\w-]+\/)?[\w-]+/g),
  );
  const name = leftOutBy(install).find((each) => words.has(each.replaceAll("_", "-").replace(/\..*/, "")));
  const note = install.notes?.find((each) => each.startsWith(`${name} `));
  return name ? { ...install, ...unavailable(`The fix imports ${name}. ${note}`) } : install;
}
