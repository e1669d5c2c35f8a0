import { appendFileSync, openSync, readSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { SensorEvent } from "../../src/model/trace.ts";

const MAX_BYTES_PER_ACTION = 4 << 20;
const CHILD_WAIT_MS = 1000;

/** The file to which sensors report. The program can write to it too. */
export class Events {
  readonly path: string;
  /** Whether events of the present action may be missing. */
  spoilt = false;
  readonly #descriptor: number;
  readonly #inode: number;
  readonly #buffer = Buffer.allocUnsafe(MAX_BYTES_PER_ACTION);
  /** The end of the last whole line that was read. */
  #position = 0;
  /** The size below which the file must have been cut. */
  #leastSize = 0;

  constructor(path: string) {
    this.path = path;
    this.#descriptor = openSync(path, "a+");
    this.#inode = statSync(path).ino;
  }

  /** A blank line tells sensors that cannot see requests begin that their allowance of events is renewed. */
  beginAction(): void {
    this.spoilt = false;
    this.#leastSize = this.#position + 1;
    this.#watched(() => appendFileSync(this.#descriptor, "\n"));
  }

  /** Waits for programs that the action started, since a reply need not wait for them. */
  async take(waits: boolean): Promise<SensorEvent[]> {
    const events = this.#read();
    const count = (type: string): number => events.filter((event) => event.type === type).length;
    const deadline = performance.now() + CHILD_WAIT_MS;
    while (waits && !this.spoilt && count("spawn") > count("exit") && performance.now() < deadline) {
      await sleep(2);
      for (const event of this.#read()) events.push(event);
    }
    return events;
  }

  #read(): SensorEvent[] {
    const { size = 0, ino } = this.#watched(() => statSync(this.path)) ?? {};
    if (ino !== this.#inode || size < this.#leastSize || size > this.#leastSize + MAX_BYTES_PER_ACTION) {
      this.spoilt = true;
      this.#position = size;
      return [];
    }
    const read = this.#buffer.subarray(0, readSync(this.#descriptor, this.#buffer, { position: this.#position }));
    const whole = read.subarray(0, read.lastIndexOf("\n") + 1);
    this.#position += whole.length;
    const lines = whole.toString().split("\n").filter(Boolean);
    // Whatever garbles one line may hide an event in it.
    return this.#watched(() => lines.map((line) => Object(JSON.parse(line)) as SensorEvent)) ?? [];
  }

  #watched<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch {
      this.spoilt = true;
      return undefined;
    }
  }
}
