import { readFileSync, statSync } from "node:fs";
import { InputError, messageOf } from "../model/errors.ts";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** The bytes of a file that the user named. `what` says what it should be, such as "patch". */
export function readInputFile(path: string, what: string, maxMegabytes: number): Buffer {
  try {
    if (statSync(path).size <= maxMegabytes * 2 ** 20) return readFileSync(path);
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new InputError(`Cannot read the ${what} ${path}: ${cause}. Check the path.`);
  }
  throw new InputError(
    `The ${what} ${path} is over the limit of ${maxMegabytes} MB. Split it, or leave out what the fix does not need.`,
  );
}
