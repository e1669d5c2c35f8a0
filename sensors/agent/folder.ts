import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentSettings, Staging } from "../../src/model/agent.ts";

/** How Node, OpenSSL and Go, and Python's requests are told which authority the machine trusts. */
const TRUST_SETTINGS = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"];

/** The agent's private folder: the marker program, stand-in programs and certificates. */
export class AgentFolder {
  readonly folder: string;
  readonly #mark: string;
  readonly #ran: string;
  readonly #trust: Record<string, string>;

  constructor(folder: string, { mark, programs, certificates }: AgentSettings) {
    this.folder = folder;
    this.#ran = join(folder, "ran");
    this.#mark = mark;
    for (const name of ["bin", "replaced", "tmp"]) mkdirSync(join(this.folder, name), { recursive: true });
    writeFileSync(join(this.folder, "bin", mark), `#!/bin/sh\n: > '${this.#ran}'\n`, { mode: 0o755 });
    writeFileSync(join(this.folder, "stand-in"), `#!/bin/sh\nprintf '%s\\n' "$@"\n`, { mode: 0o755 });
    for (const name of programs) symlinkSync("../stand-in", join(this.folder, "bin", name));
    for (const [peer, { cert }] of Object.entries(certificates ?? {})) writeFileSync(join(folder, `${peer}.pem`), cert);
    const trusted = certificates ? TRUST_SETTINGS.map((name) => [name, join(folder, "public.pem")]) : [];
    this.#trust = Object.fromEntries(trusted);
  }

  environment(): Record<string, string> {
    return {
      // A real program comes before its stand-in, until it is replaced.
      PATH: `${join(this.folder, "replaced")}:${process.env.PATH}:${join(this.folder, "bin")}`,
      ...this.#trust,
      TMPDIR: join(this.folder, "tmp"),
      FIXTRIAL_AGENT_FOLDER: this.folder,
      FIXTRIAL_MARK: this.#mark,
    };
  }

  /** Only the real program can tell whether it takes a word for an option, so it still gets those. */
  replace(programs: NonNullable<Staging["programs"]>): void {
    const folder = join(this.folder, "replaced");
    for (const name of readdirSync(folder)) rmSync(join(folder, name));
    for (const [program, trouble] of Object.entries(programs)) {
      const real = `real=$(PATH='${process.env.PATH}' command -v ${program})`;
      const options = `for word; do case $word in -*${this.#mark}*) ${real} && exec "$real" "$@";; esac; done`;
      const script = `#!/bin/sh\n${trouble === "slow" ? "" : options}\necho Output of ${program}\n`;
      writeFileSync(join(folder, program), script, { mode: 0o755 });
    }
  }

  takeMarkerRan(): boolean {
    const ran = existsSync(this.#ran);
    if (ran) rmSync(this.#ran, { recursive: true });
    return ran;
  }
}
