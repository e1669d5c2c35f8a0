import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import type { LoadFailure } from "../../../src/model/agent.ts";
import { report, unsensed } from "../report.ts";
import { compile } from "./compile.ts";
import { angularFor } from "./frameworks/angular.ts";
import { adaptNest } from "./frameworks/nest.ts";
import { element, FRAGMENT, reactLibrary } from "./frameworks/react.ts";
import { withTemplate } from "./frameworks/vue.ts";
import { ownFile, packageOf, ROOT, requirePackage, settings } from "./resolve.ts";
import { moduleStandIn, standIn, surroundings } from "./stand-ins.ts";

export interface Loaded {
  exports: unknown;
  /** Its top-level names, and the functions that it handed to stand-ins. */
  unexported(): Record<string, unknown>;
  /** Settles once its top-level `await`s have. */
  ready?: unknown;
}

type Body = (...args: unknown[]) => unknown;

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname", "__unit"];
const CODE = /\.[cm]?[jt]sx?$|\/[^./]+$/;
const loaded = new Map<string, Loaded>();
const bodies = new Map<string, Body>();
/** What packages and the runtime gave the project. None of it is a way in. */
export const imported = new Set<unknown>();
const texts = new Map<string, string>();
export const failures: LoadFailure[] = [];

/** What a test puts in place of an import, by the module's file or the package's name. */
export const replacements = new Map<string, () => unknown>();

export function moduleKey(specifier: string, from: string): string {
  return unsensed(() => ownFile(specifier, from)) ?? specifier.replace(/^node:/, "");
}

/** The next import of each of the project's modules runs it again. */
export function forgetModules(): void {
  loaded.clear();
}

/** A module of the project, or with `.` its public entry. `anew` runs its top level again, and `asMain` as a program. */
export function load(module: string, { anew = false, asMain = false } = {}): Loaded {
  const file = unsensed(() => ownFile(`./${module}`, resolve("package.json")));
  if (!file) throw new Error(`There is no ${module === "." ? "public entry" : module}`);
  return (!anew && !asMain && loaded.get(file)) || run(file, asMain);
}

function run(file: string, asMain = false): Loaded {
  const handed = new Map<string, unknown>();
  const unit = {
    scope: (): Record<string, unknown> => ({}),
    standIn: (name: string): unknown => standIn(name),
    failed(error: unknown): void {
      if (asMain) throw error;
      noteFailure(file, error);
    },
    element,
    fragment: FRAGMENT,
    meta: { url: pathToFileURL(file).href, dirname: dirname(file), filename: file, env: process.env },
  };
  const module: Loaded = { exports: {}, unexported: () => ({ ...unit.scope(), ...Object.fromEntries(handed) }) };
  const require = Object.assign((specifier: string) => replacedOrReal(file, specifier), createRequire(file), {
    main: asMain ? module : { filename: file },
  });
  const body = bodyOf(file);
  if (!asMain) loaded.set(file, module);
  const outer = surroundings.handed;
  // A program's top level is its work, and not only its loading.
  surroundings.handed = asMain ? undefined : handed;
  try {
    module.ready = body.call(module.exports, module.exports, require, module, file, dirname(file), unit);
  } finally {
    surroundings.handed = outer;
  }
  return module;
}

function bodyOf(file: string): Body {
  const known = bodies.get(file);
  if (known) return known;
  const text = unsensed(() => readFileSync(file, "utf8"));
  for (const [, , literal = ""] of text.matchAll(/(["'`])([\w./:#* -]{1,40})\1/g)) surroundings.literals.add(literal);
  texts.set(file, text);
  const { code, awaits } = unsensed(() => compile(file, withTemplate(file, text)));
  bodies.set(
    file,
    compileFunction(`return(${awaits ? "async" : ""}()=>{${code}\n})()`, PARAMETERS, { filename: file }) as Body,
  );
  return bodyOf(file);
}

function noteFailure(file: string, error: unknown): void {
  const certain = error instanceof ReferenceError || Object(error).code === "FIXTRIAL_UNLOADABLE";
  const failure = { file: relative(ROOT, file), error: String(error).split("\n")[0] ?? "", certain };
  if (!failures.some((other) => other.file === failure.file && other.error === failure.error)) failures.push(failure);
}

function replacedOrReal(from: string, specifier: string): unknown {
  const replacement = replacements.size > 0 ? replacements.get(moduleKey(specifier, from)) : undefined;
  return replacement ? replacement() : requireFrom(from, specifier);
}

export function requireFrom(from: string, specifier: string): unknown {
  if (specifier === "module" || specifier === "node:module")
    return {
      ...createRequire(from)(specifier),
      createRequire: () => Object.assign((name: string) => requireFrom(from, name), createRequire(from)),
    };
  if (isBuiltin(specifier)) return foreign(createRequire(from)(specifier));
  const name = specifier.startsWith(".") ? relative(ROOT, resolve(dirname(from), specifier)) : packageOf(specifier);
  try {
    const file = unsensed(() => ownFile(specifier, from));
    if (file && CODE.test(file) && !file.includes("/node_modules/")) return (loaded.get(file) ?? run(file)).exports;
    if (file && !/\.(json|node|[cm]?js)$/.test(file)) return moduleStandIn(name);
    if (specifier === "react") return reactLibrary();
    if (specifier === "@angular/core" && settings.showsComponents) return foreign(angularFor(from));
    if (specifier === "@nestjs/core") adaptNest();
    if (!settings.drivers.includes(name)) return foreign(unsensed(() => requirePackage(file ?? specifier, from)));
  } catch (error) {
    // A name that is put together as the code runs may be meant not to exist.
    if (!texts.get(from)?.includes(specifier)) throw error;
    if (
      settings.real.includes(packageOf(specifier)) ||
      settings.real.includes(specifier) ||
      error instanceof SyntaxError
    ) {
      const isMissing = specifier.startsWith(".") && Object(error).code === "MODULE_NOT_FOUND";
      noteFailure(from, Object.assign(error as Error, isMissing && { code: "FIXTRIAL_UNLOADABLE" }));
    }
  }
  report({ type: "import", name });
  return moduleStandIn(specifier.startsWith(".") ? name : specifier);
}

function foreign(exports: unknown): unknown {
  imported.add(exports);
  return exports;
}
