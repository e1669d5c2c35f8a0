import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { InputError } from "../model/errors.ts";
import { type Launch, start, stop } from "../process/run.ts";

interface Request {
  id: string;
  resolve: (content: Buffer) => void;
  reject: (error: Error) => void;
}

const IDLE_MS = 2000;

/** Reads objects through one `git cat-file --batch`, which holds this process open only while an answer is due. */
export class BlobReader {
  readonly #launch: () => Launch;
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;
  #waiting: Request[] = [];
  #chunks: Buffer[] = [];
  #received = 0;
  /** How many bytes complete the next answer, so that a large blob is joined once and not once a chunk. */
  #needed = 0;

  constructor(launch: () => Launch) {
    this.#launch = launch;
  }

  read(id: string): Promise<Buffer> {
    const child = (this.#child ??= this.#start());
    if (this.#waiting.length === 0) this.#hold(child, "ref");
    return new Promise((resolve, reject) => {
      this.#waiting.push({ id, resolve, reject });
      child.stdin?.write(`${id}\n`);
    });
  }

  #start(): ChildProcess {
    const child = start({ ...this.#launch(), stdio: ["pipe", "pipe", "ignore"] });
    const abandon = (): void => {
      if (this.#child !== child) return;
      this.#child = undefined;
      this.#keep(Buffer.alloc(0), 0);
      for (const request of this.#waiting.splice(0)) request.reject(unreadable(request.id));
    };
    child.once("error", abandon).once("close", abandon);
    child.stdout?.on("data", (chunk: Buffer) => {
      this.#chunks.push(chunk);
      this.#received += chunk.length;
      if (this.#received >= this.#needed) this.#answer();
      if (this.#waiting.length === 0) this.#hold(child, "unref");
    });
    return child;
  }

  /** An answer is `ID TYPE SIZE`, a line feed, the content and a line feed; or `ID missing` and a line feed. */
  #answer(): void {
    let rest = Buffer.concat(this.#chunks);
    for (let headerEnd = rest.indexOf("\n"); headerEnd >= 0; headerEnd = rest.indexOf("\n")) {
      const [id = "", , size] = rest.toString("latin1", 0, headerEnd).split(" ");
      const length = size === undefined ? headerEnd + 1 : headerEnd + Number(size) + 2;
      if (rest.length < length) return this.#keep(rest, length);
      const request = this.#waiting.shift();
      if (size === undefined) request?.reject(unreadable(id));
      else request?.resolve(rest.subarray(headerEnd + 1, length - 1));
      rest = rest.subarray(length);
    }
    this.#keep(rest, 0);
  }

  #keep(rest: Buffer, needed: number): void {
    this.#chunks = [rest];
    this.#received = rest.length;
    this.#needed = needed;
  }

  #hold(child: ChildProcess, action: "ref" | "unref"): void {
    for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle[action]();
    clearTimeout(this.#idle);
    if (action === "ref") return;
    this.#idle = setTimeout(() => {
      this.#child = undefined;
      stop(child);
    }, IDLE_MS).unref();
  }
}

function unreadable(id: string): InputError {
  return new InputError(`git cannot read object ${id}. Fetch the repository in full, or check it with git fsck.`);
}
