import fs from "node:fs";
import { before } from "./hook.ts";

const { writeSync } = fs;
const LOG_FILE = /log/i;

/** Repeats on standard error what is added to a log file, so that one search of the output covers both. */
export function watchLogs(): void {
  const repeat = (path: unknown, data: unknown): void => {
    if (LOG_FILE.test(String(path)) && (typeof data === "string" || Buffer.isBuffer(data)))
      writeSync(2, data.toString());
  };
  for (const [owner, name] of [
    [fs, "appendFile"],
    [fs, "appendFileSync"],
    [fs.promises, "appendFile"],
  ] as const) {
    before(owner, name, ([path, data]) => repeat(path, data));
  }
  before(fs.WriteStream.prototype, "write", ([data], stream) => repeat((stream as fs.WriteStream).path, data));
}
