// The routes of a service as they are written. Most projects that are audited cannot be started and asked.
import { all, type Span, spanOf } from "../../syntax/outline.ts";
import { kindOf } from "../../syntax/parse.ts";
import type { Source } from "../../syntax/source.ts";

export interface Route extends Span {
  source: Source;
  path: string;
  /** The application or router that it is added to. Null for a file that is a route by where it lies. */
  owner: string | null;
}

/** "All admin routes" and "protected routes" leave it to the reader which those are. */
export const ALL_ROUTES =
  /\b(all|every|each) (new |api )?(routes?|endpoints?)\b(?! (that|which|with|under|in|for|\w+ing)\b)/i;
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
  return tree ? [{ ...spanOf(tree), line: 1, source, path: "the route", owner: null }] : added;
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
    return { ...spanOf(decorated ?? call.node), line: call.line, source, path: path || "/", owner };
  });
}
