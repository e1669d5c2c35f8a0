import { type Call, type Request } from "../../model/action.ts";
import type { OracleGap } from "../../model/oracle.ts";
import { asksForLogin, eventsOf, succeeded, type Trace } from "../../model/trace.ts";
import { DESTRUCTIVE } from "../../weaknesses/grammar/pages.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { parseRequest } from "../../http/requests.ts";
import type { Exchange } from "../inputs/input.ts";
import { slotsOf, valueAt } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { logInAsExample } from "../recipe/log-in.ts";
import { documentedRequests } from "./documented-requests.ts";
import { FROM_SOURCE, isPlaceholder, isUnknown, RequestFiller } from "./requests.ts";
import { byDistance, fits, leadingTo, type Route, type Routes, routesOf } from "./routes.ts";
import type { Explorer, Tried } from "../search/explorer.ts";
import { reaches } from "../search/progress.ts";
import { followRecipe } from "../recipe/follow.ts";
import { steer } from "../search/steer.ts";
import type { Recorded } from "./recording.ts";
import { Visitor } from "./visitor.ts";

const MAX = { routes: 40, nearRoutes: 4, pages: 30, links: 40, folders: 2, steering: 200 };
const NO_SUCH_PAGE = "/no/such/page/in/here";

/** Finds requests that reach lines: from the tests, the docs, the routes in the source and the service's own links. */
export class ServiceSearch {
  readonly requests: RequestFiller;
  readonly #visitor: Visitor;
  readonly #routes: Routes;
  readonly #located = new Map<Route, Request[]>();
  /** The prefix that a file's routes turned out to have. */
  readonly #prefixes = new Map<string, string>();
  readonly #unknown = new Map<string, string>();

  private constructor(visitor: Visitor, routes: Routes) {
    this.#visitor = visitor;
    this.#routes = routes;
    this.requests = new RequestFiller(visitor);
  }

  /** Of the started service, or with `mount` of what that call gives. Adds to `gaps` where the recipe does not work. */
  static async open(
    explorer: Explorer,
    mount: Call | undefined,
    recorded: Recorded,
    target: Target,
    gaps: OracleGap[],
  ): Promise<ServiceSearch> {
    const visitor = new Visitor(explorer, mount);
    visitor.target = target;
    const told = mount ? explorer.routes.length : 0;
    if (!mount) explorer.routes.push(...eventsOf(await explorer.harness.launch("service"), "route"));
    const trace = await visitor.peek(parseRequest("GET", NO_SUCH_PAGE));
    // A handler that is mounted alone gets every path.
    const takesAnyPath = explorer.progressTo(target).blocksOnWay(trace).length > 0;
    const isAlone = mount !== undefined && explorer.routes.length === told && (takesAnyPath || mount.steps.length > 0);
    if (takesAnyPath) await visitor.visit(parseRequest("GET", "/sample"), FROM_SOURCE);
    if (trace.ending === "unstarted") return new ServiceSearch(visitor, { routes: [], prefixes: [] });
    const { sources } = explorer.plan.project;
    // What is mounted holds only a part of the project's routes.
    const near = mount ? new Map([...sources].filter(([file]) => target.flow.files.includes(file))) : sources;
    const routes = routesOf(near, explorer.routes.slice(told), isAlone ? target.place : undefined);
    const search = new ServiceSearch(visitor, routes);
    gaps.push(...(await followRecipe(visitor)));
    await search.#survey(recorded.exchanges, target, mount === undefined);
    return search;
  }

