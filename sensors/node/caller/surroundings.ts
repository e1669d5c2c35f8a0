// What a module expects of the process around it, where it runs alone.
import fs from "node:fs";
import http from "node:http";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import path from "node:path";
import { ask } from "../asks.ts";
import { hook } from "../hook.ts";
import { briefing } from "../report.ts";
import { isCalledByProject } from "../stack.ts";
import { nameOfStandIn } from "../values.ts";
import { answerTo, standIn } from "./stand-ins.ts";

/** The HTTP servers that the project's code has opened, in order. */
export const opened: http.Server[] = [];
const TAKES_PATH = /^(exists|mkdir|readdir|l?stat|access|unlink|rm|(read|write|append)File|create\w+Stream)(Sync)?$/;
const realListen = Reflect.get(net.Server.prototype, "listen") as (...args: unknown[]) => unknown;

export function listenOnLoopback(server: net.Server, ready?: unknown): void {
  realListen.call(server, 0, "127.0.0.1", ready);
}

/** The servers that hold the ports which they asked for. */
let byPort: Map<number, net.Server> | undefined;

/** A test sends its requests to the port that it has written down. */
export function keepPorts(): void {
  byPort = new Map();
}

export function adaptProcess(): void {
  // Whatever port it asks for may be taken, by an earlier call or by another program.
  hook(net.Server.prototype, "listen", (_, args, server) => {
    if (server instanceof http.Server) opened.push(server);
    const port = (byPort && Number(Object(args[0]).port ?? args[0])) || 0;
    if (port > 0) byPort?.get(port)?.close();
    byPort?.set(port, server as net.Server);
    const ready = args.find((value) => typeof value === "function" && !nameOfStandIn(value));
    // Given a host, a server listens only after a look-up, and a test may ask for its port at once.
    if (byPort) realListen.call(server, port, ready);
    else listenOnLoopback(server as net.Server, ready);
    return server;
  });
  // A library may make its server in one call and leave listening to another.
  hook(http, "createServer", (proceed, args) => {
    const server = proceed(args) as http.Server;
    if (args.length > 0) opened.push(server);
    return server;
  });
  process.exit = (code) => {
    throw Object.assign(new Error(`exit ${code ?? 0}`), { exitCode: code ?? 0 });
  };
  // A function that the input leaves out gives the input's value.
  Object(process).__fixtrial.leftOut = (name: string): unknown[] | undefined =>
    Object.hasOwn(briefing.given, name) ? [answerTo(name)] : undefined;
  takeStandInsAsPaths();
  askForSettings();
  askForRequestMembers();
  noteFields();
  syncBuiltinESMExports();
}

/** These refuse anything but text, where the rest of the language converts it. */
function takeStandInsAsPaths(): void {
  const asText = (value: unknown): unknown => (nameOfStandIn(value) === undefined ? value : String(value));
  for (const name of ["join", "resolve", "normalize", "relative", "dirname", "basename", "extname"])
    hook(path, name, (proceed, args) => proceed(args.map(asText)));
  for (const owner of [fs, fs.promises]) {
    for (const name of Object.keys(owner).filter((each) => TAKES_PATH.test(each)))
      hook(owner, name, (proceed, [first, ...rest]) => proceed([asText(first), ...rest]));
  }
}

function askForSettings(): void {
  const get = (variables: NodeJS.ProcessEnv, name: string | symbol): unknown => {
    const value: unknown = Reflect.get(variables, name);
    if (typeof name === "symbol" || !isCalledByProject(get)) return value;
    const given = ask(`env.${name}`, "setting");
    return typeof given === "string" ? given : value;
  };
  process.env = new Proxy(process.env, { get, set: (variables, name, value) => Reflect.set(variables, name, value) });
}

/** Middleware that is not there would have added members to the request, such as its user or its session. */
function askForRequestMembers(): void {
  for (const [name, { prototype }] of [
    ["request", http.IncomingMessage],
    ["response", http.ServerResponse],
  ] as const) {
    const get = (inherited: object, key: string | symbol, receiver: object): unknown => {
      const isAbsent = typeof key === "string" && key !== "then" && !(key in inherited);
      return isAbsent && isCalledByProject(get) ? answerTo(`${name}.${key}`) : Reflect.get(inherited, key, receiver);
    };
    Object.setPrototypeOf(prototype, new Proxy(Object.create(Object.getPrototypeOf(prototype)), { get }));
  }
}

/** While the search listens, the objects that parsers make of a query and a body tell which fields the code misses. */
function noteFields(): void {
  const telling = (fields: unknown, name: string): unknown => {
    if (!briefing.detailed || typeof fields !== "object" || !fields || !isPlain(fields)) return fields;
    const get = (own: object, key: string | symbol): unknown => {
      if (typeof key !== "string") return Reflect.get(own, key);
      if (!(key in own) && key !== "then" && isCalledByProject(get)) ask(`${name}.${key}`, "field");
      return Reflect.get(own, key);
    };
    return new Proxy(fields, { get });
  };
  for (const method of ["get", "has", "getAll"]) {
    const see = (proceed: (args: unknown[]) => unknown, args: unknown[]): unknown => {
      if (briefing.detailed) ask(`query.${String(args[0])}`, "field");
      return proceed(args);
    };
    hook(URLSearchParams.prototype, method, see);
  }
  const isPlain = (value: object): boolean => [Object.prototype, null].includes(Object.getPrototypeOf(value));
  for (const name of ["query", "body"]) {
    const values = new WeakMap<object, unknown>();
    Object.defineProperty(http.IncomingMessage.prototype, name, {
      configurable: true,
      get(this: object) {
        return values.get(this);
      },
      set(this: object, value: unknown) {
        Object.defineProperty(this, name, {
          configurable: true,
          enumerable: true,
          get: () => values.get(this),
          set: (next: unknown) => {
            values.set(this, telling(next, name));
          },
        });
        Reflect.set(this, name, value);
      },
    });
  }
}

export function defineGlobals(names: string[]): void {
  for (const name of names) if (!(name in globalThis)) Reflect.set(globalThis, name, standIn(name));
}
