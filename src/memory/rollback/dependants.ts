import { callsNamed, definitionsNamed } from "../../review/conventions/helpers.ts";
import { instructionFilesOf } from "../../review/conventions/instruction-files.ts";
import { USUAL_FILES } from "../adopt/instruction.ts";
import type { Branch } from "../branch.ts";
import { type OpenFile, openFile } from "../checkout.ts";
import type { Fact } from "../facts/fact.ts";
import { isSecurityFact } from "../facts/instructions.ts";
import { helpersIn, lastName } from "../facts/names.ts";

/** The instruction files as they are in the working tree, since that is where a retraction edits them. */
export async function openInstructions({ repository, snapshot }: Branch): Promise<OpenFile[]> {
  const names = [...(await instructionFilesOf(snapshot)).map(({ file }) => file), ...USUAL_FILES];
  const files = names.map((name) => openFile(repository, name)).filter(({ exists }) => exists);
  return [...new Map(files.map((open) => [open.file, open])).values()];
}

/** The helper that a fact tells its reader to use, or whose lines it cites. A warning against one does not depend on it. */
export function helperBehind(fact: Fact, helpers: string[], { codebase }: Branch): string | undefined {
  const named = helpersIn(fact.text).flatMap((name) => [name, lastName(name)]);
  const isCited = (helper: string): boolean =>
    [...definitionsNamed(codebase, helper), ...callsNamed(codebase, helper)].some(({ source, at }) =>
      fact.citations.some(
        ({ file, lines }) => file === source.file && lines && lines[0] <= at.lastLine && at.line <= lines[1],
      ),
    );
  const namesAnother = named.some((name) => definitionsNamed(codebase, name).length > 0);
  return (
    helpers.find((helper) => fact.adopted?.helper === helper || named.includes(helper)) ??
    (isSecurityFact(fact) && !namesAnother ? helpers.find(isCited) : undefined)
  );
}
