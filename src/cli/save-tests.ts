import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { openRepository } from "../git/repository.ts";
import { InputError, messageOf } from "../model/errors.ts";
import type { EmittedTest } from "../model/emitted-test.ts";
import { oneLine } from "../report/plain-text.ts";

/** Standard output holds the verdict alone, so what became of each test goes to standard error. */
export async function saveTests(tests: EmittedTest[], folder: string | undefined, repo: string): Promise<void> {
  const repository = await openRepository(repo);
  const top = folder ?? (repository.bare ? "." : relative(".", repository.root));
  const say = (text: string): void => void process.stderr.write(`${oneLine(text)}\n`);
  if (tests.length === 0) say("No test was written: no project code ran.");
  for (const { test, note } of tests) say(test ? await save(join(top, test.file), test.text, note) : note);
}

async function save(file: string, text: string, note: string): Promise<string> {
  const existing = await readFile(file, "utf8").catch(() => undefined);
  if (existing !== undefined && existing !== text) {
    return `Not written: ${file} exists and differs. Remove it, or give --emit-tests another folder.`;
  }
  try {
    await mkdir(dirname(file), { recursive: true });
    if (existing === undefined) await writeFile(file, text, { flag: "wx" });
  } catch (error) {
    throw new InputError(
      `Cannot write ${file} (${messageOf(error)}). Give --emit-tests a folder that you can write to.`,
    );
  }
  return `Wrote ${file}: ${note}`;
}
