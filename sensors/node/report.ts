import { subscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import type { RecordedEvent, SensorEvent } from "../../src/model/outcome.ts";

// Taken before anything is patched, by a watcher or by the project's mocks.
const { openSync, writeSync } = fs;
const { stringify } = JSON;
const path = process.env.FIXTRIAL_EVENTS;

/** A line in a hot loop must not flood the file, or slow the program that is being timed. */
const EVENTS_PER_KIND = 60;
const spent = new Map<string, number>();
let descriptor: number | undefined;

/** Written at once: test runners end their workers without running exit handlers. */
export function report(event: SensorEvent | RecordedEvent): void {
  if (!path) return;
  descriptor ??= openSync(path, "a");
  writeSync(descriptor, `${stringify(event)}\n`);
}

export function mayReport(kind: string): boolean {
  const count = spent.get(kind) ?? 0;
  spent.set(kind, count + 1);
  return count < EVENTS_PER_KIND;
}

export function renewAllowanceOnRequest(): void {
  subscribe("http.server.request.start", () => spent.clear());
}
