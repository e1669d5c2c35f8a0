// A probe may make a test's own assertion fail, so assertions only note the value that they are given.

import type { Value } from "../../../../src/model/action.ts";
import { plainValue } from "../../values.ts";

/** What the test under way has looked at, in order. It is the test's answer. */
export const asserted: Promise<Value>[] = [];

/** A matcher, with any chain of members and calls. */
const anything: unknown = new Proxy(() => {}, {
  get: (_, name) => (name === "then" ? undefined : anything),
  apply: () => anything,
});

/** A function is given to see whether it throws, and a promise to see how it settles. */
async function outcomeOf(actual: unknown): Promise<Value> {
  try {
    const result: unknown = typeof actual === "function" && !("mock" in actual) ? actual() : actual;
    return plainValue(result instanceof Promise ? await result : result);
  } catch {
    return "an error";
  }
}

/** Stands for `expect`, `assert` and each of their members. */
export const assertion: unknown = new Proxy(() => {}, {
  get: (_, name) => (name === "then" || name === "__esModule" ? undefined : assertion),
  getPrototypeOf: () => assertion as object,
  apply(_, __, args: unknown[]) {
    if (args.length > 0) asserted.push(outcomeOf(args[0]));
    return anything;
  },
});
