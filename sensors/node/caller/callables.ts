import { EventEmitter } from "node:events";
import { Duplex, Readable, Stream, Transform, Writable } from "node:stream";
import { isModuleNamespaceObject } from "node:util/types";
import type { CallStep } from "../../../src/model/action.ts";
import type { Callable } from "../../../src/model/agent.ts";
import { nameOfStandIn } from "../values.ts";
import { hasTemplate } from "./components.ts";
import { imported } from "./modules.ts";
import { kindOfHost } from "./serve.ts";

const MAX_DEPTH = 3;
const MAX_CALLABLES = 800;
const MAX_SOURCE = 6000;
const BUILT_IN = new Set<unknown>(
  [
    Object,
    Function,
    Array,
    String,
    Map,
    Set,
    Promise,
    Error,
    EventEmitter,
    Stream,
    Readable,
    Writable,
    Duplex,
    Transform,
  ].flatMap((type) => [type, type.prototype]),
);
const IGNORED = new Set(["constructor", "caller", "callee", "arguments", "super_", "length", "name"]);

/** The functions that can be reached from a value by reading properties, nearest first. */
export function callablesOf(root: unknown, seen = new Set<unknown>()): Callable[] {
  const found: Callable[] = [];
  const queue: { value: unknown; steps: CallStep[] }[] = [{ value: root, steps: [] }];
  for (const { value, steps } of queue) {
    if (Object(value) !== value || seen.has(value) || BUILT_IN.has(value) || Array.isArray(value)) continue;
    if (found.length >= MAX_CALLABLES) break;
    if (nameOfStandIn(value) !== undefined || (imported.has(value) && steps.length + seen.size > 0)) continue;
    seen.add(value);
    if (hasTemplate(value as object)) found.push({ steps, source: "", isClass: false, hasTemplate: true });
    const host = kindOfHost(value);
    const isApplication = host !== undefined && (typeof value !== "function" || "use" in value);
    const serves = isApplication ? "application" : host && "handler";
    if (typeof value === "function") found.push({ ...describe(value as () => void, steps), serves });
    else if (host || Object.hasOwn(value as object, "$$typeof"))
      found.push({ steps, source: "", isClass: false, serves });
    // A framework's own members are no ways into the project.
    if (steps.length >= MAX_DEPTH || isApplication) continue;
    for (const [name, member] of members(value as object))
      queue.push({ value: member, steps: [...steps, { get: name }] });
  }
  return found;
}

function describe(callable: () => void, steps: CallStep[]): Callable {
  const source = Function.prototype.toString.call(callable);
  const isClass = source.startsWith("class") || Object.getOwnPropertyNames(callable.prototype ?? {}).length > 1;
  return {
    steps,
    source: source.includes("[native code]") ? "" : source.slice(0, MAX_SOURCE),
    isClass,
    arity: callable.length,
  };
}

function members(value: object): [string, unknown][] {
  if (value instanceof RegExp) return [["test", Reflect.get(value, "test")]];
  const found: [string, unknown][] = [];
  // Compilers export through getters. Other getters may do anything, so they are left alone.
  const isModule = isModuleNamespaceObject(value) || Object.hasOwn(value, "__esModule");
  for (
    let owner = value;
    owner && !BUILT_IN.has(owner) && nameOfStandIn(owner) === undefined;
    owner = Object.getPrototypeOf(owner)
  ) {
    for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (!IGNORED.has(name))
        found.push([name, isModule && descriptor.get ? descriptor.get.call(value) : descriptor.value]);
    }
  }
  return found;
}
