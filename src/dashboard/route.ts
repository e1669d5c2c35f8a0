import { DIMENSIONS } from "../canary/report/dimensions.ts";

export const PAGES = ["overview", "attempts", "attempt", "record"] as const;
const PARAMETERS = [...DIMENSIONS, "scope", "stage", "failure_class", "from", "id"] as const;

export type Query = Partial<Record<(typeof PARAMETERS)[number], string>>;

export interface Route {
  page: (typeof PAGES)[number];
  query: Query;
}

/** How pages refer to one another, which is all that differs between the server and the export. */
export interface Links {
  to(page: Route["page"], query?: Query): string;
  /** An export has a file for each page, so it cannot offer every combination of filters. */
  combinesFilters: boolean;
}

/** In a fixed order, so that one page has one address. */
export function searchOf(query: Query): string {
  const present = PARAMETERS.flatMap((name): [string, string][] =>
    query[name] === undefined ? [] : [[name, query[name]]],
  );
  return new URLSearchParams(present).toString();
}

export function routeOf({ pathname, searchParams }: URL): Route | undefined {
  const page = pathname === "/" ? "overview" : PAGES.find((name) => pathname === `/${name}`);
  const present = PARAMETERS.filter((name) => searchParams.has(name));
  return page && { page, query: Object.fromEntries(present.map((name) => [name, searchParams.get(name)])) };
}
