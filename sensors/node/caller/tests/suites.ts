// The ways in which Jest, Vitest, Mocha, node:test, tap and AVA declare tests, which differ little.

import { assertion } from "./assertions.ts";

export type Body = (...args: unknown[]) => unknown;

interface Suite {
  names: string[];
  /** With those of the suites around it, outermost first. */
  hooks: () => Record<"before" | "after", Body[]>;
}

export interface Test {
  name: string;
  body: Body;
  suite: Suite;
}

/** What Mocha's tests share as `this`. */
export const sharedContext = { timeout() {}, slow() {}, retries() {}, skip() {} };

/** The functions with which one test file declares its tests, and the tests that it declares with them. */
export function declarations(): { api: Record<string, unknown>; tests: Test[] } {
  const tests: Test[] = [];
  let own: Record<"before" | "beforeEach" | "afterEach" | "after", Body[]>;
  const open = (names: string[], outer?: Suite): Suite => {
    const hooks = (own = { before: [], beforeEach: [], afterEach: [], after: [] });
    const all = (): ReturnType<Suite["hooks"]> => {
      const { before = [], after = [] } = outer?.hooks() ?? {};
      return {
        before: [...before, ...hooks.before, ...hooks.beforeEach],
        after: [...hooks.afterEach, ...hooks.after, ...after],
      };
    };
    return { names, hooks: all };
  };
  let suite = open([]);

  const hookFor = (kind: keyof typeof own): Body => withVariants((_, body) => own[kind].push(body));
  const hooks = {
    before: hookFor("before"),
    beforeAll: hookFor("before"),
    beforeEach: hookFor("beforeEach"),
    after: hookFor("after"),
    afterAll: hookFor("after"),
    afterEach: hookFor("afterEach"),
  };
  const describe = withVariants((name, body) => {
    const [outer, outerHooks] = [suite, own];
    suite = open([...outer.names, name], outer);
    try {
      body.call(sharedContext);
    } finally {
      [suite, own] = [outer, outerHooks];
    }
  });
  const it = withVariants((name, body) => {
    const full = [...suite.names, name].join(" ");
    const twins = tests.filter((test) => test.name.replace(/ #\d+$/, "") === full).length;
    tests.push({ name: twins > 0 ? `${full} #${twins + 1}` : full, body, suite });
  });
  const api = { ...hooks, describe, suite: describe, context: describe, it, test: it, specify: it, expect: assertion };
  // AVA, tap and node:test offer it all as members of one function.
  Object.assign(it, api, { default: it });
  return { api, tests };
}

/** A function that takes a name, options and a body, with its variants such as `.only` and `.each`. */
function withVariants(declare: (name: string, body: Body) => unknown): Body {
  const plain = (...args: unknown[]): void => {
    const body = args.findLast((value) => typeof value === "function") as Body | undefined;
    if (body) declare(typeof args[0] === "string" ? args[0] : "a test", body);
  };
  const each =
    (rows: unknown[]) =>
    (name: string, body: Body): void => {
      for (const row of rows) declare(name, () => body(...[row].flat()));
    };
  const skip = Object.assign((): void => {}, { each: () => skip });
  const same = Object.fromEntries(
    ["only", "serial", "concurrent", "sequential", "always", "cb"].map((name) => [name, plain]),
  );
  return Object.assign(plain, same, { each, skip, todo: skip, skipIf: () => plain, runIf: () => plain });
}
