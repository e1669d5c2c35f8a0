import type { StdioOptions } from "node:child_process";
import { openSync, readdirSync, readFileSync } from "node:fs";

export type Streams = Exclude<StdioOptions, string>;

const CLOSE_ON_EXEC = 0o2000000;

export function streamsOf(stdio: StdioOptions = "pipe"): Streams {
  return typeof stdio === "string" ? [stdio, stdio, stdio] : Object.assign(["pipe", "pipe", "pipe"], stdio);
}

let inherited: { numbers: number[]; nothing: number } | undefined;

/** Files and sockets that the caller left open would pass to every child, so the null device takes their numbers. */
export function withoutInherited(streams: Streams): Streams {
  inherited ??= {
    numbers: readdirSync("/proc/self/fd").map(Number).filter(passesToChildren),
    nothing: openSync("/dev/null", "r"),
  };
  const { numbers, nothing } = inherited;
  return Array.from(
    { length: Math.max(streams.length, ...numbers.map((number) => number + 1)) },
    (_, number) => streams[number] ?? (number > 2 && numbers.includes(number) ? nothing : "ignore"),
  );
}

function passesToChildren(number: number): boolean {
  try {
    const flags = /^flags:\s+(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${number}`, "latin1"))?.[1] ?? "0";
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch {
    // It was closed after the listing.
    return false;
  }
}
