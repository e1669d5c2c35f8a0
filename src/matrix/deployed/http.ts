import http from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { isLoopback } from "../../http/login.ts";
import { InputError, messageOf } from "../../model/errors.ts";
import type { Reply } from "../../model/trace.ts";
import { type Message, NoAnswer, type Send } from "../message.ts";

/** Requests a second. A service on this machine has no other users to disturb. */
const DEFAULT_RATE = { loopback: 5000, elsewhere: 20 };
const TIMEOUT_MS = 10_000;
const MAX_BODY_BYTES = 16 << 20;
const MAX_RETRIES = 3;
const MAX_WAIT_SECONDS = 10;
/** After so many failures in a row, the target is left alone. */
const MAX_FAILURES = 16;

export function parseTarget(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError("--url is not a web address. Start it with https:// or http://.");
  if (url.username || url.password || url.search || url.hash) {
    throw new InputError(
      "--url holds credentials, a query or a fragment. Give only the service's root, and put the rest in the policy.",
    );
  }
  return url;
}

/** The only way to a deployed target: at a bounded rate, to the URL's own origin, and following no redirect. */
export function connect(root: URL, rate?: number): { send: Send; close(): void } {
  const interval = 1000 / (rate ?? DEFAULT_RATE[isLoopback(root) ? "loopback" : "elsewhere"]);
  const agents = { "http:": new http.Agent({ keepAlive: true }), "https:": new https.Agent({ keepAlive: true }) };
  let [nextSlot, failures, refusals] = [0, 0, 0];

  const send = async (message: Message, retries = 0): Promise<Reply> => {
    if (failures >= MAX_FAILURES) throw new NoAnswer("The target stopped answering");
    const now = performance.now();
    nextSlot = Math.max(nextSlot + interval, now);
    if (nextSlot - now >= 1) await sleep(nextSlot - now);

    const own = message.target.startsWith("/");
    const url = own ? root : new URL(message.target);
    const path = own ? root.pathname.replace(/\/$/, "") + message.target : url.pathname + url.search;
    const agent = message.headers.connection === "close" ? false : agents[url.protocol as keyof typeof agents];
    const reply = await exchange(url, { path, agent }, message).catch((error: NodeJS.ErrnoException) => {
      failures += 1;
      throw new NoAnswer(`There was no reply (${error.code ?? messageOf(error)})`);
    });
    failures = 0;
    refusals = reply.status === 429 ? refusals + 1 : 0;
    if (refusals === 0 || retries === MAX_RETRIES || refusals > 2 * MAX_FAILURES) return reply;
    const seconds = Math.min(Number(reply.headers["retry-after"]) || 1, MAX_WAIT_SECONDS);
    nextSlot = Math.max(nextSlot, performance.now() + seconds * 1000);
    return send(message, retries + 1);
  };
  return { send, close: () => Object.values(agents).forEach((agent) => agent.destroy()) };
}

function exchange(url: URL, options: http.RequestOptions, message: Message): Promise<Reply> {
  const { method, body } = message;
  const headers = {
    "user-agent": "fixtrial",
    ...message.headers,
    ...(body && { "content-length": Buffer.byteLength(body) }),
  };
  return new Promise((resolve, reject) => {
    const request = (url.protocol === "https:" ? https : http).request(url, { ...options, method, headers });
    const abandon = (reason: string): void => {
      reject(new Error(reason));
      request.destroy();
    };
    const deadline = setTimeout(abandon, TIMEOUT_MS, `none within ${TIMEOUT_MS / 1000} s`);
    request.once("close", () => clearTimeout(deadline));
    request.on("error", reject).once("response", (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      response.on("error", reject).on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > MAX_BODY_BYTES) abandon("it is over 16 MB");
      });
      response.once("end", () => {
        const named = Object.entries(response.headersDistinct).map(([name, values]) => [name, values?.join("\n")]);
        resolve({
          status: response.statusCode ?? 500,
          headers: Object.fromEntries(named),
          text: Buffer.concat(chunks).toString(),
        });
      });
    });
    request.end(body);
  });
}
