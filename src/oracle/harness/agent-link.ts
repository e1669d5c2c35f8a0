import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { posix as path } from "node:path";
import { createInterface } from "node:readline";
import type { Program } from "../../ecosystems/program.ts";
import type { AgentSettings, Answer, Greeting, Order } from "../../model/agent.ts";
import { type Trace, SensorEvent, wellFormed } from "../../model/trace.ts";
import { packagePath } from "../../process/installation.ts";
import { stop } from "../../process/run.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";

/** Beyond an order's own deadline: an agent that is this late has been starved or stopped by the program. */
const GRACE_MS = 15_000;
/** The servers, the migration and the seed come before the agent. */
const PREPARATION_MS = 180_000;

export function emptyTrace(ending: Trace["ending"], output = ""): Trace {
  return { ending, replies: [], events: [], touched: [], markerRan: false, contacts: [], output, cpuMs: 0 };
}

/** One fresh sandbox, and the line to the agent inside it. */
export class AgentLink {
  readonly #child: ChildProcess;
  readonly #ended: Promise<unknown>;
  /** Those who await a line, in order. The first of them has the deadline. */
  readonly #awaiting: { timeoutMs: number; take: (line: string | undefined) => void }[] = [];
  #deadline: NodeJS.Timeout | undefined;
  #isOpen = true;
  #complaints = "";

  private constructor(child: ChildProcess) {
    this.#child = child;
    const lines = createInterface({ input: child.stdout as NodeJS.ReadableStream });
    lines.on("line", (line) => this.#deliver(line));
    this.#ended = once(lines, "close").then(() => {
      this.#isOpen = false;
      while (this.#awaiting.length > 0) this.#deliver(undefined);
    });
    child.once("error", (error) => (this.#complaints += error.message));
    child.stderr?.on(
      "data",
      (chunk: Buffer) => (this.#complaints = (this.#complaints + chunk.toString()).slice(-2000)),
    );
  }

  static async open(
    sandbox: Sandbox,
    program: Program,
    settings: Omit<AgentSettings, "agentFolder">,
    readable: string[],
  ): Promise<AgentLink> {
    const agentFolder = path.relative(`/root/${program.directory}`, "/agent");
    const argv = [
      process.execPath,
      packagePath("dist/sensors/agent.cjs"),
      JSON.stringify({ ...settings, agentFolder }),
    ];
    const job = { argv, directory: program.directory, readable: [packagePath("dist/sensors"), ...readable] };
    return new AgentLink(await sandbox.start(program.workspace, job));
  }

  /** Call once, before any order. Undefined when the agent did not come up. */
  async greeting(): Promise<Greeting | undefined> {
    return (await this.#receive(PREPARATION_MS)) as Greeting | undefined;
  }

  /** Orders may overlap. The agent carries them out one at a time, in order. */
  async order(order: Order): Promise<Answer> {
    const { stdin } = this.#child;
    // Those of one turn of the event loop leave in one write.
    if (!stdin?.writableCorked) {
      stdin?.cork();
      process.nextTick(() => stdin?.uncork());
    }
    stdin?.write(`${JSON.stringify(order)}\n`);
    const answer = (await this.#receive("timeoutMs" in order ? order.timeoutMs : 0)) as Answer | undefined;
    if (!answer) return { ...emptyTrace("died", this.#complaints), blind: "agent" };
    return { ...answer, events: wellFormed(SensorEvent, answer.events) };
  }

  /** The agent ends the programs that it started, which frees their ports where there is no sandbox to do so. */
  async close(): Promise<void> {
    this.#child.stdin?.end();
    const deadline = setTimeout(() => stop(this.#child), this.#awaiting.length > 0 ? 0 : 500);
    await this.#ended;
    clearTimeout(deadline);
    stop(this.#child);
  }

  async #receive(timeoutMs: number): Promise<unknown> {
    if (!this.#isOpen) return undefined;
    const line = await new Promise<string | undefined>((take) => {
      if (this.#awaiting.push({ timeoutMs, take }) === 1) this.#setDeadline();
    });
    return line && JSON.parse(line);
  }

  #deliver(line: string | undefined): void {
    this.#awaiting.shift()?.take(line);
    this.#setDeadline();
  }

  #setDeadline(): void {
    clearTimeout(this.#deadline);
    const [first] = this.#awaiting;
    if (first) this.#deadline = setTimeout(() => stop(this.#child), first.timeoutMs + GRACE_MS);
  }
}
