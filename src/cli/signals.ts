import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Leaving through `process.exit` runs the handlers that stop child processes and remove scratch folders. */
function exit(signal: NodeJS.Signals): void {
  process.exit(128 + constants.signals[signal]);
}

export function cleanUpOnSignals(): void {
  for (const signal of SIGNALS) process.once(signal, exit);
}

/** For work that leaves nothing to clean up. A handler has to wait for synchronous work, and the kernel does not. */
export function dieOnSignals(): void {
  for (const signal of SIGNALS) process.off(signal, exit);
}
