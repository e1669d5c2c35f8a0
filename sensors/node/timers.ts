// Work that the project puts off is done when the agent asks for it, so that nobody has to wait for its effects.
import timers from "node:timers";
import promises from "node:timers/promises";
import { isHurried } from "./report.ts";
import { isCalledByProject } from "./stack.ts";

type Start = (work: (...args: unknown[]) => void, delay?: number, ...args: unknown[]) => NodeJS.Timeout;

const POLL_MS = 4;
const { setTimeout: after, setInterval: every, clearTimeout: cancel } = timers;
/** Each timer of the project's that has not ended, with the way to run it now. */
const pending = new Map<NodeJS.Timeout, () => void>();
let polling: NodeJS.Timeout | undefined;

export function watchTimers(): void {
  const replacements = {
    setTimeout: watched(after, (timer) => (cancel(timer), true)),
    setInterval: watched(every, () => false),
  };
  for (const owner of [globalThis, timers]) Object.assign(owner, replacements);
  const { setTimeout: sleep } = promises;
  promises.setTimeout = function pause(delay, value, options) {
    if (options || !isCalledByProject(pause)) return sleep(delay, value, options);
    return new Promise((resolve) => {
      const timer = after(resolve, delay, value as never);
      follow(timer, () => (cancel(timer), resolve(value as never)));
    });
  } as typeof sleep;
}

function watched(start: Start, ends: (timer: NodeJS.Timeout) => boolean): Start {
  const apply = (_: Start, __: unknown, [work, delay, ...args]: Parameters<Start>): NodeJS.Timeout => {
    const timer = start(work, delay, ...args);
    if (isCalledByProject(apply)) follow(timer, () => (ends(timer), work(...args)));
    return timer;
  };
  return new Proxy(start, { apply });
}

function follow(timer: NodeJS.Timeout, runNow: () => void): void {
  pending.set(timer, runNow);
  polling ??= every(poll, POLL_MS).unref();
}

function poll(): void {
  // Node marks a timer that has run or been cleared, and offers no public way to ask.
  for (const timer of pending.keys()) if (Reflect.get(timer, "_destroyed")) pending.delete(timer);
  // Each in a turn of its own, so that one which throws does not stop the others.
  for (const runNow of pending.size > 0 && isHurried() ? [...pending.values()] : []) setImmediate(runNow);
}
