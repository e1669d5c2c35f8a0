import { ServerResponse } from "node:http";
import { subscribe } from "node:diagnostics_channel";
import { inspect } from "node:util";
import type { Value } from "../../../src/model/action.ts";
import { ask, failure, isFailure } from "../asks.ts";
import { mayReport, report } from "../report.ts";
import { noteCall } from "../sql.ts";
import { nameOfStandIn, plainValue, STAND_IN_NAME } from "../values.ts";

type Callback = (...args: unknown[]) => unknown;

/** A loop that waits for a stand-in to run out would never end. */
const MAX_USES = 5000;
const REPLY_MS = 5;
const MAX_NESTED_CALLBACKS = 4;
const MAX_NAME = 160;
const TEXT = "standin";
/** What tools read to tell their own kinds of object from others. */
const TYPE_TAGS =
  /^(\$\$typeof|__esModule|isReactComponent|asymmetricMatch|nodeType|_isBuffer|isBuffer|__v_\w+|__NG_\w+|__forward_ref__|ɵ\w+)$/;

/** What the stand-ins need to know of the code around them. */
export const surroundings = {
  /** While a module loads, the functions that it hands over are kept as ways in. Afterwards they are called back. */
  handed: undefined as Map<string, unknown> | undefined,
  /** The short strings of the project's source. Only such an argument is part of a call's name. */
  literals: new Set<string>(),
  revive: (value: Value): unknown => value,
};

const known = new Map<string, unknown>();
const assigned = { atLoad: new Map<string, unknown>(), inAction: new Map<string, unknown>() };
let uses = 0;
let nesting = 0;

subscribe("http.server.request.start", () => {
  uses = 0;
  assigned.inAction.clear();
});

/** What the input gives under a name, or else a stand-in of that name. */
export function answerTo(name: string, use: "read" | "call" = "read"): unknown {
  if (++uses > MAX_USES && !surroundings.handed) throw new Error("A stand-in was used without end");
  for (const values of [assigned.inAction, assigned.atLoad]) if (values.has(name)) return values.get(name);
  const given = surroundings.handed ? undefined : ask(name, use);
  if (use === "call" && isFailure(given)) throw failure();
  return given === undefined ? standIn(name) : surroundings.revive(given);
}

/** Something that has every member, and can be called, awaited, extended, iterated and printed. */
export function standIn(fullName: string, isCallable = true): unknown {
  const name = fullName.slice(0, MAX_NAME);
  const key = `${isCallable} ${name}`;
  if (!known.has(key)) known.set(key, new Proxy(isCallable ? function () {}.bind(null) : {}, trapsFor(name)));
  return known.get(key);
}

function trapsFor(name: string): ProxyHandler<object> {
  return {
    get: (_, key) => memberOf(name, key),
    set(_, key, value, receiver: object) {
      if (nameOfStandIn(receiver) === undefined)
        return Reflect.defineProperty(receiver, key, { value, writable: true, enumerable: true, configurable: true });
      assigned[surroundings.handed ? "atLoad" : "inAction"].set(`${name}.${String(key)}`, value);
      return true;
    },
    has: (_, key) => typeof key === "string" && !TYPE_TAGS.test(key),
    apply: (_, __, args) => call(name, args),
    construct: (_, args, made) =>
      nameOfStandIn(made) === undefined ? Object.create(made.prototype) : (Object(call(name, args)) as object),
  };
}

