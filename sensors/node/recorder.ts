import http from "node:http";
import type { Reply } from "../../src/model/trace.ts";
import { before } from "./hook.ts";
import { mayReport, report } from "./report.ts";

const MAX_EXCHANGES = 400;
const MAX_BODY = 32_768;

const initialEnvironment = { ...process.env };
let environmentRecorded = false;

/** Writes down the requests that the project's tests send to it, and its replies. */
export function recordTraffic(): void {
  const seen = new WeakSet<object>();
  // Every server gives a response its socket, also those that inject requests without a network.
  before(http.ServerResponse.prototype, "assignSocket", (_, self) => {
    const response = self as http.ServerResponse;
    if (!seen.has(response)) recordExchange(response);
    seen.add(response);
  });
  recordFetchHandlers();
}

function textOf(chunk: unknown): string {
  return typeof chunk === "string" || ArrayBuffer.isView(chunk) ? Buffer.from(chunk as string).toString() : "";
}

function flatten(headers: http.OutgoingHttpHeaders): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), [value].flat().join("\n")]),
  );
}

function recordExchange(response: http.ServerResponse): void {
  const request = response.req;
  const { method = "GET", url = "/" } = request;
  const reply: Reply = { status: 0, headers: {}, text: "" };
  let body = "";
  let ended = false;
  before(request, "push", ([chunk]) => (body = (body + textOf(chunk)).slice(0, MAX_BODY)));
  before(response, "writeHead", (args) => {
    const given = args.find((argument) => typeof argument === "object" && argument && !Array.isArray(argument));
    Object.assign(reply.headers, flatten(Object(given)));
  });
  before(response, "write", ([chunk]) => (reply.text = (reply.text + textOf(chunk)).slice(0, MAX_BODY)));
  before(response, "end", ([chunk]) => {
    if (ended) return;
    ended = true;
    const headers = { ...flatten(response.getHeaders()), ...reply.headers };
    const text = (reply.text + textOf(chunk)).slice(0, MAX_BODY);
    note({
      method,
      url,
      headers: flatten(request.headers),
      body,
      reply: { status: response.statusCode, headers, text },
    });
  });
}

/** Frameworks built on `Request` and `Response` are tested by calling them, with no server at all. */
function recordFetchHandlers(): void {
  const lazy = Object.getOwnPropertyDescriptor(globalThis, "Request");
  const construct = (target: typeof Request, args: unknown[], newTarget: object): Request => {
    const request = Reflect.construct(target, args, newTarget as typeof Request) as Request;
    const { body } = Object(args[1]) as { body?: unknown };
    const { pathname, search } = new URL(request.url);
    const text = body instanceof URLSearchParams ? body.toString() : textOf(body);
    // The reply is never seen, which status 0 says.
    const reply = { status: 0, headers: {}, text: "" };
    note({
      method: request.method,
      url: pathname + search,
      headers: Object.fromEntries(request.headers),
      body: text,
      reply,
    });
    return request;
  };
  const define = (value: unknown): unknown => {
    Object.defineProperty(globalThis, "Request", { value, configurable: true, writable: true });
    return value;
  };
  // Reading the global loads Node's whole fetch implementation, so that waits until the project does.
  const get = (): unknown => define(new Proxy(lazy?.get?.call(globalThis) ?? lazy?.value, { construct }));
  Object.defineProperty(globalThis, "Request", { configurable: true, get, set: define });
}

function note(exchange: {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string;
  reply: Reply;
}): void {
  recordEnvironment();
  if (mayReport("exchange", MAX_EXCHANGES)) report({ type: "exchange", process: process.pid, ...exchange });
}

/** What the tests have set by the time that they first use the project. */
export function recordEnvironment(): void {
  if (environmentRecorded) return;
  const changed = Object.entries(process.env).filter(([name, value]) => value !== initialEnvironment[name]);
  environmentRecorded = changed.length > 0;
  if (environmentRecorded)
    report({ type: "environment", variables: Object.fromEntries(changed) as Record<string, string> });
}
