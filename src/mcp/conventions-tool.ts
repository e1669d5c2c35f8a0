import * as z from "zod";
import { commitWorkingTree } from "../git/private-commit.ts";
import { auditMemory } from "../memory/audit/audit.ts";
import { drawAudit } from "../memory/audit/view.ts";
import { Place } from "../model/alert.ts";
import { languageOf } from "../model/language.ts";
import { isInstructionFile } from "../review/conventions/instruction-files.ts";
import { Screen } from "../report/screen.ts";
import { fileIn, type Tool } from "./tool.ts";

const Input = z.strictObject({
  rev: z.string().optional().describe("The revision to check. Default: the working tree, uncommitted edits included."),
  facts: z
    .string()
    .optional()
    .describe("A file of remembered facts in the repository, to check in place of the instruction files."),
});

const Output = z.object({
  facts: z.array(
    z.object({
      fact: z.string(),
      status: z.string().describe("holds, partial, refuted, stale or unverifiable"),
      about_code: z.boolean().describe("False when the passage makes no claim about code."),
      reason: z.string(),
      source: Place,
      helpers: z.array(z.string()),
      followed: z.array(Place),
      exceptions: z.array(Place).describe("The places that do not follow it."),
    }),
  ),
});

export const conventionsTool: Tool<typeof Input, typeof Output> = {
  name: "check_conventions",
  description:
    "Lists the repository's security conventions, from AGENTS.md and the like, and checks each against all the code: which helper to use, and which places go round it. Call it before you write a fix, and again after. It only reads, so it does not show that a helper is sound.",
  runsProjectCode: false,
  input: Input,
  output: Output,
  async call({ rev, facts }, { repository, ledger }) {
    const isWanted = (file: string): boolean => languageOf(file) !== undefined || isInstructionFile(file);
    const audit = await auditMemory({
      repo: repository.root,
      stateDir: repository.stateDir,
      rev: rev ?? (await commitWorkingTree(repository, await repository.commit("HEAD"), { isWanted })).commit,
      file: fileIn(repository, facts),
      ledger,
      oracle: false,
    });
    const screen = new Screen(120, false);
    drawAudit(audit, screen);
    return { data: Output.parse(audit), text: screen.toString() };
  },
};
