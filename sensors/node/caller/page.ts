import { readFileSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type * as Jsdom from "jsdom";
import { ask } from "../asks.ts";
import { before, hook } from "../hook.ts";
import { report, unsensed } from "../report.ts";
import { fromFixtrial } from "./compile.ts";
import { isComponentRoot } from "./components.ts";
import { answerTo } from "./stand-ins.ts";

/** Node's own versions of these work with the page, and the sensors depend on some. */
const KEPT_GLOBALS =
  /^(_|(set|clear)(Timeout|Interval)$|console$|URL|performance$|crypto$|queueMicrotask$|atob$|btoa$|Abort|Text(En|De)coder$|globalThis$|undefined$|NaN$|Infinity$|constructor$)/;

let window: Jsdom.DOMWindow | undefined;
let navigation = "";
const listening: [EventTarget, string, EventListener][] = [];
const pages = new Map<string | null, string>();

/** Makes the globals those of a browser that has just opened this page. One window serves every call. */
export function openPage(html: string | null): Document {
  const page = (window ??= unsensed(openWindow));
  for (const [target, type, listener] of listening.splice(0)) target.removeEventListener(type, listener);
  if (!pages.has(html)) pages.set(html, html ? unsensed(() => readFileSync(html, "utf8")) : "");
  page.document.documentElement.innerHTML = pages.get(html) ?? "";
  for (const script of page.document.querySelectorAll("script")) script.remove();
  const hash = ask("page.hash", "page");
  page.history.replaceState(null, "", `/${typeof hash === "string" ? `#${encodeURIComponent(hash)}` : ""}`);
  navigation = "";
  return page.document;
}

/** Does what a visitor would: sets off each event that the code listens for, and those that a component may. */
export async function visit(): Promise<void> {
  const page = window as Jsdom.DOMWindow;
  const fire = (target: EventTarget, type: string): void => {
    const data = type === "message" && answerTo("page.message");
    const settings = { bubbles: true, cancelable: true, key: "Enter", data, origin: "http://localhost" };
    target.dispatchEvent(
      new page[type === "message" ? "MessageEvent" : type.startsWith("key") ? "KeyboardEvent" : "Event"](
        type,
        settings,
      ),
    );
  };
  await nextTurn();
  const fired = new Map<EventTarget, Set<string>>();
  // Listeners that an event adds join the list, and get their turn.
  for (const [target, type] of listening) {
    const types = fired.get(target) ?? new Set();
    if (!types.has(type) && !isComponentRoot(target)) fire(target, type);
    fired.set(target, types.add(type));
  }
  for (const control of page.document.querySelectorAll("input, textarea, select, button, form")) {
    for (const type of control.matches("form") ? ["submit"] : ["input", "change", "keyup", "keydown", "click"]) {
      if (!fired.get(control)?.has(type)) fire(control, type);
    }
  }
  await nextTurn();
}

/** Where the page went, then its markup. */
export function pageAnswer(result: unknown): string[] {
  const made = window && result instanceof window.Element ? result.outerHTML : "";
  return [navigation, (window?.document.documentElement.outerHTML ?? "") + made];
}

function openWindow(): Jsdom.DOMWindow {
  const { JSDOM, VirtualConsole } = fromFixtrial("jsdom") as typeof Jsdom;
  const virtualConsole = new VirtualConsole().on("jsdomError", (error) =>
    console.error(String(Object(error).detail ?? error)),
  );
  const page = new JSDOM("", { url: "http://localhost/", pretendToBeVisual: true, virtualConsole }).window;
  // The library does not navigate, and offers no other way to learn where to.
  const { serializeURL } = fromFixtrial("whatwg-url") as { serializeURL: (url: unknown) => string };
  const { implementation } = fromFixtrial("jsdom/lib/jsdom/living/window/Location-impl.js") as {
    implementation: { prototype: object };
  };
  hook(implementation.prototype, "_locationObjectNavigate", (_, [url]) => (navigation = serializeURL(url)));
  Object.assign(page, { open: (url: unknown) => void (navigation = String(url)), alert() {}, confirm: () => true });
  hook(page.EventTarget.prototype, "addEventListener", (proceed, args, target) => {
    if (!String(args[0]).startsWith("selection"))
      listening.push([(target ?? page) as EventTarget, String(args[0]), args[1] as EventListener]);
    return proceed(args);
  });
  before(page, "postMessage", ([, target]) => {
    const subject = String(typeof target === "string" ? target : (Object(target).targetOrigin ?? "/"));
    report({ type: "configured", what: "message", subject, value: "" });
  });
  supplyElements(page);
  askForText(page);
  for (const name of Object.getOwnPropertyNames(page)) {
    if (KEPT_GLOBALS.test(name) || (name in globalThis && !/Event|^(navigator|FormData|File|Blob)$/.test(name)))
      continue;
    const get = (): unknown => Reflect.get(page, name);
    Object.defineProperty(globalThis, name, {
      configurable: true,
      get,
      set(value) {
        Reflect.set(page, name, value);
      },
    });
  }
  Object.assign(globalThis, { addEventListener: page.addEventListener.bind(page) });
  return page;
}

/** The page may be a template's fragment, or absent, so an element that the code looks for is made. */
function supplyElements(page: Jsdom.DOMWindow): void {
  const supply = (selector: string): Element => {
    const made = page.document.createElement("div");
    made.id = /#([\w-]+)/.exec(selector)?.[1] ?? "";
    made.className = (selector.match(/(?<=\.)[\w-]+/g) ?? []).join(" ");
    Object.defineProperty(made, "value", { get: () => textFor(made, "value", "sample"), set() {} });
    return page.document.body.appendChild(made);
  };
  hook(page.Document.prototype, "getElementById", (proceed, args) => proceed(args) ?? supply(`#${String(args[0])}`));
  hook(page.Document.prototype, "querySelector", (proceed, args) => proceed(args) ?? supply(String(args[0])));
}

function textFor(owner: unknown, member: string, own: unknown): unknown {
  const { id, localName } = owner as Element;
  const given = ask(["page", id ? `#${id}` : localName, member].filter(Boolean).join("."), "page");
  return typeof given === "string" ? given : own;
}

/** Each text that the code reads from the page is one that the input can give. */
function askForText(page: Jsdom.DOMWindow): void {
  const getters = [
    ...[page.HTMLInputElement, page.HTMLTextAreaElement, page.HTMLSelectElement].map(
      (type) => [type, "value"] as const,
    ),
    [page.Node, "textContent"] as const,
  ];
  for (const [{ prototype }, member] of getters) {
    const original = Object.getOwnPropertyDescriptor(prototype, member) as PropertyDescriptor;
    const get = function (this: unknown): unknown {
      return textFor(this, member, original.get?.call(this));
    };
    Object.defineProperty(prototype, member, { ...original, get });
    if (member === "textContent") Object.defineProperty(page.HTMLElement.prototype, "innerText", { ...original, get });
  }
  const dataset = Object.getOwnPropertyDescriptor(page.HTMLElement.prototype, "dataset");
  Object.defineProperty(page.HTMLElement.prototype, "dataset", {
    get(this: HTMLElement) {
      return new Proxy(dataset?.get?.call(this) as object, {
        get: (data, name) => textFor(this, `dataset.${String(name)}`, Reflect.get(data, name)),
        set: (data, name, value) => Reflect.set(data, name, value),
      });
    },
  });
  const readers = [
    [page.Element, "getAttribute"],
    [page.Storage, "getItem"],
    [URLSearchParams, "get"],
  ] as const;
  for (const [{ prototype }, method] of readers)
    hook(prototype, method, (proceed, args, owner) =>
      textFor(method === "getAttribute" ? owner : {}, String(args[0]), proceed(args)),
    );
}
