// Runs one test of the project's in the caller's own process, so that a probe costs no start of a test runner.

import { resolve } from "node:path";
import type { Value } from "../../../../src/model/action.ts";
import { recordTraffic } from "../../recorder.ts";
import { briefing, mayReport, report } from "../../report.ts";
import { Unsettled } from "../errors.ts";
import { forgetModules, load, replacements } from "../modules.ts";
import { keepPorts } from "../surroundings.ts";
import { asserted, assertion } from "./assertions.ts";
import { mocked, mocking, unmock } from "./mocks.ts";
import { type Body, declarations, sharedContext, type Test } from "./suites.ts";

const PATIENCE_MS = 1500;
const { setTimeout: after } = globalThis;
const RUNNERS = ["vitest", "@jest/globals", "mocha", "test", "tap", "tape", "ava"];
const ASSERTIONS = ["chai", "expect", "expect.js"];
let isPrepared = false;
/** Ends the wait for the part of the test that is under way. */
let interrupt: ((error: unknown) => void) | undefined;

/** Gives the names of the file's tests for an empty name, and otherwise what that test's assertions looked at. */
export async function runTest(module: string, name: string): Promise<Value> {
  const tests = await declaredIn(module);
  if (name === "") return tests.map((test) => test.name);
  const test = tests.find((each) => each.name === name);
  if (!test) throw new Error(`There is no test ${name}`);
  const { before, after: afterwards } = test.suite.hooks();
  const shared = {};
  asserted.length = 0;
  try {
    for (const body of [...before, test.body]) await perform(body, shared, afterwards);
    await perform(() => Promise.all(asserted), shared, []);
    return await Promise.all(asserted);
  } finally {
    for (const body of afterwards) await perform(body, shared, []).catch(() => {});
  }
}

/** What a test throws from a callback of its own ends it. */
export function failTest(error: unknown): void {
  interrupt?.(error);
}

async function declaredIn(module: string): Promise<Test[]> {
  if (!isPrepared) prepare();
  // Modules that got the last run's mocks cannot be used again.
  if (mocked.size > 0) forgetModules();
  unmock();
  const { api, tests } = declarations();
  const jest = mocking(resolve(module));
  Object.assign(globalThis, api, { jest, vi: jest, __fixtrialAssert: assertion });
  for (const runner of RUNNERS) replacements.set(runner, () => Object.assign(api.test as Body, { jest, vi: jest }));
  await load(module, { anew: true }).ready;
  return tests;
}

function prepare(): void {
  isPrepared = true;
  recordTraffic();
  keepPorts();
  for (const library of ASSERTIONS) replacements.set(library, () => assertion);
  Object(process).__fixtrial.literal = (name: string, text: string): unknown => {
    if (briefing.detailed && mayReport(`literal ${name}`, 1)) report({ type: "literal", name, text });
    return Object.hasOwn(briefing.given, name) ? briefing.given[name] : text;
  };
}

/** A body is given one argument that serves as Mocha's `done` and as the `t` of tap, AVA and node:test. */
function perform(body: Body, context: object, cleanUp: Body[]): Promise<unknown> {
  const source = Function.prototype.toString.call(body);
  const [, first = "", second] = /^[^(=]*?\(?\s*([\w$]+)\s*(?:,\s*([\w$]+))?\s*(?:\)|=>)/.exec(source) ?? [];
  const own = (body.length > 0 ? (second ?? first) : "").replaceAll("$", "\\$&");
  // It says itself when it is over, if it calls that argument, hands it on or plans its assertions.
  const saysEnd =
    own !== "" &&
    new RegExp(`[^\\w.]${own}(\\.(end|plan)\\b|\\s*[(),])`).test(source.slice(source.indexOf(own) + own.length));
  return new Promise((end, fail) => {
    const deadline = after(() => fail(new Unsettled()), PATIENCE_MS);
    const done = (error?: unknown): void => (clearTimeout(deadline), error instanceof Error ? fail(error) : end(null));
    const subtests: Promise<unknown>[] = [];
    let [planned, count] = [Infinity, 0];
    const members: Record<string, unknown> = {
      context,
      end: done,
      plan: (total: number): number => (planned = total),
      teardown: (step: Body): number => cleanUp.push(step),
      after: (step: Body): number => cleanUp.push(step),
      test: (...args: unknown[]): unknown => (
        subtests.push(perform(args.at(-1) as Body, context, cleanUp)), subtests.at(-1)
      ),
    };
    const counted = (...args: unknown[]): unknown => (
      ++count === planned && setImmediate(done), (assertion as Body)(...args)
    );
    const handle = new Proxy(done, {
      get: (_, key: string): unknown =>
        key in members || key === "then" ? members[key] : /^(assert|expect|mock)$/.test(key) ? assertion : counted,
    });
    const failed = (error: unknown): void => done(error instanceof Error ? error : new Error(String(error)));
    interrupt = failed;
    const work = async (): Promise<void> => {
      const result = body.call(sharedContext, handle, done);
      await result;
      await Promise.all(subtests);
      if (!saysEnd || result instanceof Promise) done();
    };
    work().catch(failed);
  });
}
