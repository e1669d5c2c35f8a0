import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { InputError, messageOf } from "../model/errors.ts";

/** Where the cache, the ledger and the records of a repository live. Nothing is created. */
export function stateFolderOf(root: string): string {
  return resolve(process.env.FIXTRIAL_STATE_DIR || join(root, ".fixtrial"));
}

/** Creates a folder inside the state folder, which hides itself from git, and returns its path. */
export function makeStateFolder(stateDir: string, ...parts: string[]): string {
  const folder = join(stateDir, ...parts);
  try {
    // A folder that already holds the user's files must not start to hide them.
    const isOurs = basename(stateDir) === ".fixtrial" || !existsSync(stateDir) || readdirSync(stateDir).length === 0;
    mkdirSync(folder, { recursive: true });
    if (isOurs) writeFileSync(join(stateDir, ".gitignore"), "*\n");
  } catch (error) {
    throw new InputError(
      `Cannot write to ${folder} (${messageOf(error)}). Set FIXTRIAL_STATE_DIR to a writable folder.`,
    );
  }
  return folder;
}
