import { inRepository } from "../../ecosystems/files.ts";
import { InputError } from "../../model/errors.ts";
import type { Snapshot } from "../../model/fix.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import { groupBy } from "../../model/groups.ts";

/** With no alert to go by, a source file stands for the package: one near the top, in the language that most are in. */
export async function anchorOf(snapshot: Snapshot, folder = ""): Promise<string[]> {
  const prefix = inRepository(folder) && `${inRepository(folder)}/`;
  const files = (await snapshot.files()).filter((file) => file.startsWith(prefix));
  if (prefix && files.length === 0) {
    throw new InputError(`HEAD has no folder ${folder}. Give --package a path from the repository's root.`);
  }
  const sources = files.filter((file) => languageOf(file) && !isTestFile(file) && !/(^|\/)\.|\.config\./.test(file));
  const [commonest = []] = [...groupBy(sources, languageOf).values()].sort((a, b) => b.length - a.length);
  return commonest.sort((a, b) => a.split("/").length - b.split("/").length).slice(0, 1);
}
