import type { Snapshot } from "../../model/fix.ts";
import { isTestFile } from "../../model/language.ts";
import { readSource, type Source } from "../../syntax/source.ts";
import { isGenerated } from "../file-kinds.ts";

const INSTRUCTION_FILE =
  /(^|\/)(AGENTS(\.override)?|CLAUDE|GEMINI)\.md$|^\.github\/(copilot-instructions|instructions\/.+\.instructions)\.md$|^\.claude\/rules\/.+\.md$/;

export function isInstructionFile(file: string): boolean {
  return INSTRUCTION_FILE.test(file) && !isGenerated(file) && !isTestFile(file);
}

/** The files that agents read before they work on a revision. */
export async function instructionFilesOf(snapshot: Snapshot): Promise<Source[]> {
  const files = (await snapshot.files()).filter(isInstructionFile);
  const sources = await Promise.all(files.map((file) => readSource(snapshot, file)));
  return sources.filter((source) => source !== undefined);
}
