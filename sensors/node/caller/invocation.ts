import fs from "node:fs";
import { type IncomingMessage, Server, type ServerResponse } from "node:http";
import { join, resolve } from "node:path";
import { Stream, type Writable } from "node:stream";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Call, CallStep, Special, Value } from "../../../src/model/action.ts";
import { failure } from "../asks.ts";
import { unsensed } from "../report.ts";
import { nameOfStandIn } from "../values.ts";
import { removeComponent, render } from "./components.ts";
import { Missing, Unsettled } from "./errors.ts";
import { type Loaded, load } from "./modules.ts";
import { openPage, pageAnswer, visit } from "./page.ts";
import { installed } from "./resolve.ts";
import { sampleFolder } from "./sample-folder.ts";
import { standIn, surroundings, unconstructed } from "./stand-ins.ts";
import { defineGlobals, opened } from "./surroundings.ts";
import { failTest, runTest } from "./tests/run.ts";

const agentFolder = process.env.FIXTRIAL_AGENT_FOLDER ?? "";
const startingEnvironment = { ...process.env };
const silent = new Map<string, number>();
const serversOf = new Map<string, Server | undefined>();
const MAIN = "__main__";
/** What Angular, React and custom elements call on an object that they have made. */
const LIFECYCLE = ["ngOnInit", "componentDidMount", "connectedCallback"];
let lastSettings: object = {};
const BUSY = /FSReq|CloseReq|ProcessWrap|ConnectWrap|GetAddrInfo/;
/** How long to wait for work under way, and for a promise or a callback when nothing is under way. */
export const PATIENCE_MS = { busy: 1500, files: 350, reply: 1000, idle: 30, promise: 300, callback: 15 };

/** One chain of property reads and calls, with the values that JSON cannot carry filled in. */
export class Invocation {
  loaded: Loaded | undefined;
  /** The object that the result is a member of. */
  owner: unknown;
  /** The application that a plug-in was given to attach itself to. */
  application: unknown;
  #serversBefore = opened.length;
  readonly #call: Call;
  readonly #request: IncomingMessage | undefined;
  readonly #response: ServerResponse | undefined;
  /** Work that an earlier call never finished is not waited for again. */
  readonly #leftOver = busyResources();
  #lastArguments: unknown[] = [];
  #calledBack: unknown[] | undefined;
  #awaitsCallback = false;
  #document: Document | undefined;
  #failure: { error: unknown } | undefined;

  constructor(call: Call, request?: IncomingMessage, response?: ServerResponse) {
    this.#call = call;
    this.#request = request;
    this.#response = response;
  }