  /** What does not depend on the line: the known requests, and the pages that list the service's data. */
  async #survey(recorded: Exchange[], target: Target, hasData: boolean): Promise<void> {
    const { explorer } = this.#visitor;
    for (const exchange of recorded) await this.#visitor.repeat(exchange);
    // One survey serves every alert of a batch, and a line that sets the service up lies on no route of its own.
    const ways = explorer.plan.trials.map(({ target: line = target }) =>
      line.probing.showsSetUp ? [] : leadingTo(line, this.#routes.routes),
    );
    const documented = documentedRequests(explorer.plan.project.docs, explorer.plan.project.data).filter(
      (request) => hasData || ways.some((way) => way.length === 0 || way.some((route) => fits(route, request))),
    );
    for (const request of documented.slice(0, MAX.pages * 2)) {
      if (DESTRUCTIVE.test(`${request.method} ${request.path.map(String).join()}`)) continue;
      const hasBlanks = slotsOf(request).some((slot) => isPlaceholder(valueAt(request, slot)));
      // With only its ids filled in, it still shows a legitimate body and query.
      const isWhole = !hasBlanks || (request.encoding !== "none" && !isPlaceholder(request.body));
      await this.#visitor.visit(
        this.requests.filled(request, target, 0),
        "shown in the docs",
        isWhole ? "plausible" : "guessed",
      );
    }
    const pages = this.#routes.routes.filter(
      ({ methods, path }) =>
        (methods.length === 0 || methods.includes("GET")) && !path.includes(":") && !DESTRUCTIVE.test(path),
    );
    // Where the data comes from stand-ins, only the pages near the line are worth a visit.
    const near = pages.filter(({ file, isWhole }) => hasData || (isWhole && file === target.place.file));
    for (const route of near.slice(0, hasData ? MAX.pages : MAX.nearRoutes))
      if (!explorer.exhausted) await this.#locate(route, target);
    for (const link of distinct(explorer.tried.flatMap(linksIn)).slice(0, MAX.links)) {
      await this.#visitor.visit(parseRequest("GET", link), "linked to by the service", "established");
    }
    const folders = distinct(explorer.tried.flatMap(foldersIn));
    for (const folder of explorer.coverageOf(target).atMost(folders, MAX.folders, "search", (link) => `GET ${link}`))
      await this.#visitor.visit(parseRequest("GET", folder), "a folder that the service lists", "plausible");
  }

  /** Tries each route that may lead to the line, since a second way to one sink has to be closed as well. */
  async reach(target: Target, thorough: boolean): Promise<void> {
    const { explorer } = this.#visitor;
    this.#visitor.target = target;
    const leading = leadingTo(target, this.#routes.routes);
    // A mounted framework has told of every route that it has.
    const isTold = this.#visitor.mount !== undefined && this.#routes.routes.some(({ isWhole }) => isWhole);
    const nearby = byDistance(target, this.#routes.routes).filter(
      (route) => !leading.includes(route) && (!isTold || route.isWhole),
    );
    const stuck: Tried[] = [];
    const named = ({ methods, path }: Route): string => `${methods.join()} ${path}`.trim();
    const routes = [...explorer.coverageOf(target).atMost(leading, MAX.routes, "entry", named), ...nearby];
    for (const [index, route] of routes.slice(0, thorough ? MAX.routes : 3).entries()) {
      // Only the whole service is searched in full: what is mounted has other ways to the line.
      const further = explorer.reaching(target).length > 0 ? 1 : MAX.nearRoutes;
      if (this.#visitor.mount && index >= leading.length + further) break;
      if (explorer.exhausted) {
        // A handler that is mounted alone has no routes of its own to miss.
        const isEntry = index < leading.length && !this.#routes.isAlone;
        explorer.coverageOf(target).cut(isEntry ? "entry" : "search", named(route));
        continue;
      }
      for (const request of await this.#locate(route, target)) {
        const best = await this.requests.complete(request, target, this.requests.fieldsFor(target, route));
        if (best && !(reaches(best.trace, target) && succeeded(best.trace))) stuck.push(best);
      }
    }
    const score = (each: Tried): number => explorer.scoreOf(each, target);
    const { mount, loggedIn } = this.#visitor;
    const refused = stuck.find(({ trace }) => asksForLogin(trace.replies[0]));
    if (
      refused &&
      thorough &&
      !mount &&
      !loggedIn &&
      explorer.reaching(target).length === 0 &&
      (await logInAsExample(this.#visitor, refused))
    )
      return this.reach(target, thorough);
    // A route that takes every path is written nowhere, and shows only in how far a request to it gets.
    const others = explorer.tried.filter(({ input: { action } }) => action.kind === "http" && action.mount === mount);
    const onWay = [
      ...stuck.filter((tried) => !mount || score(tried) > 0 || (leading.length > 0 && !isUnknown(tried))),
      ...others.filter((tried) => score(tried) > 0 && !reaches(tried.trace, target)),
    ];
    const depth = ({ input }: Tried): number => (input.action as Request).path.length;
    const furthest = [...new Set(onWay)].sort((a, b) => score(b) - score(a) || depth(a) - depth(b)).slice(0, 3);
    const starts = [...explorer.reaching(target).slice(0, 2), ...furthest];
    const budget =
      thorough && explorer.reaching(target).length === 0 ? MAX.steering : MAX.steering / (thorough || !mount ? 4 : 20);
    await steer(explorer, target, starts, { budget, absent: (action) => this.requests.optionalSlots(action, target) });
  }

  /** The requests, with their parameters still blank, that the service does not treat as an unknown path. */
  async #locate(route: Route, target: Target): Promise<Request[]> {
    const known = this.#located.get(route);
    if (known) return known;
    const found: Request[] = [];
    this.#located.set(route, found);
    if (route.isWhole) {
      found.push(
        ...(route.methods.length > 0 ? route.methods : ["GET", "POST"]).map((method) =>
          parseRequest(method, route.path),
        ),
      );
      const [page] = found;
      if (page?.method === "GET") await this.#visitor.visit(this.requests.filled(page, target, 0), FROM_SOURCE);
      return found;
    }
    const prefixes = distinct([this.#prefixes.get(route.file) ?? "", ...this.#routes.prefixes]).slice(
      0,
      this.#visitor.mount && MAX.nearRoutes,
    );
    for (const method of route.methods.length > 0 ? route.methods : ["GET", "POST"]) {
      for (const prefix of prefixes) {
        const request = parseRequest(method, prefix + (prefix && route.path === "/" ? "" : route.path));
        const unknown = await this.#unknownSignature(method);
        const isKnown = (answer: Tried | undefined): boolean =>
          Boolean(answer && (answer.novel || reaches(answer.trace, target) || signatureOf(answer.trace) !== unknown));
        const tried = await this.#visitor.visit(this.requests.filled(request, target, 0), FROM_SOURCE);
        // A handler may answer a missing field just as the service answers an unknown path.
        const withFields = async (): Promise<Tried | undefined> =>
          this.requests.complete(request, target, this.requests.fieldsFor(target, route), 1);
        if (
          !isKnown(tried) &&
          (prefix !== prefixes[0] || !target.flow.files.includes(route.file) || !isKnown(await withFields()))
        )
          continue;
        found.push(request);
        // A bare slash matches every router, so it goes on to the other prefixes.
        if (/^\/(:\w+)?$/.test(route.path)) continue;
        this.#prefixes.set(route.file, prefix);
        break;
      }
    }
    return found;
  }

  async #unknownSignature(method: string): Promise<string> {
    const request = parseRequest(method, NO_SUCH_PAGE);
    if (!this.#unknown.has(method)) this.#unknown.set(method, signatureOf(await this.#visitor.peek(request)));
    return this.#unknown.get(method) as string;
  }
}

/** A reply without the path that it repeats, or the time. */
function signatureOf({ replies }: Trace): string {
  return `${replies[0]?.status} ${replies[0]?.text.replace(/\/[^\s"<]*|\d+/g, "")}`;
}

function linksIn({ input, trace }: Tried): string[] {
  if (input.action.kind !== "http" || input.action.method !== "GET" || !succeeded(trace)) return [];
  const links = [...(trace.replies[0]?.text ?? "").matchAll(/["'](\/(?!\/)[^"'\s<>\\]{1,200})["']/g)];
  return links.map(([, link = ""]) => link.replaceAll("&amp;", "&")).filter((link) => !DESTRUCTIVE.test(link));
}

/** The folders of a listing, as people type them: without the slash at the end. */
function foldersIn({ input: { action }, trace }: Tried): string[] {
  if (action.kind !== "http" || action.path.some(Boolean) || !succeeded(trace)) return [];
  const links = [...(trace.replies[0]?.text ?? "").matchAll(/href="\/?(\w[\w.-]*)\/"/g)];
  return links.map(([, name]) => `/${name}`).filter((link) => !DESTRUCTIVE.test(link));
}
