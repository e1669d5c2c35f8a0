import { readFileSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isPromise } from "node:util/types";
import { before, hook } from "./hook.ts";
import { briefing, mayReport, report } from "./report.ts";
import { textsIn } from "./values.ts";

const DRIVER = /^(@[\w-]+\/)?(pg|[\w.-]*(sql|postgres|pglite|mariadb|duckdb|oracledb|tedious)[\w.-]*)$/;
const SENDS = ["query", "execute", "prepare", "exec", "run", "all", "get", "each", "unsafe"];
const STATEMENT = /^(\s|\(|--.*\n|\/\*[^]*?\*\/)*(select|insert|update|delete|with|replace|create|drop|alter|call)\b/i;
const FACTORY = /^(default|create\w*|connect|open)$/;

const watched = new WeakSet<object>();

/** Drivers differ in everything but their verbs, so this hooks those verbs on whatever a driver hands out. */
export function watchSql(): void {
  // Every CommonJS file ends up here, whether it is required or imported.
  hook(Module.prototype, "_compile", (proceed, args, self) => {
    const result = proceed(args);
    const loaded = self as { filename: string; parent?: { filename?: string } | null; exports: unknown };
    const name = packageOf(loaded.filename);
    if (DRIVER.test(name) && name !== packageOf(loaded.parent?.filename))
      loaded.exports = watchFactory(name, watch(name, loaded.exports, 2));
    return result;
  });
  hook(Module, "_load", (proceed, args) =>
    args[0] === "node:sqlite" ? watch("sqlite", proceed(args), 1) : proceed(args),
  );
  watchImportedDrivers();
}

function packageOf(file = ""): string {
  return /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? "";
}

function watch(driver: string, value: unknown, depth: number): unknown {
  if (isPromise(value)) {
    value.then((result) => watch(driver, result, depth)).catch(() => {});
    return value;
  }
  if (Object(value) !== value || watched.has(value as object)) return value;
  const owner = value as Record<string, unknown>;
  if (value === Object.prototype || value === Function.prototype) return value;
  watched.add(owner);
  for (const [name, { value: member }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
    if (typeof member !== "function") continue;
    if (SENDS.includes(name)) before(owner, name, (args, self) => note(driver, args, self));
    else if (FACTORY.test(name)) Reflect.set(owner, name, watchFactory(driver, member));
    if (depth > 0) watch(driver, member, depth - 1);
  }
  watch(driver, owner.prototype, 0);
  watch(driver, Object.getPrototypeOf(owner), 0);
  return value;
}

/** A function that is not a class may return the connection, or the classes that make one. */
function watchFactory(driver: string, value: unknown): unknown {
  if (typeof value !== "function" || Object.getOwnPropertyNames(value.prototype ?? {}).length > 1) return value;
  return new Proxy(value, { apply: (target, self, args) => watch(driver, Reflect.apply(target, self, args), 1) });
}

/** A stand-in for a driver has the same verbs. */
export function noteCall(driver: string, verb: string, args: unknown[]): void {
  if (SENDS.includes(verb)) note(driver, args, undefined);
}

/** A prepared statement holds its own text, and all its arguments are values. */
function note(driver: string, args: unknown[], self: unknown): void {
  const { source, sourceSQL } = Object(self) as Record<string, unknown>;
  const { text, sql } = Object(args[0]) as Record<string, unknown>;
  const found = [source, sourceSQL, args[0], text, sql].find((candidate) => typeof candidate === "string");
  if (!found || !STATEMENT.test(found) || !mayReport("sql")) return;
  report({ type: "sql", driver, text: found.slice(0, 8000), values: briefing.detailed ? textsIn(args) : [] });
}

/** An ES module never passes through `_compile`, but its classes are shared with whoever else imports it. */
function watchImportedDrivers(): void {
  const manifest = join(process.cwd(), "package.json");
  const read = (file: string): { type?: string; dependencies?: object; exports?: Record<string, unknown> } =>
    JSON.parse(readFileSync(file, "utf8"));
  const watchAll = async (): Promise<void> => {
    for (const name of Object.keys(read(manifest).dependencies ?? {}).filter((name) => DRIVER.test(name))) {
      const folder = createRequire(manifest).resolve.paths(name)?.[0] ?? "";
      const { type, exports } = read(join(folder, name, "package.json"));
      const entry = /"import":(?:\{[^}]*?"(?:node|default)":)?"([^"]+)"/.exec(
        JSON.stringify(exports?.["."] ?? exports ?? ""),
      );
      if (type === "module" && entry?.[1])
        watch(name, { ...(await import(pathToFileURL(join(folder, name, entry[1])).href)) }, 1);
    }
  };
  // Without these hooks the oracle still compares replies.
  setImmediate(() => void watchAll().catch(() => {}));
}
