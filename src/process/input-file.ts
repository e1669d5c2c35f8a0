import { readFileSync, statSync } from "node:fs";
import { decode } from "whatwg-encoding";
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

export function readInputText(path: string, what: string, maxMegabytes: number): string {
  return decodeText(readInputFile(path, what, maxMegabytes));
}

/** UTF-8, or the UTF-16 that a byte order mark announces, as in files that Windows PowerShell writes. */
export function decodeText(bytes: Uint8Array): string {
  return decode(bytes, "UTF-8");
}

/** Text without the code fence that copying it from a chat puts around it. Lines keep their numbers. */
export function withoutFence(text: string): string {
  return text.replace(/^(\s*)```\w*([\r\n][^]*[\r\n])```\s*$/, "$1$2");
}
