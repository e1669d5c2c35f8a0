import { type Action, type Call, type Request, type Value } from "../../model/action.ts";
import type { OracleGap } from "../../model/oracle.ts";
import { eventsOf, succeeded } from "../../model/outcome.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { parseRequest } from "../../http/requests.ts";
import type { Exchange } from "../inputs/seed.ts";
import { type Slot, slotsOf, valueAt, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { documentedRequests } from "./documented-requests.ts";
import { type Field, fieldsIn } from "./fields.ts";
import { byDistance, fits, leadingTo, type Route, type Routes, routesOf } from "./routes.ts";
import { withDocuments } from "./documents.ts";
import type { Explorer, Tried } from "../search/explorer.ts";
import { reaches } from "../search/progress.ts";
import { guessesFor } from "../search/guesses.ts";
import { followRecipe } from "../recipe/follow.ts";
import { steer } from "../search/steer.ts";
import type { Recorded } from "./recording.ts";
import { Visitor } from "./visitor.ts";

const MAX = { routes: 40, nearRoutes: 4, pages: 30, links: 40, fields: 24, rounds: 4, steering: 200 };
const DESTRUCTIVE = /log-?out|sign-?out|shut-?down|reset|delete/i;
const NO_SUCH_PAGE = "/no/such/page/in/here";
const FROM_SOURCE = "read from the source";

/** Finds requests that reach lines: from the tests, the docs, the routes in the source and the service's own links. */
export class ServiceSearch {
  readonly #visitor: Visitor;
  readonly #routes: Routes;
  readonly #located = new Map<Route, Request[]>();
  /** The prefix that a file's routes turned out to have. */
  readonly #prefixes = new Map<string, string>();
  readonly #fields = new Map<string, Field[]>();
  readonly #unknown = new Map<string, string>();

  private constructor(visitor: Visitor, routes: Routes) {
    this.#visitor = visitor;
    this.#routes = routes;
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
    if (!mount) explorer.routes.push(...eventsOf(await explorer.lab.launch("service"), "route"));
    const { outcome } = await visitor.visit(parseRequest("GET", NO_SUCH_PAGE), FROM_SOURCE);
    // A handler that is mounted alone gets every path.
    const isAlone =
      mount !== undefined &&
      explorer.routes.length === told &&
      (explorer.progressTo(target).blocksOnWay(outcome).length > 0 || mount.steps.length > 0);
    if (outcome.ending === "unstarted") return new ServiceSearch(visitor, { routes: [], prefixes: [] });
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
    const documented = documentedRequests(explorer.plan.project.docs).filter(
      (request) => hasData || ways.some((way) => way.length === 0 || way.some((route) => fits(route, request))),
    );
    for (const request of documented.slice(0, MAX.pages * 2)) {
      if (DESTRUCTIVE.test(`${request.method} ${request.path.map(String).join()}`)) continue;
      const hasBlanks = slotsOf(request).some((slot) => isPlaceholder(valueAt(request, slot)));
      // With only its ids filled in, it still shows a legitimate body and query.
      const vouched = !hasBlanks || (request.encoding !== "none" && !isPlaceholder(request.body));
      await this.#visitor.visit(this.#filled(request, target, 0), "shown in the docs", vouched);
    }
    const pages = this.#routes.routes.filter(
      ({ methods, path }) =>
        (methods.length === 0 || methods.includes("GET")) && !path.includes(":") && !DESTRUCTIVE.test(path),
    );
    // Where the data comes from stand-ins, only the pages near the line are worth a visit.
    const near = pages.filter(({ file, isWhole }) => hasData || (isWhole && file === target.place.file));
    for (const route of near.slice(0, hasData ? MAX.pages : MAX.nearRoutes)) await this.#locate(route, target);
    for (const link of distinct(explorer.tried.flatMap(linksIn)).slice(0, MAX.links)) {
      await this.#visitor.visit(parseRequest("GET", link), "linked to by the service", true);
    }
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
    for (const [index, route] of [...leading, ...nearby].slice(0, thorough ? MAX.routes : 3).entries()) {
      // Only the whole service is searched in full: what is mounted has other ways to the line.
      if (this.#visitor.mount && index >= leading.length + MAX.nearRoutes) break;
      for (const request of await this.#locate(route, target)) {
        const best = await this.#complete(request, target, this.#fieldsFor(target, route));
        if (best && !(reaches(best.outcome, target) && succeeded(best.outcome))) stuck.push(best);
      }
    }
    const score = (each: Tried): number => explorer.scoreOf(each, target);
    const { mount } = this.#visitor;
    // A route that takes every path is written nowhere, and shows only in how far a request to it gets.
    const others = explorer.tried.filter(({ seed: { action } }) => action.kind === "http" && action.mount === mount);
    const onWay = [
      ...stuck.filter((tried) => !mount || score(tried) > 0 || (leading.length > 0 && !isUnknown(tried))),
      ...others.filter((tried) => score(tried) > 0 && !reaches(tried.outcome, target)),
    ];
    const furthest = [...new Set(onWay)].sort((a, b) => score(b) - score(a)).slice(0, 3);
    const starts = [...explorer.reaching(target).slice(0, 2), ...furthest];
    const budget =
      thorough && explorer.reaching(target).length === 0 ? MAX.steering : MAX.steering / (thorough || !mount ? 4 : 20);
    await steer(explorer, target, starts, { budget, absent: (action) => this.optionalSlots(action, target) });
  }

  /** Fields that the code reads and this request leaves out. Any of them may carry a value to the line. */
  optionalSlots(action: Action, target: Target): Slot[] {
    if (action.kind !== "http") return [];
    // What answers at the root may answer every path.
    const below: Slot[] =
      action.mount && action.path.every((segment) => segment === "")
        ? [{ at: ["path", 0], place: "path-tail", name: "" }]
        : [];
    const fields = this.#fieldsFor(target)
      .filter(({ encoding, place }) => !encoding && (place !== "body" || /json|form/.test(action.encoding)))
      .map(({ place, name }) => ({ at: [place, name], place, name }))
      .filter((slot) => valueAt(action, slot) === undefined);
    return [...below, ...fields];
  }

  /** Those that the handler reads come first. */
  #fieldsFor({ flow, place, source = place }: Target, from: { file: string; line: number } = source): Field[] {
    const { sources } = this.#visitor.explorer.plan.project;
    const handler = (sources.get(from.file) ?? "")
      .split("\n")
      .slice(Math.max(0, from.line - 2), from.line + 25)
      .join("\n");
    // The functions on the way read the fields that matter most.
    const onWay = flow.functions
      .filter(({ name }) => Number(flow.distances.get(name)) <= 1)
      .map(({ file, firstLine, lastLine }) =>
        (sources.get(file) ?? "")
          .split("\n")
          .slice(firstLine - 1, lastLine)
          .join("\n"),
      );
    const texts = [handler, ...onWay.slice(0, 3), ...flow.files.slice(0, 5).map((file) => sources.get(file) ?? "")];
    for (const text of texts) if (!this.#fields.has(text)) this.#fields.set(text, fieldsIn(text));
    return distinct(texts.flatMap((text) => this.#fields.get(text) ?? [])).slice(0, MAX.fields);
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
      if (page?.method === "GET") await this.#visitor.visit(this.#filled(page, target, 0), FROM_SOURCE);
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
          Boolean(answer && (answer.novel || reaches(answer.outcome, target) || signatureOf(answer) !== unknown));
        const tried = await this.#visitor.visit(this.#filled(request, target, 0), FROM_SOURCE);
        // A handler may answer a missing field just as the service answers an unknown path.
        const withFields = async (): Promise<Tried | undefined> =>
          this.#complete(request, target, this.#fieldsFor(target, route), 1);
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
    if (!this.#unknown.has(method))
      this.#unknown.set(method, signatureOf(await this.#visitor.visit(request, FROM_SOURCE)));
    return this.#unknown.get(method) as string;
  }

  /** Fills in every field with its likeliest value, then with its next, and gives the attempt that got furthest. */
  async #complete(request: Request, target: Target, fields: Field[], rounds = MAX.rounds): Promise<Tried | undefined> {
    const { groups } = this.#visitor.explorer;
    const score = (each: Tried): number => this.#visitor.explorer.scoreOf(each, target);
    const hasBody = !/^(GET|DELETE)$/.test(request.method);
    const encodings = distinct([...fields.flatMap(({ encoding }) => encoding ?? []), "json", "form"] as const);
    let best: Tried | undefined;
    for (let round = 0; round < rounds; round++) {
      for (const encoding of hasBody ? encodings : (["none"] as const)) {
        const filled = fields
          .filter(
            ({ place, name, encoding: own }) =>
              !own &&
              (hasBody || place !== "body") &&
              !/auth(?!or(?!i[sz]))|token|key(?!word)|^sid$|session/i.test(place === "body" ? "" : name),
          )
          .reduce(
            (draft, { place, name }) =>
              withValue(
                draft,
                { at: [place, name], place, name },
                nth(
                  guessesFor(name, target, groups).filter((guess) => place === "body" || typeof guess !== "object"),
                  round,
                ),
              ),
            {
              ...this.#filled(request, target, round),
              encoding,
              body: hasBody ? {} : null,
            } as Request,
          );
        const tried = await this.#visitWhole(withDocuments(filled, fields, target, round), request);
        if (!best || score(tried) > score(best) || (tried.novel && score(tried) === score(best))) best = tried;
        if (succeeded(tried.outcome) && (reaches(tried.outcome, target) || round > 0)) return best;
      }
    }
    return best;
  }

  /** A service that compares the whole URL knows no path with a guessed query. */
  async #visitWhole(filled: Request, { query }: Request): Promise<Tried> {
    const tried = await this.#visitor.visit(filled, FROM_SOURCE);
    const hasGuesses = filled.encoding !== "none" && Object.keys(filled.query).length > Object.keys(query).length;
    return isUnknown(tried) && hasGuesses ? this.#visitor.visit({ ...filled, query }, FROM_SOURCE) : tried;
  }

  #filled(request: Request, target: Target, round: number): Request {
    return slotsOf(request).reduce((draft, slot) => {
      const value = valueAt(request, slot);
      if (slot.place === "path-tail" || !isPlaceholder(value)) return draft;
      const name = slot.name || (value as string).replace(/\W/g, "");
      const guesses = guessesFor(name, target, this.#visitor.explorer.groups).filter(
        (guess) => typeof guess !== "object",
      );
      return withValue(draft, slot, `${nth(guesses, round) as string}`);
    }, request);
  }
}

function isUnknown({ outcome }: Tried): boolean {
  return outcome.replies[0]?.status === 404 && outcome.events.every(({ type }) => type !== "line");
}

function nth(values: Value[], index: number): Value {
  return values[Math.min(index, values.length - 1)] ?? "sample";
}

/** `:id`, `<name>`, `...`: where docs and routes leave a value open. */
function isPlaceholder(value: Value | undefined): boolean {
  return typeof value === "string" && /^(:\w+|<[\w -]+>|\{\w+\}|\.\.\.|…|\$\w+|[A-Z_]{4,})$/.test(value);
}

/** A reply without the path that it repeats, or the time. */
function signatureOf({ outcome: { replies } }: Tried): string {
  return `${replies[0]?.status} ${replies[0]?.text.replace(/\/[^\s"<]*|\d+/g, "")}`;
}

function linksIn({ seed, outcome }: Tried): string[] {
  if (seed.action.kind !== "http" || seed.action.method !== "GET" || !succeeded(outcome)) return [];
  const links = [...(outcome.replies[0]?.text ?? "").matchAll(/["'](\/(?!\/)[^"'\s<>\\]{1,200})["']/g)];
  return links.map(([, link = ""]) => link.replaceAll("&amp;", "&")).filter((link) => !DESTRUCTIVE.test(link));
}
