import type { IncomingMessage, ServerResponse } from "node:http";
import { type Invocation, PATIENCE_MS } from "./invocation.ts";

type Handler = (request: IncomingMessage, response: ServerResponse, next: (error?: unknown) => void) => unknown;

const handlers = new Map<string, Handler>();

/** Answers a request with what the invocation gives: an application, a server, middleware or a stream. */
export async function mount(
  invocation: Invocation,
  key: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const next = (error?: unknown): void => {
    if (!response.headersSent) response.writeHead(error ? Number(Object(error).status) || 500 : 404).end();
  };
  try {
    const handler = handlers.get(key) ?? (await handlerOf(await invocation.run(), invocation.usedExchange));
    if (!invocation.usedExchange) handlers.set(key, handler);
    await handler(request, response, next);
    // Middleware may do its work and leave the reply to others. An application may just be slow.
    if (
      invocation.usedExchange ||
      (handler.length > 2 && !("handle" in handler)) ||
      handler.name.startsWith("bound ")
    ) {
      await invocation.wait(() => !response.headersSent, PATIENCE_MS.promise);
      next();
    }
  } catch (error) {
    next(error);
  }
}

async function handlerOf(value: unknown, tookExchange: boolean): Promise<Handler> {
  const app = Object(value);
  if (tookExchange) return (_, response) => app.pipe?.(response);
  if (typeof value === "function") return value as Handler;
  if (typeof app.callback === "function") return app.callback();
  await app.ready?.();
  const server = app.server ?? app.listener ?? app;
  if (!server.listenerCount?.("request")) throw new Error("Not a handler");
  return (request, response) => server.emit("request", request, response);
}
