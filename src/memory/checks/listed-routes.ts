// "Authenticated: `/orders`", and a table of routes with a column that says which need a login.
import { counted } from "../../model/wording.ts";
import { proseOf } from "../facts/references.ts";
import { blankSurvey, type Check, type Claim, placeIn } from "./check.ts";
import { demandsLogin, type Endpoint, endpointsOf, REFUSES_STRANGERS } from "./endpoints.ts";

const ROUTE = /(?:\b(GET|POST|PUT|PATCH|DELETE)[`| ]+|`)(\/[\w:{}<>/.-]*)`/g;
const ACCESS_COLUMN = /auth|access|protected|login/i;
const NEEDS_LOGIN = /^(yes|required|auth(enticated)?|protected)$/;
const IS_OPEN = /^(no|none|public|unauthenticated)$/;

export const listedRoutes: Check = {
  covers: /authenticat|protect/i,
  survey(claim) {
    const { codebase } = claim.branch;
    const listed = [...claim.text.matchAll(ROUTE)];
    const [access = "", ...further] = accessStatedIn(claim);
    const needsLogin = NEEDS_LOGIN.test(access);
    if (listed.length === 0 || !(needsLogin || IS_OPEN.test(access))) return undefined;

    const endpoints = endpointsOf(codebase);
    const isGuarded = ({ middleware }: Endpoint): boolean => middleware.some((each) => demandsLogin(codebase, each));
    const survey = blankSurvey();
    const found = listed.map(([, method, path = ""]) => endpointsAt(endpoints, method, path));
    for (const endpoint of found.flat()) {
      const place = placeIn(endpoint.source, endpoint);
      // "Authenticated + Subscription" also asks for middleware of that name.
      const hasFurther = further.every((word) =>
        endpoint.middleware.some(({ name }) => name.toLowerCase().includes(word)),
      );
      // Where a route beside it names a guard, nothing above the two sees to the login.
      const isOpen =
        endpoint.method !== null &&
        !isGuarded(endpoint) &&
        endpoints.some((other) => other.source === endpoint.source && isGuarded(other));
      if (hasFurther && (needsLogin ? isGuarded(endpoint) : isOpen)) survey.followed.push(place);
      else if (needsLogin && isOpen && isBare(endpoint))
        survey.breaches.push({ ...place, detail: `${endpoint.path} asks for no login` });
      else survey.unclear.push(place);
    }
    const support = `What it lists is there (${counted(listed.length, "route")}), ${needsLogin ? "behind" : "without"} middleware that demands a login.`;
    const read = listed.map(([, , path = ""]) => path);
    return { ...survey, read, support: found.every((some) => some.length > 0) ? support : undefined };
  },
};

/** The words of the row's cell on access, or of the label before a bare list. */
function accessStatedIn({ text, lead }: Claim): string[] {
  const column = text.startsWith("|") ? lead.split("|").findIndex((title) => ACCESS_COLUMN.test(title)) : -1;
  const label = /^([^:`]*):[\s,]*$/.exec(proseOf(text))?.[1];
  const words = (column < 0 ? label : text.split("|")[column])?.toLowerCase().match(/\p{L}+/gu) ?? [];
  return words.filter((word) => !/^(routes|endpoints)$/.test(word));
}

/** People leave out a common prefix such as `/api/v1`, so the shortest path that ends so is the one meant. */
function endpointsAt(endpoints: Endpoint[], method: string | undefined, path: string): Endpoint[] {
  const plain = (written: string): string => written.replace(/\/[:{<][^/]*/g, "/*").replace(/(?<=.)\/$/, "");
  const fitting = endpoints.filter(
    (each) => (!method || each.method === method.toLowerCase()) && plain(each.path).endsWith(plain(path)),
  );
  const shortest = Math.min(...fitting.map((each) => plain(each.path).length));
  return fitting.filter((each) => plain(each.path).length === shortest);
}

/** With its handler in sight, and with nothing in it or before it that could be a check. */
function isBare({ code, middleware }: Endpoint): boolean {
  const names = middleware.map(({ name }) => name).join();
  return (
    /=>|\b(function|def)\b/.test(code) &&
    !REFUSES_STRANGERS.test(code) &&
    !/auth|session|user|token/i.test(code + names)
  );
}
