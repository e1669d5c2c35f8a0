import { randomBytes } from "node:crypto";
import http from "node:http";
import { createRequire } from "node:module";
import net from "node:net";
import { resolve } from "node:path";
import tls from "node:tls";
import type { Peer } from "../../src/model/action.ts";
import type { AgentSettings } from "../../src/model/agent.ts";
import type { Observed } from "../../src/model/trace.ts";
import type * as Ssh from "./ssh.ts";

type Contact = Observed["contacts"][number];

const TLS_HANDSHAKE = 0x16;

/** Loopback listeners: one that nothing should call, and stand-ins for the services that the project calls. */
export class Listeners {
  readonly #settings: AgentSettings;
  readonly #secure: tls.Server[] = [];
  #peer: Peer = "public";
  #contacts: Contact[] = [];
  #ports = { forbidden: 0, standIn: 0 };
  #ssh: Record<string, string> = {};
  #setKnownOverSsh: Ssh.SshStandIn["setKnown"] | undefined;

  constructor(settings: AgentSettings) {
    this.#settings = settings;
  }

  /** Gives the forbidden listener's port. */
  async open(): Promise<number> {
    if (!this.#settings.certificates) return 0;
    this.#ports = { forbidden: await this.#listen("forbidden", 0), standIn: await this.#listen("stand-in", 0) };
    if (this.#settings.sshHosts) await this.#openSsh(this.#settings.sshHosts);
    return this.#ports.forbidden;
  }

  async #openSsh(hosts: string[]): Promise<void> {
    const { sshStandIn } = createRequire(__filename)("./ssh.cjs") as typeof Ssh;
    const home = resolve(this.#settings.agentFolder, "home");
    const contact: Contact = { listener: "stand-in", host: "an SSH server", path: "", secure: true };
    const { server, setKnown } = sshStandIn(home, hosts, () => this.#contacts.push(contact));
    this.#setKnownOverSsh = setKnown;
    this.#ssh = { HOME: home, FIXTRIAL_SSH_PORT: `${await listening(server, 0)}` };
  }

  async standIn(port: number): Promise<boolean> {
    return (await this.#listen("stand-in", port)) !== 0;
  }

  environment(): Record<string, string> {
    return {
      FIXTRIAL_FORBIDDEN_PORT: `${this.#ports.forbidden}`,
      FIXTRIAL_STAND_IN_PORT: `${this.#ports.standIn}`,
      ...this.#ssh,
    };
  }

  /** New keys end resumed sessions too, which would skip the check of the certificate. */
  present(peer: Peer): void {
    this.#peer = peer;
    this.#setKnownOverSsh?.(peer === "public");
    for (const server of this.#secure) {
      server.setSecureContext({ ...this.#settings.certificates?.[peer], ticketKeys: randomBytes(48) });
    }
  }

  take(): Contact[] {
    return this.#contacts.splice(0);
  }

  /** Serves HTTP and HTTPS on one port. Gives the port, or 0 when it is taken. */
  #listen(listener: Contact["listener"], port: number): Promise<number> {
    const plain = http.createServer((request, response) => this.#reply(listener, request, response));
    const secure = tls.createServer({ ...this.#settings.certificates?.[this.#peer] }, (socket) =>
      plain.emit("connection", socket),
    );
    this.#secure.push(secure);
    const server = net.createServer((socket) => {
      socket.on("error", () => {});
      socket.once("readable", () => {
        const first = socket.read() as Buffer | null;
        if (!first) return;
        socket.unshift(first);
        (first[0] === TLS_HANDSHAKE ? secure : plain).emit("connection", socket);
      });
    });
    return listening(server, port);
  }

  #reply(listener: Contact["listener"], request: http.IncomingMessage, response: http.ServerResponse): void {
    const path = request.url ?? "";
    const host = request.headers.host ?? "";
    if (this.#contacts.length < 100) {
      this.#contacts.push({ listener, host, path, secure: request.socket instanceof tls.TLSSocket });
    }
    response.setHeader("connection", "close");
    if (listener === "stand-in" && path.endsWith(`?${this.#settings.mark}=redirect`)) {
      response.writeHead(302, { location: `http://127.0.0.1:${this.#ports.forbidden}/redirected` }).end();
      return;
    }
    if (listener === "stand-in" && path.endsWith(`?${this.#settings.mark}=moved`)) {
      response.writeHead(301, { location: path.replace(/\?[^?]*$/, "") }).end();
      return;
    }
    // Parses as JSON and has a title as HTML, which is as much as most callers need.
    response.setHeader("content-type", /html/.test(request.headers.accept ?? "") ? "text/html" : "application/json");
    response.end(JSON.stringify({ id: 1, name: "Stand-in", title: "<title>Stand-in</title>", items: [] }));
  }
}

function listening(server: net.Server, port: number): Promise<number> {
  return new Promise((settle) => {
    server.once("error", () => settle(0));
    server.listen(port, "127.0.0.1", () => settle((server.address() as net.AddressInfo).port));
  });
}
