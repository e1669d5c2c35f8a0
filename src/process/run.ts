import { type ChildProcess, spawn, type StdioOptions } from "node:child_process";
import type { Readable } from "node:stream";

export interface Launch {
  argv: string[];
  cwd?: string;
  /** The whole environment: nothing is inherited unless it is passed here. */
  env: Record<string, string | undefined>;
  /** Defaults to three pipes. */
  stdio?: StdioOptions;
}

export interface Limits {
  timeoutMs: number;
  /** The program is stopped once one of its streams passes this size. */
  maxOutputBytes: number;
}

export interface Finished {
  ending: "exited" | "timed_out" | "flooded" | "not_started";
  /** Null unless the program exited by itself. */
  code: number | null;
  stdout: Buffer;
  stderr: Buffer;
}

const running = new Set<ChildProcess>();
process.once("exit", () => running.forEach(stop));

/** Starts a program in a process group of its own, which `stop` ends whole. So does the end of this process. */
export function start({ argv: [program = "", ...args], ...options }: Launch): ChildProcess {
  const child = spawn(program, args, { ...options, detached: process.platform !== "win32" });
  running.add(child);
  child.once("close", () => running.delete(child));
  // A program that exits without reading its input is reported by its exit code, not by a broken pipe.
  child.stdin?.on("error", () => {});
  return child;
}

export function stop(child: ChildProcess): void {
  if (child.pid === undefined || !running.delete(child)) return;
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    child.kill("SIGKILL");
  }
}

/** Waits for a started program within the limits. A failure is a value, never an exception. */
export function finish(child: ChildProcess, limits: Limits, input?: string | Buffer): Promise<Finished> {
  let ending: Finished["ending"] = "exited";
  const cutShort = (reason: Finished["ending"]): void => {
    if (ending === "exited") ending = reason;
    stop(child);
    // A descendant that left the group would keep the pipes open.
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  const stdout = collect(child.stdout, limits.maxOutputBytes, () => cutShort("flooded"));
  const stderr = collect(child.stderr, limits.maxOutputBytes, () => cutShort("flooded"));
  const deadline = setTimeout(() => cutShort("timed_out"), limits.timeoutMs);
  child.once("error", (error) => {
    ending = "not_started";
    stderr.push(Buffer.from(error.message));
  });
  child.once("exit", () => stop(child));
  child.stdin?.end(input);

  return new Promise((resolve) => {
    child.once("close", (code) => {
      clearTimeout(deadline);
      const streams = { stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) };
      resolve({ ending, code: ending === "exited" ? code : null, ...streams });
    });
  });
}

export function run(launch: Launch, limits: Limits, input?: string | Buffer): Promise<Finished> {
  return finish(start(launch), limits, input);
}

function collect(stream: Readable | null, maxBytes: number, onFlood: () => void): Buffer[] {
  const chunks: Buffer[] = [];
  let size = 0;
  stream?.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > maxBytes) onFlood();
    else chunks.push(chunk);
  });
  return chunks;
}
