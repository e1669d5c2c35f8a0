import { basename, relative, sep } from "node:path";
import { InputError } from "../../model/errors.ts";
import type { Snapshot } from "../../model/fix.ts";
import { readInputText, withoutFence } from "../../process/input-file.ts";
import { instructionFilesOf, isInstructionFile } from "../../review/conventions/instruction-files.ts";
import { factsInJsonLines } from "./copilot-format.ts";
import { type Fact, withPlainSpaces } from "./fact.ts";
import { factsInInstructions, isSecurityFact } from "./instructions.ts";
import { factsInPastedText } from "./pasted.ts";

const MAX_MEGABYTES = 4;

/** The facts of a file that the user names: Copilot's JSON Lines, pasted text, or an instruction file's security facts. */
export function readFactsFile(path: string, root: string): Fact[] {
  const saved = readInputText(path, "facts file", MAX_MEGABYTES);
  const text = /\.md$/i.test(path) ? saved : withoutFence(saved);
  if (text.includes("\0")) throw new InputError(`The facts file ${path} is not UTF-8 text. Save it as UTF-8.`);
  if (text.trim() === "") throw new InputError(`The facts file ${path} is empty. Export or paste the facts again.`);
  const lines = withPlainSpaces(text).split(/\r\n?|\n/);
  if (/\.(jsonl?|ndjson)$/i.test(path) || /^\s*(\{|\[\s*\{)/.test(text)) return factsInJsonLines(path, lines);
  if (!/\.md$/i.test(path)) return factsInPastedText(path, lines);
  const inside = relative(root, path).replaceAll(sep, "/");
  const file = isInstructionFile(inside) && !inside.startsWith("../") ? inside : basename(path);
  return factsInInstructions({ file, lines }).filter(isSecurityFact);
}

/** Every passage of a revision's instruction files. */
export async function readInstructions(snapshot: Snapshot): Promise<Fact[]> {
  return (await instructionFilesOf(snapshot)).flatMap(({ file, lines }) =>
    factsInInstructions({ file, lines: lines.flatMap((line) => withPlainSpaces(line).split("\r")) }),
  );
}
