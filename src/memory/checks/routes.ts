// The routes of a service as they are written. Most projects that are audited cannot be started and asked.
import { all, partsOf, type Span, spanOf } from "../../syntax/outline.ts";
import { kindOf, type SyntaxNode } from "../../syntax/parse.ts";
import type { Source } from "../../syntax/source.ts";

export interface Route extends Span {
  source: Source;
  path: string;
  /** The application or router that it is added to. Null for a file that is a route by where it lies. */
  owner: string | null;
  /** In lower case, as the call that adds it is named. */
  method: string;
  /** Its own middleware, decorators and dependencies. */
  names: string[];
}

/** "All admin routes" and "protected routes" leave it to the reader which those are. */
export const ALL_ROUTES =
  /\b(all|every|each) (new |api )?(routes?|endpoints?)\b(?! (that|which|with|under|in|for|files?|modules?|groups?|\w+ing)\b)/i;
/** Nobody means these by "every route". */
export const OPEN_BY_NATURE = /auth|log.?in|sign.?(in|up)|register|health|webhook|public/i;
const ADDS_ROUTE = /^(get|post|put|patch|delete|all|route)$/i;
const ROUTER = /app|router|routes|server|fastify|^(r|e|mux)$/i;
/** As Next.js, SvelteKit, Netlify and Vercel place them. */
const ROUTE_FILE =
  /(^|\/)(app\/(.*\/)?route|pages\/api\/.*|routes\/(.*\/)?\+server|netlify\/functions\/[^/]+)\.\w+$|^api\/[^/_][^/]*\.\w+$/;
const EXPORTS_HANDLER =
  /export default|module\.exports\s*=|\b(exports\.|export .*\b)(handler|GET|POST|PUT|PATCH|DELETE)\b/;
/** Those frameworks run these before every route. */
export const MIDDLEWARE_FILE = /(^|\/)(_?middleware|hooks\.server)\.\w+$|(^|(^|\/)src\/)proxy\.\w+$/;

/** A route's span takes in its middleware and its handler. */
export function routesIn(source: Source): Route[] {
  const added = /\.(get|post|put|patch|delete|all|route)\(\s*["'`]/i.test(source.text) ? addedIn(source) : [];
  const tree = added.length === 0 && ROUTE_FILE.test(source.file) && EXPORTS_HANDLER.test(source.text) && source.tree();
  return tree
    ? [{ ...spanOf(tree), line: 1, source, path: "the route", owner: null, method: "all", names: [] }]
    : added;
}

/** By a call or a decorator that takes the path. */
function addedIn(source: Source): Route[] {
  return all(source, "calls").flatMap((call) => {
    const path = /^["'`](\/.*|)["'`]$/.exec(call.arguments[0]?.text() ?? "")?.[1];
    const owner = call.receiver?.text() ?? "";
    if (path === undefined || !ADDS_ROUTE.test(call.name)) return [];
    const parent = call.node.parent();
    const decorated = parent && kindOf(parent) === "decorator" ? parent.parent() : null;
    if (!decorated && (call.arguments.length < 2 || !ROUTER.test(owner))) return [];
    const names = decorated
      ? (decorated.text().match(/(?<=^\s*@|Depends\()[\w.]+/gm) ?? [])
      : middlewareIn(call.arguments.slice(1, -1));
    const method = call.name.toLowerCase();
    return { ...spanOf(decorated ?? call.node), line: call.line, source, path: path || "/", owner, method, names };
  });
}

/** `guard`, `guard(option)` and a list of such. */
export function middlewareIn(values: SyntaxNode[]): string[] {
  return values.flatMap((value) =>
    kindOf(value) === "array" ? middlewareIn(partsOf(value)) : (/^[\w$.]+/.exec(value.text()) ?? []),
  );
}