function memberOf(name: string, key: string | symbol): unknown {
  const text = (hint?: string): string | number => (ask(name, "text"), hint === "number" ? 1 : TEXT);
  const items = (): unknown[] => (ask(name, "list"), [answerTo(`${name}.0`), answerTo(`${name}.1`)]);
  if (key === STAND_IN_NAME) return name;
  if (key === Symbol.toPrimitive || key === "toString" || key === "toJSON" || key === inspect.custom) return text;
  if (key === Symbol.iterator) return () => items().values();
  if (key === Symbol.asyncIterator)
    return async function* () {
      yield* items();
    };
  if (key === Symbol.hasInstance) return () => false;
  if (typeof key === "symbol" || TYPE_TAGS.test(key)) return undefined;
  if (key === "length") return 1;
  if (key !== "then" && key !== "catch" && key !== "finally") return answerTo(`${name}.${key}`);
  // Only a call's result is a promise. Otherwise awaiting it would go on for ever.
  if (!name.endsWith(")")) return undefined;
  return (...handlers: unknown[]) => {
    const promise = new Promise((resolve) => resolve(answerTo(`${name}.then`, "call")));
    return Reflect.apply(promise[key], promise, handlers) as unknown;
  };
}

function call(callee: string, args: unknown[]): unknown {
  const [first] = args;
  const name = `${callee}(${typeof first === "string" && surroundings.literals.has(first) ? JSON.stringify(first) : ""})`;
  const functions = args.filter((value): value is Callback => typeof value === "function" && !nameOfStandIn(value));
  if (surroundings.handed) {
    for (const handed of functions) surroundings.handed.set(`${name}#${args.indexOf(handed)}`, handed);
    // A wrapper or a class's decorator gives its argument back, and a member's decorator gives nothing.
    if (args.length === 1 && functions.length === 1) return first;
    const decorates =
      args.length === 3 &&
      Object(first) === first &&
      !/string|function/.test(typeof args[2]) &&
      typeof args[1] !== "object";
    return decorates ? undefined : standIn(name);
  }
  if (mayReport("stand-in")) report({ type: "stand-in", name: callee, given: args.map((value) => plainValue(value)) });
  noteCall(callee.replace(/[.(].*/, ""), callee.replace(/.*\./, ""), args);
  const callback = functions.at(-1);
  const result = callback && callBack(name, callback);
  // A package that is handed the response, and nothing to go on with, would have answered.
  const response = callback
    ? undefined
    : args.find((value) => !nameOfStandIn(value) && value instanceof ServerResponse);
  if (response instanceof ServerResponse) setTimeout(() => response.writableEnded || response.end(), REPLY_MS);
  if (!(result instanceof Promise) || args.length === 1) return answerTo(name, "call");
  // Middleware has to hand on the promise of those that follow it. A handler that was only registered may fail unseen.
  const handedOn = result.then(() => standIn(`${name}.then`));
  handedOn.catch(() => {});
  return handedOn;
}

/** A first parameter that is named as an error gets none, unless the input gives one. */
function callBack(name: string, callback: Callback): unknown {
  const source = Function.prototype.toString.call(callback);
  if (nesting >= MAX_NESTED_CALLBACKS || source.startsWith("class")) return undefined;
  const takesError = /^(async\s*)?(function\s*[\w$]*\s*)?\(?\s*(\w*err(or)?\d*|_)\s*[,)=]/i.test(source);
  const args = Array.from({ length: callback.length }, (_, index) =>
    index > 0 || !takesError ? answerTo(`${name}#${index}`) : isFailure(ask(`${name}#0`, "try")) ? failure() : null,
  );
  nesting += 1;
  try {
    return callback(...args);
  } finally {
    nesting -= 1;
  }
}

/** Compiled imports copy a module's own members and inherit the rest, so this one has its members by inheritance. */
export function moduleStandIn(name: string): unknown {
  const module = standIn(name) as object;
  return new Proxy(module, {
    getPrototypeOf: () => module,
    set: (_, key, value) => Reflect.set(module, key, value),
    construct: (_, args, made) => Reflect.construct(module as never, args, made) as object,
  });
}

/** An object of a class whose constructor has not run, so that the input gives each field. */
export function unconstructed(prototype: object | undefined): unknown {
  const get = (inherited: object, key: string | symbol, receiver: object): unknown =>
    typeof key === "symbol" || key === "then" || key in inherited
      ? Reflect.get(inherited, key, receiver)
      : answerTo(`this.${key}`);
  return prototype && Object.create(new Proxy(Object.create(prototype), { get }));
}
