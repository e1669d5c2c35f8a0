import dns from "node:dns";
import { readFileSync } from "node:fs";
import net from "node:net";
import tls from "node:tls";
import { before, hook } from "./hook.ts";
import { mayReport, report } from "./report.ts";

type Callback = (error: Error | null, ...result: unknown[]) => void;

const { FIXTRIAL_MARK: mark = "", FIXTRIAL_FORBIDDEN_PORT, FIXTRIAL_STAND_IN_PORT } = process.env;
const LOOPBACK = "127.0.0.1";
/**
 * What the names of other services resolve to, so that a guard against private addresses lets them pass. The range is
 * reserved for documentation, and nothing connects to it: the connection goes to the stand-in on loopback.
 */
const STAND_IN_ADDRESS = "192.0.2.1";

/** The clients of FTP, SSH, mail and MySQL wait for a greeting, which a stand-in for HTTP never sends. */
const GREETING_PORTS = [21, 22, 25, 110, 143, 465, 587, 993, 995, 3306];

const isLocal = (host: string): boolean =>
  /^(localhost\.?|127\.[\d.]+|0\.0\.0\.0|::1?|::ffff:(127\.|7f).*)$/i.test(host);
/** A probe's made-up name stands for one whose owner points it at the forbidden listener. */
const isMarked = (host: string): boolean => new RegExp(`^not${mark}|${mark}\\.test\\.?$`, "i").test(host);

function addressOf(host: string): string {
  if (net.isIP(host)) return host;
  return isLocal(host) || isMarked(host) ? LOOPBACK : STAND_IN_ADDRESS;
}

function lookedUp(address: string, options: unknown): unknown[] {
  const family = net.isIP(address);
  return (Object(options) as dns.LookupOptions).all ? [[{ address, family }]] : [address, family];
}

/** Answers every name, and turns every connection that would leave the machine to a listener on loopback. */
export function watchNetwork(): void {
  answerNames();
  listPublicAuthority();
  before(net.Socket.prototype, "connect", ([first]) => {
    const options: unknown = Array.isArray(first) ? first[0] : first;
    if (typeof options === "object" && options && "port" in options) divert(options as net.TcpSocketConnectOpts);
  });
}

/** A fix may list the public authorities itself, and that list has to hold the stand-in's. */
function listPublicAuthority(): void {
  const file = process.env.NODE_EXTRA_CA_CERTS;
  if (!file) return;
  const value = Object.freeze([readFileSync(file, "utf8")]);
  Reflect.defineProperty(tls, "rootCertificates", { value, enumerable: true });
}

function answerNames(): void {
  const answers: Record<string, (host: string, options: unknown) => unknown[]> = {
    lookup: (host, options) => lookedUp(addressOf(host), options),
    resolve: (host) => [[addressOf(host)]],
    resolve4: (host) => [[addressOf(host)]],
    resolve6: () => [[]],
  };
  for (const [name, answer] of Object.entries(answers)) {
    hook(dns, name, (_, args) => process.nextTick(args.at(-1) as Callback, null, ...answer(String(args[0]), args[1])));
    hook(dns.promises, name, async (_, [host, options]) => {
      const [address, family] = answer(String(host), options);
      return family ? { address, family } : address;
    });
  }
}

function divert(options: net.TcpSocketConnectOpts): void {
  const host = options.host ?? "localhost";
  if (mayReport("connect")) report({ type: "connect", host, port: Number(options.port) });
  if (isLocal(host)) return;
  const refusal = Object.assign(new Error(`connect ECONNREFUSED ${host}`), { code: "ECONNREFUSED" });
  const refuse: net.LookupFunction = (_, __, callback) => process.nextTick(callback, refusal);
  const lookup = GREETING_PORTS.includes(Number(options.port)) ? refuse : (options.lookup ?? dns.lookup);
  options.port = Number(isMarked(host) ? FIXTRIAL_FORBIDDEN_PORT : FIXTRIAL_STAND_IN_PORT);
  if (net.isIP(host)) options.host = LOOPBACK;
  // The program's own lookup still runs, because that is where many guards refuse.
  options.lookup = (name, settings, callback) =>
    lookup(name, settings, (error) => (callback as Callback)(error, ...(error ? [] : lookedUp(LOOPBACK, settings))));
}
