import { subscribe } from "node:diagnostics_channel";
import type { ServerResponse } from "node:http";
import type { CRASHED } from "../../src/model/trace.ts";

const STATUS: typeof CRASHED = 599;

/**
 * Many services end on any error that a request causes. Saying so in the reply, and living on, spares the search a new
 * process for each such input.
 */
export function surviveCrashes(): void {
  let current: ServerResponse | undefined;
  const crash = (error: unknown): void => {
    if (process.listenerCount("uncaughtException") > 1) return;
    console.error(error);
    if (!current || current.headersSent) process.exit(1);
    current.writeHead(STATUS, "Crashed").end();
  };
  subscribe("http.server.request.start", (message) => {
    if (!current) process.on("uncaughtException", crash);
    current = (message as { response: ServerResponse }).response;
  });
}
