import { once } from "node:events";
import http, { type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type Express from "express";
import { ask } from "../asks.ts";
import { unsensed } from "../report.ts";
import { nameOfStandIn } from "../values.ts";
import { fromFixtrial } from "./compile.ts";
import { type Invocation, PATIENCE_MS } from "./invocation.ts";
import { ifInstalled, installed } from "./resolve.ts";
import { listenOnLoopback } from "./surroundings.ts";

/** The processor time that a process uses between two looks when it does nothing else. */
const IDLE_MICROSECONDS = 2000;

type Handler = (...args: unknown[]) => unknown;
/** What the frameworks' applications and routers are known by. */
interface Host {
  server?: http.Server;
  ready?(): Promise<void>;
  callback?(): RequestListener;
  routes?: unknown;
  fetch?: Handler;
  use?: unknown;
}

/** The way in which a value answers requests, if it does. A plain function is known by its parameters. */
export function kindOfHost(value: unknown): keyof typeof LISTENERS | undefined {
  if (Object(value) !== value || nameOfStandIn(value) !== undefined) return undefined;
  const has = (...names: string[]): boolean =>
    names.every((name) => name in (value as object) && !nameOfStandIn(Reflect.get(value as object, name)));
  if (value instanceof http.Server) return "server";
  if (typeof value !== "function") {
    if (has("server", "ready", "register")) return "fastify";
    if (has("callback", "use", "context")) return "koa";
    if (has("routes", "allowedMethods")) return "koaRouter";
    return has("fetch", "routes") ? "hono" : undefined;
  }
  if (has("handle", "use")) return has("listen") ? "application" : "middleware";
  const parameters = /^[^(=]*\(?([^)=]*)/.exec(Function.prototype.toString.call(value))?.[1] ?? "";
  if (/^\s*(\w+\s*,\s*)?_?req\w*\s*,\s*_?res/.test(parameters) || /^\s*_\w*\s*,\s*res(ponse)?\b/.test(parameters))
    return "middleware";
  if (/^\s*_?req(uest)?\s*(,|$)/.test(parameters) && /^(GET|POST|PUT|PATCH|DELETE)$/.test(value.name)) return "fetch";
  return /^\s*fastify\b/.test(parameters) ? "fastifyPlugin" : undefined;
}

const LISTENERS = {
  server: (server: Host) => relayTo(server as http.Server),
  application: (app: Host) => app as RequestListener,
  middleware: (handler: Host, owner: unknown) => onExpress(handler as Handler, owner),
  fetch: (handler: Host) => fromFetch((request) => (handler as Handler)(request, { params: routeParameters() })),
  hono: (app: Host) => fromFetch((request) => app.fetch?.(request)),
  koa: (app: Host) => app.callback?.() as RequestListener,
  koaRouter: (router: Host) =>
    new (installed<new () => { use(routes: unknown): Required<Host> }>("koa"))()
      .use((router.routes as Handler)())
      .callback(),
  async fastify(app: Host): Promise<RequestListener> {
    await app.ready?.();
    return relayTo(app.server as http.Server);
  },
  fastifyPlugin(plugin: Host): Promise<RequestListener> {
    const app = installed<() => Host & { register: Handler }>("fastify")();
    app.register(plugin);
    return LISTENERS.fastify(app);
  },
};

/** Serves what an invocation gives on a port of its own. One that takes the request runs again for each. */
export async function serve(
  invocation: Invocation,
  again: (request: IncomingMessage, response: ServerResponse) => Invocation,
): Promise<number> {
  const listener = invocation.takesExchange ? perRequest(again) : await listenerOf(invocation);
  const server = new http.Server({ maxHeaderSize: 1 << 18 }, listener);
  // A handler may leave its reply to a stand-in, which would cost a deadline and a restart.
  server.prependListener("request", (_, response) => giveUpWhenIdle(response, invocation));
  listenOnLoopback(server);
  await once(server, "listening");
  return (server.address() as AddressInfo).port;
}

/** Drops a request once nothing that could still answer it is under way: no timer, socket, file or computation. */
function giveUpWhenIdle(response: ServerResponse, invocation: Invocation): void {
  const [resources, start] = [process.getActiveResourcesInfo().length, performance.now()];
  let clock = process.cpuUsage();
  // What the handler does at once is over by then.
  setImmediate(() => (clock = process.cpuUsage()));
  const look = setInterval(() => {
    const isComputing = process.cpuUsage(clock).user > IDLE_MICROSECONDS;
    const isWaiting = isComputing || process.getActiveResourcesInfo().length > resources;
    clock = process.cpuUsage();
    const patience = invocation.takesExchange ? PATIENCE_MS.promise : PATIENCE_MS.reply;
    if (isWaiting && (performance.now() - start <= patience || invocation.isBusy)) return;
    // A function that is only handed the request need not be the one to answer it.
    if (invocation.takesExchange && !response.headersSent) response.writeHead(404).end();
    else response.destroy();
  }, PATIENCE_MS.idle).unref();
  response.on("close", () => clearInterval(look));
}

async function listenerOf(invocation: Invocation): Promise<RequestListener> {
  const [result] = await invocation.run();
  // A bound function shows no parameters, and may be a handler too.
  const host = kindOfHost(result) ? result : (invocation.application ?? invocation.server ?? result);
  const kind = kindOfHost(host) ?? (typeof host === "function" ? "middleware" : undefined);
  if (!kind) throw new Error("It does not answer requests");
  return LISTENERS[kind](host as Host, invocation.owner);
}

function relayTo(server: http.Server): RequestListener {
  return (request, response) => void server.emit("request", request, response);
}

function perRequest(again: (request: IncomingMessage, response: ServerResponse) => Invocation): RequestListener {
  return (request, response) => {
    const invocation = again(request, response);
    const answer = async (): Promise<void> => {
      const [result] = await invocation.run();
      Object(result).pipe?.(response);
      await invocation.wait(() => false, 0);
      if (invocation.calledBack && !response.headersSent) response.writeHead(404).end();
    };
    answer().catch((error: unknown) => invocation.fail(error));
  };
}

/** A handler that is mounted alone has no route, so the input gives each parameter that it reads. */
function routeParameters(): object {
  return new Proxy(
    {},
    {
      get: (_, name) =>
        typeof name === "string" && name !== "then" ? (ask(`params.${name}`, "page") ?? "1") : undefined,
    },
  );
}

/** The project's own Express where it has one, since versions read a query differently. */
function onExpress(handler: Handler, owner: unknown): RequestListener {
  const express = ifInstalled<typeof Express>("express") ?? (unsensed(() => fromFixtrial("express")) as typeof Express);
  const app = express().use(express.json(), express.urlencoded({ extended: true }));
  const alone: Express.RequestHandler = async (request, response, next) => {
    request.params = routeParameters() as never;
    const args = handler.length === 4 ? [new Error(`${process.env.FIXTRIAL_MARK}-failure`)] : [];
    try {
      await handler.call(owner, ...args, request, response, next);
    } catch (error) {
      next(error);
    }
  };
  const refuse: Express.ErrorRequestHandler = (error, _request, response, _next) =>
    void response.status(Number(Object(error).status) || 500).end();
  return app
    .use("handle" in handler ? (handler as never) : alone, (_, response) => void response.status(404).end())
    .use(refuse);
}

function fromFetch(handle: (request: Request) => unknown): RequestListener {
  const answer = async (incoming: IncomingMessage, response: ServerResponse): Promise<void> => {
    const body = await buffer(incoming);
    const url = new URL(`http://localhost${incoming.url}`);
    const init = {
      method: incoming.method,
      headers: incoming.headers as Record<string, string>,
      body: body.length > 0 ? body : null,
    };
    const reply = (await handle(Object.assign(new Request(url, init), { nextUrl: url }))) as Response;
    response.writeHead(reply.status, [...reply.headers].flat()).end(Buffer.from(await reply.arrayBuffer()));
  };
  return (incoming, response) => void answer(incoming, response).catch(() => response.writeHead(500).end());
}
