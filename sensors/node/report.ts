import { subscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import type { Briefing } from "../../src/model/agent.ts";
import type { RecordedEvent, SensorEvent } from "../../src/model/trace.ts";

// Taken before anything is patched, by a watcher or by the project's mocks.
const { openSync, readFileSync, statSync, writeSync } = fs;
const { parse, stringify } = JSON;
const { FIXTRIAL_EVENTS: path, FIXTRIAL_BRIEFING: briefingFile } = process.env;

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

export function mayReport(kind: string, allowance = EVENTS_PER_KIND): boolean {
  const count = spent.get(kind) ?? 0;
  spent.set(kind, count + 1);
  return count < allowance;
}

/** What the agent says of the action under way. */
export const briefing: Briefing = { detailed: false, given: {} };

let hurries = 0;

/** Whether the agent has asked for the work that is put off since this last said so. */
export function isHurried(): boolean {
  const asked = unsensed(() => statSync(`${briefingFile}-hurry`, { throwIfNoEntry: false })?.size ?? 0);
  return hurries < (hurries = asked);
}

/** An action begins with the process, and with each request that it serves. */
export function followActions(): void {
  const begin = (): void => {
    spent.clear();
    isHurried();
    if (briefingFile)
      Object.assign(
        briefing,
        unsensed(() => parse(readFileSync(briefingFile, "utf8"))),
      );
  };
  begin();
  subscribe("http.server.request.start", begin);
}

/** What a sensor does with files is not the program's doing. */
export function unsensed<Result>(work: () => Result): Result {
  const before: unknown = Reflect.get(process, "__fixtrialAtWork");
  Reflect.set(process, "__fixtrialAtWork", true);
  try {
    return work();
  } finally {
    Reflect.set(process, "__fixtrialAtWork", before);
  }
}
