import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type * as Esbuild from "esbuild";
import type * as Jsdom from "jsdom";
import type { Page } from "../../../src/model/action.ts";

const fromFixtrial = createRequire(process.env.FIXTRIAL_PACKAGE ?? "/");
const scripts = new Map<string, { code: string; isModule: boolean }>();
let open: Jsdom.DOMWindow | undefined;

export interface LoadedPage {
  document: Document;
  /** A module's exports, or the functions that a classic script declares. */
  exports: unknown;
}

/** Loads a script into a fresh page, and does there what a visitor would. */
export async function loadPage(module: string, { html, query, hash, fields, message }: Page): Promise<LoadedPage> {
  const { JSDOM, VirtualConsole } = fromFixtrial("jsdom") as typeof Jsdom;
  const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, asText(value)]));
  const url = `http://localhost/?${search.toString()}#${encodeURIComponent(asText(hash))}`;
  open?.close();
  const { window } = new JSDOM(html ? readFileSync(html) : "", {
    url,
    runScripts: "outside-only",
    virtualConsole: new VirtualConsole(),
  });
  const { document } = (open = window);
  // Instrumented lines find the sensor here.
  Object.assign(window, { process, fetch: () => new Promise(() => {}) });
  for (const [id, value] of Object.entries(fields)) {
    const element =
      document.getElementById(id) ?? document.body.appendChild(Object.assign(document.createElement("div"), { id }));
    if ("value" in element || element.childNodes.length > 0 || !html) Object.assign(element, { value: asText(value) });
    if (element.children.length === 0 && element.textContent) element.textContent = asText(value);
  }

  const before = new Set(Object.keys(window));
  const { code, isModule } = scriptOf(module);
  window.eval(code);
  const declared = Object.fromEntries(Object.entries(window).filter(([name]) => !before.has(name)));
  await nextTurn();
  window.dispatchEvent(new window.Event("hashchange"));
  window.dispatchEvent(new window.MessageEvent("message", { data: message, origin: "http://localhost" }));
  for (const element of document.querySelectorAll("input, textarea, select, button, form")) {
    for (const type of element.matches("form") ? ["submit"] : ["input", "change", "keyup", "click"]) {
      element.dispatchEvent(new window.Event(type, { bubbles: true, cancelable: true }));
    }
  }
  return { document, exports: isModule ? declared.__exports : declared };
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A page runs only classic scripts here, so a module is bundled into one. */
function scriptOf(module: string): { code: string; isModule: boolean } {
  const known = scripts.get(module);
  if (known) return known;
  const source = readFileSync(module, "utf8");
  const isModule =
    /^\s*(import|export)\b|\brequire\(|module\.exports/m.test(source.replace("/* eslint-disable */", "")) ||
    !module.endsWith(".js");
  const bundle = (): string => {
    const { buildSync } = fromFixtrial("esbuild") as typeof Esbuild;
    const options = {
      bundle: true,
      write: false,
      format: "iife",
      globalName: "window.__exports",
      logLevel: "silent",
    } as const;
    return buildSync({ ...options, entryPoints: [resolve(module)] }).outputFiles[0]?.text ?? "";
  };
  scripts.set(module, { code: isModule ? bundle() : source, isModule });
  return scriptOf(module);
}
