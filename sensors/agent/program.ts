import { type ChildProcess, spawn } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Reply } from "../../src/model/trace.ts";
import { endWithAgent } from "./guardian.ts";
import { type Address, isReady, speaksHttp } from "./request.ts";

const LISTENING = "0A";
/** A port for metrics or a debugger may open this long before the one that the program was told to serve on. */
const OTHER_PORT_LEAD_MS = 1500;

/** A started process of the project, with its descendants. */
export class Program {
  address: Address | undefined;
  readonly #child: ChildProcess;
  readonly #closed: Promise<true>;
  readonly #otherPorts = new Map<number, Address>();
  #ended = false;
  #stdout = "";
  #serving: number | undefined;

  constructor([program = "", ...args]: string[], env: Record<string, string>, print: (text: string) => void) {
    this.#child = spawn(program, args, { env: { ...process.env, ...env }, detached: true });
    endWithAgent(this.#child);
    this.#child.stdin?.on("error", () => {});
    this.#child.stderr?.setEncoding("utf8").on("data", print);
    this.#child.stdout?.setEncoding("utf8").on("data", (text: string) => {
      if (this.#stdout.length < 65_536) this.#stdout += text;
      print(text);
    });
    this.#child.once("error", (error) => print(error.message));
    this.#closed = new Promise((resolve) => this.#child.once("close", () => resolve((this.#ended = true))));
  }

  /** Where it serves: on its first port, or on another that its own processes hold. */
  addressAt(port: number | undefined): Address | undefined {
    if (port === undefined) return this.address;
    if (!this.#otherPorts.has(port)) {
      for (const { address } of this.#listeningSockets()) this.#otherPorts.set(address.port, address);
    }
    return this.#otherPorts.get(port);
  }

  write(input: string): void {
    this.#child.stdin?.end(input);
  }

  reply(): Reply {
    const { exitCode } = this.#child;
    return { status: exitCode === 0 ? 200 : 500, headers: { "exit-code": `${exitCode}` }, text: this.#stdout };
  }

  url(): string | undefined {
    return this.address && `http://${this.address.host.replace("::1", "[::1]")}:${this.address.port}`;
  }

  endsWithin(milliseconds: number): Promise<boolean> {
    return Promise.race([this.#closed, sleep(milliseconds, false, { ref: false })]);
  }

  stop(): void {
    try {
      if (this.#child.pid) process.kill(-this.#child.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  }

  /** Waits until it serves HTTP on some port, since many projects hard-code theirs, and answers at `ready`. */
  async listens(timeoutMs: number, ready?: string, readsPort = false): Promise<boolean> {
    const deadline = performance.now() + timeoutMs;
    const mute = new Set<number>();
    let patience: number | undefined;
    while (!this.#ended && performance.now() < deadline) {
      for (const { pid, address } of this.#listeningSockets()) {
        if (mute.has(address.port)) continue;
        if (readsPort && (givenPort(pid) || address.port) !== address.port) {
          patience ??= performance.now() + OTHER_PORT_LEAD_MS;
          if (performance.now() < patience) continue;
        }
        if (await speaksHttp(address, deadline - performance.now())) {
          if (ready && !(await isReady(address, ready))) continue;
          this.address = address;
          this.#serving = pid;
          return true;
        }
        mute.add(address.port);
      }
      await sleep(ready ? 40 : 8);
    }
    return false;
  }

  /** Time on a processor, which a busy machine inflates far less than it does the clock. */
  cpuMs(): number {
    const pid = this.#serving ?? this.#child.pid;
    const nanoseconds = list(`/proc/${pid}/task`).map((task) => read(`/proc/${pid}/task/${task}/schedstat`));
    // Threads that have ended, as those of one request do, count only in the process's total.
    return Math.max(nanoseconds.reduce((sum, line) => sum + Number(line.split(" ")[0]), 0) / 1e6, this.tickedMs());
  }

  /** The same in ticks of 10 ms, which is quicker to read. */
  tickedMs(): number {
    const fields = (
      read(`/proc/${this.#serving ?? this.#child.pid}/stat`)
        .split(") ")
        .at(-1) ?? ""
    ).split(" ");
    return (Number(fields[11] ?? 0) + Number(fields[12] ?? 0)) * 10;
  }

  /** Only sockets that its own processes hold, so that no probe goes to another program on the machine. */
  #listeningSockets(): { pid: number; address: Address }[] {
    const rows = ["tcp", "tcp6"]
      .flatMap((table) => read(`/proc/net/${table}`).split("\n"))
      .map((row) => row.trim().split(/\s+/))
      .filter((columns) => columns[3] === LISTENING);
    if (rows.length === 0 || !this.#child.pid) return [];
    return family(this.#child.pid).flatMap((pid) => {
      const held = new Set(list(`/proc/${pid}/fd`).map((fd) => link(`/proc/${pid}/fd/${fd}`)));
      return rows
        .filter((columns) => held.has(`socket:[${columns[9]}]`))
        .map(([, local = ""]) => ({
          pid,
          address: {
            host: /^0{24}01000000:/.test(local) ? "::1" : "127.0.0.1",
            port: Number.parseInt(local.slice(-4), 16),
          },
        }));
    });
  }
}

/** A start script may have set its own. */
function givenPort(pid: number): number {
  return Number(/(?:^|\0)PORT=(\d+)/.exec(read(`/proc/${pid}/environ`))?.[1] ?? 0);
}

/** The processes of the session that this one leads. */
function family(leader: number): number[] {
  const sessionOf = (pid: string): string | undefined => read(`/proc/${pid}/stat`).split(") ").at(-1)?.split(" ")[3];
  return list("/proc")
    .filter((pid) => /^\d+$/.test(pid) && sessionOf(pid) === `${leader}`)
    .map(Number);
}

/** An entry under /proc vanishes with its process. */
function orElse<Result>(look: (path: string) => Result, gone: Result): (path: string) => Result {
  return (path) => {
    try {
      return look(path);
    } catch {
      return gone;
    }
  };
}

const read = orElse((path) => readFileSync(path, "utf8"), "");
const list = orElse((path) => readdirSync(path), []);
const link = orElse((path) => readlinkSync(path), "");
