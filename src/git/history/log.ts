import type { GitOptions } from "../command.ts";
import type { Repository } from "../repository.ts";

export const DAY = 86_400;

export interface Commit {
  hash: string;
  parents: string[];
  /** When it was committed, in seconds since 1970. */
  time: number;
  author: string;
  subject: string;
  message: string;
  /** Empty unless the log was asked for `--raw`. */
  files: TouchedFile[];
}

/** A blob id is undefined on the side where the file does not exist. */
interface TouchedFile {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

// A commit message cannot hold a NUL, so no message can pose as a field.
const FORMAT = "--format=%x00%x00%H%x00%P%x00%ct%x00%an%x00%s%x00%B%x00";
const ENTRY = /\0\0([0-9a-f]{40,64})\0([^\0]*)\0(\d*)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0((?:\0?\n?:[^\0]+\0[^\0]+)*)/g;
const RAW_RECORD = /:\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)/g;

export function dateOf({ time }: Commit): string {
  return new Date(time * 1000).toISOString();
}

/** `git log` with these arguments, parsed. It reads no blob, so it is quick and works in a partial clone. */
export async function readLog(repository: Repository, args: string[], options?: GitOptions): Promise<Commit[]> {
  const fixed = ["-z", "--no-abbrev", "--no-renames", "--no-notes", "--no-relative", FORMAT];
  const output = await repository.git(["-c", "log.follow=false", "log", ...fixed, ...args], options);
  const blob = (id = ""): string | undefined => (/^0+$/.test(id) ? undefined : id);
  return Array.from(
    output.matchAll(ENTRY),
    ([, hash = "", parents = "", time, author = "", subject = "", message = "", raw = ""]) => ({
      hash,
      parents: parents.split(" ").filter(Boolean),
      time: Number(time),
      author,
      subject,
      message,
      files: Array.from(raw.matchAll(RAW_RECORD), ([, before, after, path = ""]) => ({
        path,
        before: blob(before),
        after: blob(after),
      })),
    }),
  );
}