  fail(error: unknown): void {
    this.#failure ??= { error };
    failTest(error);
    if (this.#response && !this.#response.headersSent)
      this.#response.writeHead(Number(Object(error).status) || 500).end();
  }

  /** It takes the request or the response as an argument, so it has to run again for each request. */
  get takesExchange(): boolean {
    return /"\$fixtrial":"(request|response)/.test(JSON.stringify(this.#call.steps));
  }

  get isBusy(): boolean {
    return busyResources() > this.#leftOver;
  }

  /** Undefined when the call was given no callback. */
  get calledBack(): boolean | undefined {
    return this.#awaitsCallback ? this.#calledBack !== undefined : undefined;
  }

  /** The server that its last call opened, or else its module. */
  get server(): Server | undefined {
    return opened.length > this.#serversBefore
      ? opened.at(-1)
      : this.#call.steps.length === 0
        ? serversOf.get(this.#call.module)
        : undefined;
  }

  /** The result is held in a list, since returning one that has a `then` would await it. */
  async run(): Promise<[result: unknown]> {
    const { page, steps, env = {}, globals = [] } = this.#call;
    for (const name of Object.keys(lastSettings)) Reflect.set(process.env, name, startingEnvironment[name] ?? "");
    Object.assign(process.env, (lastSettings = env));
    surroundings.revive = (value) => this.#revive(value);
    if (this.#call.test !== undefined) return [await runTest(this.#call.module, this.#call.test)];
    if (page) {
      removeComponent();
      this.#document = openPage(page.html);
    }
    defineGlobals(globals);
    let value = await this.#start();
    for (const step of steps) {
      [this.owner, value] = [value, this.#take(step, value, this.owner)];
      // Not `await`: a query builder is a thenable that would run its query.
      if (value instanceof Promise) value = await this.#settled(value);
      if (!this.takesExchange && !("get" in step) && step === steps.at(-1)) await this.#finish();
    }
    if (page) await visit();
    if (this.#failure) throw this.#failure.error;
    if (nameOfStandIn(value) !== undefined) return [null];
    if (typeof Object(value).then !== "function") return [value];
    // A query builder runs its query now. One that waits for a server is the result itself.
    return this.#settled(Promise.resolve(value)).then(
      (outcome) => [outcome],
      (error: unknown) => (error instanceof Unsettled ? [value] : Promise.reject(error)),
    );
  }

  /** The arguments that the call may have changed. */
  get changeable(): unknown[] {
    return this.#lastArguments.filter((value) => typeof value === "object");
  }

  /** The result, or else what a callback was given, or else the arguments, which the call may have changed. */
  answer(result: unknown): unknown {
    if (this.#document) return [...pageAnswer(result), ...(typeof result === "string" ? [result] : [])];
    if (this.#calledBack) return this.#calledBack.filter((value) => value !== null && value !== undefined);
    if (result === undefined) return this.changeable;
    // What these do shows in their use. How they are made is for the fix to change.
    if (result instanceof RegExp) return { $fixtrial: "pattern", text: result.source };
    return result instanceof Stream || result instanceof Server ? null : result;
  }

  /** The module's exports, one of its own names, or a function that runs it as a program. */
  async #start(): Promise<unknown> {
    const { module, unexported, page, steps } = this.#call;
    if (unexported === MAIN) {
      return (words: string[]) => {
        process.argv = [process.execPath, resolve(module), ...[words].flat().map(String)];
        return load(module, { asMain: true }).ready;
      };
    }
    try {
      // A page's script works as it loads, so each page gets a run of its own.
      this.loaded = load(module, { anew: page !== undefined });
      await this.loaded.ready;
    } catch (error) {
      throw new Missing(String(error));
    }
    if (!serversOf.has(module)) {
      await this.wait(() => false, 0);
      serversOf.set(module, this.server);
      // What its start-up throws later is no more the call's doing than a top-level statement that fails.
      this.#failure = undefined;
    }
    if (steps.length > 0) this.#serversBefore = opened.length;
    return unexported ? this.loaded.unexported()[unexported] : this.loaded.exports;
  }

  #take(step: CallStep, value: unknown, owner: unknown): unknown {
    if ("get" in step)
      return step.get === "prototype" ? unconstructed(Object(value).prototype) : Object(value)[step.get];
    if ("render" in step) return render(Object(value), this.#revive(step.render), this.#document as Document);
    if ("feed" in step) {
      this.#awaitsCallback = true;
      const stream = value as Writable;
      stream.on("error", (error) => this.fail(error)).on("finish", () => (this.#calledBack ??= []));
      return stream.on("data", (chunk) => (this.#calledBack ??= []).push(chunk)).end(this.#revive(step.feed));
    }
    if (typeof value !== "function") throw new Missing("not a function");
    this.#lastArguments = ("call" in step ? step.call : step.construct).map((argument) =>
      Object(argument).$fixtrial === "callback" ? this.#callback() : this.#revive(argument),
    );
    if ("call" in step) return Reflect.apply(value, owner, this.#lastArguments);
    const made = Reflect.construct(value, this.#lastArguments) as Record<string, unknown>;
    for (const start of LIFECYCLE.map((name) => made[name]))
      if (typeof start === "function" && nameOfStandIn(start) === undefined) start.call(made);
    return made;
  }

  /** Waits while the call has work under way, and for `idleMs` more as long as something is awaited. */
  async wait(isAwaited: () => boolean, idleMs: number): Promise<void> {
    await nextTurn();
    const start = performance.now();
    for (let active = start, turns = 0; performance.now() - start < PATIENCE_MS.busy; await sleep(1)) {
      // File operations that go on for this many turns of the loop are going round in a circle of links.
      if (
        ++turns > PATIENCE_MS.files &&
        !process.getActiveResourcesInfo().some((resource) => /Process|Connect|Timeout/.test(resource))
      )
        return;
      if (this.isBusy) active = performance.now();
      else if (!isAwaited() || performance.now() - active >= idleMs) return;
    }
  }

  /** A function that takes a callback may only store it. One that has never called back is soon not waited for. */
  async #finish(): Promise<void> {
    const key = this.#call.steps.map((step) => ("get" in step ? step.get : "")).join();
    const isAwaited = (): boolean => this.#awaitsCallback && !this.#calledBack && !this.#failure;
    const silences = silent.get(key) ?? 0;
    await this.wait(isAwaited, silences < 3 ? PATIENCE_MS.callback : 0);
    if (this.#awaitsCallback) silent.set(key, this.#calledBack ? -Infinity : silences + 1);
  }

  async #settled(promise: Promise<unknown>): Promise<unknown> {
    let pending = true;
    const done = (): boolean => (pending = false);
    await Promise.race([promise.then(done, done), this.wait(() => pending, PATIENCE_MS.promise)]);
    if (pending) throw new Unsettled();
    return promise;
  }

  #callback(): (...results: unknown[]) => void {
    this.#awaitsCallback = true;
    return (...results) => {
      this.#calledBack ??= results;
      if (results[0] instanceof Error) this.fail(results[0]);
    };
  }

  #revive(value: Value): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.#revive(item));
    if ("$fixtrial" in value) return unsensed(() => this.#reviveSpecial(value as Special));
    // Defines own properties as JSON.parse does, also one named __proto__.
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#revive(item)]));
  }

  #reviveSpecial(special: Special): unknown {
    switch (special.$fixtrial) {
      case "callback":
        // Within settings it is a hook, not where the result goes.
        return function hook(): void {};
      case "bytes":
        return Buffer.from(special.base64, "base64");
      case "utf-16":
        return Buffer.from(`\uFEFF${special.text}`, "utf16le");
      case "stringable":
        return { toString: () => special.text };
      case "file": {
        const path = join(agentFolder, "tmp", special.name);
        fs.writeFileSync(path, this.#revive(special.content) as string | Buffer);
        return path;
      }
      case "stand-in":
        return standIn(special.name, false);
      case "failure":
        return failure();
      case "application":
        return (this.application = installed<() => unknown>(special.framework)());
      case "element":
        return this.#document?.body.appendChild(this.#document.createElement("div"));
      case "folder":
        return sampleFolder(agentFolder);
      case "request":
      case "response":
      case "request-path":
        if (special.$fixtrial === "request-path") return this.#request?.url?.split("?")[0];
        return special.$fixtrial === "request" ? this.#request : this.#response;
      default:
        return undefined;
    }
  }
}

function busyResources(): number {
  return process.getActiveResourcesInfo().filter((resource) => BUSY.test(resource)).length;
}
