import { mkdirSync, writeFileSync } from "node:fs";
import { createServer, type Server as NetServer } from "node:net";
import { join } from "node:path";
import ssh2, { type Connection } from "ssh2";

// A bundle of its own, since few trials need it and every agent would pay for loading it.

export interface SshStandIn {
  server: NetServer;
  /** Whether the program's list of known hosts has the server. If not, that also shows another key. */
  setKnown: (isKnown: boolean) => void;
}

/** `onLogin` is called as a client starts to log in, which it does only once it has taken the key. */
export function sshStandIn(home: string, hosts: string[], onLogin: () => void): SshStandIn {
  const [known, unknown] = [0, 1].map(() => ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 }));
  let key = "";
  const setKnown = (isKnown: boolean): void => {
    key = (isKnown ? known : unknown)?.private ?? "";
    writeFileSync(join(home, ".ssh/known_hosts"), isKnown ? `${["*", ...hosts].join()} ${known?.public}\n` : "");
  };
  mkdirSync(join(home, ".ssh"), { recursive: true });
  setKnown(true);
  const server = createServer((socket) =>
    new ssh2.Server({ hostKeys: [key] }, (client) => serve(client, onLogin)).injectSocket(socket),
  );
  return { server, setKnown };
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
