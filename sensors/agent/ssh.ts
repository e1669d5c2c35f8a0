import { mkdirSync, writeFileSync } from "node:fs";
import { createServer, type Server as NetServer } from "node:net";
import { join } from "node:path";
import ssh2, { type Connection } from "ssh2";

// A bundle of its own, since few trials need it and every agent would pay for loading it.

export interface SshStandIn {
  /** The folder that holds the program's list of known hosts. */
  home: string;
  hosts: string[];
  /** Whether to show the key that this list has. */
  isKnown: () => boolean;
  /** A client starts to log in, which it does only once it has taken the key. */
  onLogin: () => void;
}

export function sshServer({ home, hosts, isKnown, onLogin }: SshStandIn): NetServer {
  const [known, unknown] = [0, 1].map(() => ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 }));
  mkdirSync(join(home, ".ssh"), { recursive: true });
  writeFileSync(join(home, ".ssh/known_hosts"), `${["*", ...hosts].join()} ${known?.public}\n`);
  return createServer((socket) => {
    const key = (isKnown() ? known : unknown)?.private ?? "";
    new ssh2.Server({ hostKeys: [key] }, (client) => serve(client, onLogin)).injectSocket(socket);
  });
}

/** Lets anyone in, and runs nothing. */
function serve(client: Connection, onLogin: () => void): void {
  client.on("error", () => {});
  client.on("authentication", (login) => (onLogin(), login.accept()));
  client.on("session", (open) =>
    open().on("exec", (start) => {
      const channel = start();
      channel.write("Output of the command\n");
      channel.exit(0);
      channel.end();
    }),
  );
}
