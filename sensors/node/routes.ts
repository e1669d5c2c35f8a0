import { METHODS } from "node:http";
import Module from "node:module";
import { before, hook } from "./hook.ts";
import { report } from "./report.ts";

interface Layer {
  handle?: { stack?: Layer[] };
  route?: { path: unknown; methods: Record<string, boolean> };
}
type Router = { stack: Layer[] };

/** Express compiles a mount path away, so it is noted as it is given. */
const prefixes = new WeakMap<Layer, string>();
const listed = new WeakSet<object>();

/** Reports the routes of Express and of Fastify's router, on which Nest and others build too. */
export function watchRoutes(): void {
  hook(Module.prototype, "_compile", (proceed, args, self) => {
    const result = proceed(args);
    const { filename, exports } = self as { filename: string; exports: { prototype: object } };
    if (filename.endsWith("/node_modules/express/lib/router/index.js")) watchExpress(exports);
    if (filename.endsWith("/node_modules/router/index.js")) watchExpress(exports.prototype);
    if (filename.endsWith("/node_modules/find-my-way/index.js"))
      before(exports.prototype, "on", ([methods, path]) => note([methods as string].flat(), path));
    return result;
  });
}

function watchExpress(router: object): void {
  hook(router, "use", (proceed, args, self) => {
    const { stack } = self as Router;
    const known = stack.length;
    const result = proceed(args);
    const [path] = [args[0]].flat();
    for (const layer of stack.slice(known))
      prefixes.set(layer, typeof path === "string" ? path.replace(/\/$/, "") : "");
    return result;
  });
  before(router, "handle", (_, self) => list(self as Router, ""));
}

function list(router: Router, prefix: string): void {
  if (prefix === "" && listed.has(router)) return;
  listed.add(router);
  for (const layer of router.stack) {
    const { route, handle } = layer;
    if (route) for (const path of [route.path].flat()) note(Object.keys(route.methods), path, prefix);
    else if (Array.isArray(handle?.stack)) list(handle as Router, prefix + (prefixes.get(layer) ?? ""));
  }
}

function note(methods: string[], path: unknown, prefix = ""): void {
  // Express lists every method that there is for a route which takes any.
  const named =
    methods.length >= METHODS.length
      ? []
      : methods.filter((method) => method !== "_all").map((method) => method.toUpperCase());
  const written = path instanceof RegExp ? path.source : String(path);
  report({ type: "route", methods: named, path: prefix + written.replace(/^\^?\\?\/?/, "/") });
}
