// "Every route uses `requireLogin`", for middleware, decorators and headers.
import { escapeRegExp } from "../../model/patterns.ts";
import { counted } from "../../model/wording.ts";
import { definitionsNamed } from "../../review/conventions/helpers.ts";
import { all, type Call, holds, type Span } from "../../syntax/outline.ts";
import type { Source } from "../../syntax/source.ts";
import { codeOf } from "../../syntax/tokens.ts";
import { helpersIn, lastName, withoutWarnings } from "../facts/names.ts";
import { blankSurvey, type Check, type Claim, linesMatching, placeIn, type Survey } from "./check.ts";
import { demandsLogin, type Endpoint, endpointsOf, REFUSES_STRANGERS } from "./endpoints.ts";
import { securityHeaders } from "./measures.ts";
import { ALL_ROUTES, OPEN_BY_NATURE, type Route, routesIn } from "./routes.ts";

const ROUTES = /\b(routes?|endpoints?|handlers?)\b/i;
const PROTECTED = /\b(protected|authenticated) (routes|endpoints)\b/i;
const HEADER = /\b(X(-[A-Z]\w*)+|Content-Security-Policy|Strict-Transport-Security)\b/g;

export const guardedRoutes: Check = {
  covers: /auth|login|csrf|rate.?limit|permission|protect/i,
  async survey(claim) {
    const { text, own } = claim;
    const headers = withoutWarnings(text).match(HEADER) ?? [];
    const names = ROUTES.test(text) ? [...helpersIn(text).map(lastName), ...headers] : [];
    const routes = names.length > 0 ? own.sources.flatMap(routesIn) : [];
    const guards = names.filter((name) => routes.some((route) => isBehind(route, name)));
    if (guards.length === 0) return routes.length > 0 ? unusedGuard(claim, names) : undefined;

    const survey = blankSurvey();
    const isEither = /\bor\b/.test(text);
    const isCertain =
      ALL_ROUTES.test(text) &&
      !isAppliedElsewhere(claim, routes, guards) &&
      !(await isSetElsewhere(claim, routes, headers));
    const endpoints = PROTECTED.test(text) ? endpointsOf(claim.branch.codebase) : [];
    // A rule for protected routes says nothing of one that has no protection.
    const isOpen = ({ source, line }: Route): boolean => {
      const ways = endpoints.filter((each) => each.source === source && each.line === line);
      const isFree = ({ code, middleware }: Endpoint): boolean =>
        !REFUSES_STRANGERS.test(code) && !middleware.some((each) => demandsLogin(claim.branch.codebase, each));
      return ways.length > 0 && ways.every(isFree);
    };
    for (const route of routes) {
      const place = placeIn(route.source, route);
      const present = guards.filter((name) => isBehind(route, name)).length;
      if (present >= (isEither ? 1 : guards.length)) survey.followed.push(place);
      else if (isCertain && present === 0 && isMeant(route, text))
        survey.breaches.push({ ...place, detail: `${route.path} lacks ${guards.join(", ")}` });
      else if (!isOpen(route)) survey.unclear.push(place);
    }
    const which = endpoints.length > 0 ? "shows a login" : "was found";
    const support = `Every route that ${which} (${counted(survey.followed.length, "route")}) has ${guards.join(isEither ? " or " : " and ")}.`;
    return {
      ...survey,
      read: guards,
      support: own.isAllParsed && guards.length === names.length ? support : undefined,
    };
  },
};

/** A guard that routes must use, and that the code names only where it defines it. */
function unusedGuard({ text, branch: { codebase } }: Claim, names: string[]): Survey | undefined {
  const isUnused = (name: string): boolean => {
    const [home] = definitionsNamed(codebase, name);
    const lines = linesMatching(codebase.sources, wordPattern([name]));
    return home !== undefined && lines.length === 1;
  };
  const unused = /\b(must|always)\b/i.test(text) && !/\b(if|when|or)\b/i.test(text) ? names.find(isUnused) : undefined;
  return unused === undefined
    ? undefined
    : { ...blankSurvey(), refutation: `${unused} is defined, and nothing uses it.` };
}

/** "Every API route" leaves out the pages, and a rule about logins the route that gives one. */
function isMeant({ source, path }: Route, text: string): boolean {
  if (/auth|login|session/i.test(text) && OPEN_BY_NATURE.test(path)) return false;
  return !/\bapi (route|endpoint)/i.test(text) || /\bapi\b/.test(`${source.file} ${path}`);
}

function isBehind(route: Route, guard: string): boolean {
  const { source, owner, start } = route;
  const calls = all(source, "calls");
  const mounts = calls.filter((call) => isMount(call) && call.receiver?.text() === owner && call.end <= start);
  // A whole file also names what it only imports.
  const own = owner === null ? [...calls, ...all(source, "literals")] : [route];
  return source.text.includes(guard) && [...own, ...mounts].some((span) => mentions(source, span, [guard]));
}

/** Middleware for all the routes that are added later, and not for those below one path. */
function isMount({ name, arguments: [first] }: Call): boolean {
  return /^use$/i.test(name) && !/^["'`]/.test(first?.text() ?? "");
}

/** A guard that is mounted on a path, wrapped or called by a handler may stand before routes that do not name it. */
function isAppliedElsewhere({ branch: { codebase } }: Claim, routes: Route[], guards: string[]): boolean {
  return codebase.sources
    .filter(({ text }) => guards.some((name) => text.includes(name)))
    .some((source) => {
      const mountsOthers = routes.some((route) => route.source !== source && codebase.imports(source, route.source));
      const calls = all(source, "calls").filter((call) => mountsOthers || !isMount(call));
      const lists = all(source, "bindings").filter(({ value }) => value.text().startsWith("["));
      return [...calls, ...lists].some(
        (span) =>
          mentions(source, span, guards) && !routes.some((route) => route.source === source && holds(route, span)),
      );
    });
}

/** A host's settings or a library may add headers to every reply. */
async function isSetElsewhere({ whole }: Claim, routes: Route[], headers: string[]): Promise<boolean> {
  const others = headers.length > 0 ? (await whole.texts()).read : [];
  return others.some(
    ({ file, text }) => securityHeaders.trace.test(text) && !routes.some(({ source }) => source.file === file),
  );
}

function mentions(source: Source, { start, end }: Span, names: string[]): boolean {
  return wordPattern(names).test(codeOf(source).slice(start, end));
}

function wordPattern(names: string[]): RegExp {
  return new RegExp(`(?<![\\w$])(${names.map(escapeRegExp).join("|")})(?![\\w$])`);
}
