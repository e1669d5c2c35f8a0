import http from "node:http";
import type { Order } from "../../src/model/agent.ts";
import type { Reply } from "../../src/model/trace.ts";
import { describeBytes } from "./content.ts";

export interface Address {
  host: string;
  port: number;
}

type Message = Pick<Extract<Order, { op: "request" }>, "method" | "target" | "headers" | "base64" | "timeoutMs">;

const MAX_BODY_BYTES = 1 << 20;
/** A server that writes head and body apart, as Django's and the JDK's do, waits this long on a reused connection. */
const DELAYED_ACK_MS = 38;
let connections = new http.Agent({ keepAlive: true });

/** Sends the target as written: `fetch` would fold its dot segments and follow redirects. */
export function send(address: Address, message: Message): Promise<Reply | "stalled" | "dropped"> {
  const { method, target, timeoutMs } = message;
  const body = Buffer.from(message.base64, "base64");
  const headers = { host: "localhost", ...message.headers, ...(body.length > 0 && { "content-length": body.length }) };
  return new Promise((resolve) => {
    const sent = performance.now();
    const request = http.request({ ...address, method, path: target, headers, agent: connections });
    const end = (result: Awaited<ReturnType<typeof send>> | ReturnType<typeof send>): void => {
      clearTimeout(deadline);
      resolve(result);
    };
    const deadline = setTimeout(() => {
      end("stalled");
      request.removeAllListeners("error").on("error", () => {});
      request.destroy();
    }, timeoutMs);
    // The server may have closed an idle connection just as it was taken up again.
    request.on("error", () => end(request.reusedSocket ? send(address, message) : "dropped"));
    request.once("response", (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      response.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > MAX_BODY_BYTES) response.destroy();
      });
      response.once("close", () => {
        if (request.reusedSocket && performance.now() - sent > DELAYED_ACK_MS) {
          connections.destroy();
          connections = new http.Agent();
        }
        const named = Object.entries(response.headersDistinct).map(([name, values]) => [name, values?.join("\n")]);
        const received = Buffer.concat(chunks);
        const [text, bytes] = [received.toString("utf8"), describeBytes(received)];
        end({ status: response.statusCode ?? 500, headers: Object.fromEntries(named), text, bytes });
      });
    });
    request.end(body);
  });
}

export async function speaksHttp(address: Address, timeoutMs: number): Promise<boolean> {
  // A server that is silent on an unknown route still took the request.
  const message = { method: "OPTIONS", target: "/", headers: {}, base64: "", timeoutMs: Math.min(timeoutMs, 2000) };
  return (await send(address, message)) !== "dropped";
}

export async function isReady(address: Address, target: string): Promise<boolean> {
  const reply = await send(address, { method: "GET", target, headers: {}, base64: "", timeoutMs: 2000 });
  return typeof reply === "object" && reply.status < 400;
}
