// "Every route checks the session", with no guard named. A word in a route is too little for `holds`.
import { escapeRegExp } from "../../model/patterns.ts";
import type { Source } from "../../syntax/source.ts";
import { FORBIDS } from "../facts/clauses.ts";
import { blankSurvey, type Check, type Claim, linesMatching, placeIn } from "./check.ts";
import { HEDGES, type Measure, ROUTE_MEASURES } from "./measures.ts";
import { ALL_ROUTES, MIDDLEWARE_FILE, OPEN_BY_NATURE, routesIn } from "./routes.ts";

export const protectedRoutes: Check = {
  covers: /auth|verif|csrf|rate.?limit/i,
  survey(claim) {
    const { text, topic, own, whole, branch } = claim;
    const measure = ROUTE_MEASURES.find(({ prose }) => prose.test(text));
    if (!measure || !ALL_ROUTES.test(text) || FORBIDS.test(text) || HEDGES.test(topic)) return undefined;
    // Only a file that is a route holds all of that route's code.
    const routes = own.sources.flatMap(routesIn).filter(({ owner }) => owner === null);
    if (routes.length === 0) return undefined;
    const traced = new Set(linesMatching(branch.codebase.sources, measure.trace).map(({ source }) => source));
    const having = routes.filter(({ source }) => traced.has(source));
    const survey = { ...blankSurvey(), followed: having.map((route) => placeIn(route.source, route)) };
    // Where most routes see to it themselves, or some do and there is no middleware, nothing before them does.
    const hasMiddleware = whole.files.some((file) => MIDDLEWARE_FILE.test(file));
    const isUpToRoutes = having.length > (hasMiddleware ? routes.length / 2 : 1);
    for (const route of routes.filter((each) => !having.includes(each))) {
      const { source } = route;
      const isDoubtful =
        !isUpToRoutes ||
        OPEN_BY_NATURE.test(source.file) ||
        [...traced].some((other) => branch.codebase.imports(source, other)) ||
        isNamedByMiddleware(claim, measure, source);
      if (isDoubtful) survey.unclear.push(placeIn(source, route));
      else survey.breaches.push({ ...placeIn(source, route), detail: `the route shows no ${measure.name}` });
    }
    return survey;
  },
};

function isNamedByMiddleware({ whole }: Claim, { trace }: Measure, { file }: Source): boolean {
  const folders = file.split("/").slice(0, -1);
  return whole.sources
    .filter((source) => MIDDLEWARE_FILE.test(source.file) && trace.test(source.text))
    .some(({ text }) => folders.some((folder) => new RegExp(`["'\`]/${escapeRegExp(folder)}\\b`).test(text)));
}
