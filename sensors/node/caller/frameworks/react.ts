import { hook } from "../../hook.ts";
import { nameOfStandIn } from "../../values.ts";
import { installed, type Library } from "../resolve.ts";
import { answerTo } from "../stand-ins.ts";

export const FRAGMENT = Symbol.for("react.fragment");
let react: Library | undefined;

/** A provider above the component is not there, so a context without a value gets a stand-in. */
function withContexts(library: Library): Library {
  hook(library, "createContext", (proceed, [value]) => proceed([value ?? answerTo("context")]));
  return library;
}

/** What JSX compiles to. A component that has a stand-in shows its children. */
export function element(type: unknown, properties: unknown, ...children: unknown[]): unknown {
  const isStandIn = (value: unknown): boolean => nameOfStandIn(value) !== undefined;
  const shownChildren = children.map((child) => (isStandIn(child) ? String(child) : child));
  if (isStandIn(type)) return reactLibrary().createElement?.("div", null, ...shownChildren);
  const given = Object.entries(Object(properties)).flatMap(([name, value]) => {
    if (typeof type !== "string" || !isStandIn(value)) return [[name, value]];
    return /^(on[A-Z]|style$|ref$)/.test(name) ? [] : [[name, String(value)]];
  });
  return reactLibrary().createElement?.(type, Object.fromEntries(given), ...shownChildren);
}

export function reactLibrary(): Library {
  return (react ??= withContexts(installed<Library>("react")));
}

export function showReact(component: unknown, properties: unknown, holder: Element): () => void {
  const dom = installed<Library>("react-dom");
  const tree = reactLibrary().createElement?.(component, properties);
  const failed: unknown[] = [];
  const root = (Number.parseInt(String(dom.version)) >= 18
    ? installed<Library>("react-dom/client").createRoot?.(holder, {
        onUncaughtError: (error: unknown) => failed.push(error),
      })
    : {
        render: () => dom.render?.(tree, holder),
        unmount: () => dom.unmountComponentAtNode?.(holder),
      }) as unknown as Library;

  dom.flushSync?.(() => root.render?.(tree));
  if (failed.length > 0) throw failed[0];
  return () => root.unmount?.();
}
