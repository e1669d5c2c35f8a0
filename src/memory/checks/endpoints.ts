// Routes under their full paths, with the middleware that a request passes on its way to them.
import { definitionsNamed } from "../../review/conventions/helpers.ts";
import type { Codebase } from "../../review/flow/codebase.ts";
import { importsOf } from "../../syntax/imports.ts";
import { all } from "../../syntax/outline.ts";
import type { Source } from "../../syntax/source.ts";
import { codeOf } from "../../syntax/tokens.ts";
import { lastName } from "../facts/names.ts";
import { middlewareIn, routesIn } from "./routes.ts";

interface Middleware {
  name: string;
  /** The file that applies it. */
  source: Source;
}

export interface Endpoint {
  source: Source;
  line: number;
  /** Null for a router that is mounted on the path, and so for every route below it. */
  method: string | null;
  path: string;
  middleware: Middleware[];
  /** As it is written, with its handler if that is written in place. */
  code: string;
}

type Way = Pick<Endpoint, "path" | "middleware">;

const MAX_DEPTH = 4;
export const REFUSES_STRANGERS = /\b401\b|unauthori[sz]ed|unauthenticated/i;
/** A library's code is not here to read. */
const LIBRARY_GUARD = /authenticate$|(login|jwt)_required|requires?_?(auth|login)/i;

export function endpointsOf(codebase: Codebase): Endpoint[] {
  const mounts = codebase.sources.flatMap((source) => mountsIn(codebase, source));
  const waysTo = (source: Source, depth: number): Way[] => {
    const above = depth < MAX_DEPTH ? mounts.filter(({ router }) => router === source) : [];
    const ways = above.flatMap((mount) => waysTo(mount.source, depth + 1).map((way) => below(way, mount)));
    return ways.length > 0 ? ways : [{ path: "", middleware: [] }];
  };
  const routes = codebase.sources.flatMap(routesIn).flatMap(({ source, owner, start, names, node, ...route }) => {
    const middleware = appliedBy(source, owner, start, names);
    return owner === null ? [] : { ...route, source, middleware, code: node.text() };
  });
  return [...mounts, ...routes].flatMap((each) =>
    waysTo(each.source, 0).map((way) => ({ ...each, ...below(way, each) })),
  );
}

function below(outer: Way, inner: Way): Way {
  const path = `${outer.path}/${inner.path}`.replace(/\/+/g, "/").replace(/(?<=.)\/$/, "");
  return { path, middleware: [...outer.middleware, ...inner.middleware] };
}

function mountsIn(codebase: Codebase, source: Source): (Endpoint & { router: Source | undefined })[] {
  return (source.text.includes(".use(") ? all(source, "calls") : []).flatMap((call) => {
    const [first, ...others] = call.arguments;
    const path = /^["'`](\/.*)["'`]$/.exec(first?.text() ?? "")?.[1];
    const last = others.pop();
    if (call.name !== "use" || path === undefined || !last) return [];
    const middleware = appliedBy(source, call.receiver?.text() ?? "", call.start, middlewareIn(others));
    const router = homeOf(codebase, { name: last.text(), source });
    return { source, line: call.line, method: null, path, middleware, router, code: call.node.text() };
  });
}

/** What the router was told to use before `start`, and then the route's own. */
function appliedBy(source: Source, owner: string | null, start: number, own: string[]): Middleware[] {
  const earlier = all(source, "calls").filter(
    ({ name, receiver, end, arguments: [first] }) =>
      name === "use" && receiver?.text() === owner && end <= start && !/^["'`]/.test(first?.text() ?? ""),
  );
  return [...earlier.flatMap((call) => middlewareIn(call.arguments)), ...own].map((name) => ({ name, source }));
}

/** The file that a name is imported from, or that a `require` in its place names. */
function homeOf({ sources }: Codebase, { name, source }: Middleware): Source | undefined {
  const binding = `import[^;'"]*\\b${name}\\b[^;'"]*['"].*|\\b${name}\\b[^;=]*= *require\\(.*`;
  const statement = /^\w+$/.test(name) ? (new RegExp(binding).exec(source.text)?.[0] ?? "") : name;
  const [file] = importsOf(
    source.file,
    statement,
    sources.map((each) => each.file),
  );
  return sources.find((each) => each.file === file);
}

/** Whether its code turns away a request that is not signed in. A name such as `authLimiter` does not show that. */
export function demandsLogin(codebase: Codebase, middleware: Middleware): boolean {
  const { name } = middleware;
  if (/optional/i.test(name)) return false;
  const definitions = definitionsNamed(codebase, lastName(name));
  if (definitions.length > 0)
    return definitions.every(({ source, at }) => REFUSES_STRANGERS.test(codeOf(source).slice(at.start, at.end)));
  const home = homeOf(codebase, middleware);
  return home ? !home.text.includes(`${name} =`) && REFUSES_STRANGERS.test(codeOf(home)) : LIBRARY_GUARD.test(name);
}
