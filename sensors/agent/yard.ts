import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentSettings } from "../../src/model/agent.ts";
import type { SensorEvent } from "../../src/model/outcome.ts";

const MAX_EVENT_BYTES = 1 << 20;
const CHILD_WAIT_MS = 1000;
/** How Node, OpenSSL and Go, and Python's requests are told which authority the machine trusts. */
const TRUST_SETTINGS = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"];

/** The agent's private folder: the marker program, stand-in programs, and the file to which sensors report. */
export class Yard {
  readonly folder: string;
  readonly #mark: string;
  readonly #ran: string;
  readonly #trust: Record<string, string>;
  readonly #events: number;
  readonly #buffer = Buffer.allocUnsafe(MAX_EVENT_BYTES);
  #partial = "";

  constructor(folder: string, { mark, programs, certificates }: AgentSettings) {
    this.folder = folder;
    this.#ran = join(folder, "ran");
    this.#mark = mark;
    for (const name of ["bin", "tmp"]) mkdirSync(join(this.folder, name), { recursive: true });
    writeFileSync(join(this.folder, "bin", mark), `#!/bin/sh\n: > '${this.#ran}'\n`, { mode: 0o755 });
    writeFileSync(join(this.folder, "stand-in"), `#!/bin/sh\nprintf '%s\\n' "$@"\n`, { mode: 0o755 });
    for (const name of programs) symlinkSync("../stand-in", join(this.folder, "bin", name));
    for (const [peer, { cert }] of Object.entries(certificates ?? {})) writeFileSync(join(folder, `${peer}.pem`), cert);
    const trusted = certificates ? TRUST_SETTINGS.map((name) => [name, join(folder, "public.pem")]) : [];
    this.#trust = Object.fromEntries(trusted);
    closeSync(openSync(join(this.folder, "events"), "w"));
    this.#events = openSync(join(this.folder, "events"), "r");
  }

  environment(): Record<string, string> {
    return {
      // Last, so that a real program always comes before its stand-in.
      PATH: `${process.env.PATH}:${join(this.folder, "bin")}`,
      ...this.#trust,
      TMPDIR: join(this.folder, "tmp"),
      FIXTRIAL_YARD: this.folder,
      FIXTRIAL_MARK: this.#mark,
      FIXTRIAL_EVENTS: join(this.folder, "events"),
    };
  }

  /** A blank line tells sensors that cannot see requests begin that their allowance of events is renewed. */
  beginAction(): void {
    appendFileSync(join(this.folder, "events"), "\n");
  }

  takeMarkerRan(): boolean {
    const ran = existsSync(this.#ran);
    if (ran) rmSync(this.#ran, { recursive: true });
    return ran;
  }

  /** Waits for programs that the action started, since a reply need not wait for them. */
  async takeEvents(): Promise<SensorEvent[]> {
    const events = this.#read();
    const count = (type: string): number => events.filter((event) => event.type === type).length;
    for (let waited = 0; count("spawn") > count("exit") && waited < CHILD_WAIT_MS; waited += 2) {
      await sleep(2);
      events.push(...this.#read());
    }
    return events;
  }

  #read(): SensorEvent[] {
    const size = readSync(this.#events, this.#buffer);
    const lines = (this.#partial + this.#buffer.toString("utf8", 0, size)).split("\n");
    this.#partial = (lines.pop() ?? "").slice(0, MAX_EVENT_BYTES);
    return lines.filter(Boolean).flatMap((line) => {
      try {
        return [Object(JSON.parse(line)) as SensorEvent];
      } catch {
        // The program can write to this file too.
        return [];
      }
    });
  }
}
