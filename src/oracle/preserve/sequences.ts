import { isRecord, type Request } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import { parseJson } from "../../model/json.ts";
import { succeeded } from "../../model/trace.ts";
import { elementsOf } from "../../weaknesses/effects/html.ts";
import { distinct, textOf } from "../../weaknesses/grammar/text.ts";
import { paragraphsOf } from "../discover/documented.ts";
import { cookiesIn, DOCUMENT, fieldAt, handedOut } from "../inputs/bindings.ts";
import { displayAction } from "../inputs/display.ts";
import { keyOf } from "../inputs/keys.ts";
import { isShown } from "../inputs/input.ts";
import { type Slot, slotsOf, withValue } from "../inputs/slots.ts";
import { targetOf } from "../../http/wire.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "../search/arrival.ts";
import type { Explorer, Tried } from "../search/explorer.ts";
import { reaches } from "../search/progress.ts";
import type { Use } from "./use.ts";

const MAX_ROUND_TRIPS = 3;
/** As many as a page that is refreshed each second gets in two minutes. */
const POLLS = 120;
/** A smaller number would only repeat the probes, and a larger one is likelier a status or a port. */
const BURST = { least: 4, most: 199 };

function workingRequests(target: Target, explorer: Explorer): Tried[] {
  return explorer.reaching(target).filter(({ input, trace }) => input.action.kind === "http" && succeeded(trace));
}

/** A request that the repository shows, with the code or token that the alert's own request has just handed out. */
export function roundTrips(target: Target, explorer: Explorer): Use[] {
  const [maker] = workingRequests(target, explorer);
  const reply = maker?.input.reply;
  if (!maker || !reply || !isRecord(parseJson(reply.text))) return [];
  const handed = new Map([...handedOut(reply)].map(([where, value]) => [fieldAt(where), value]));
  const uses = explorer.tried
    .filter(({ input, trace }) => isShown(input) && input.action.kind === "http" && !reaches(trace, target))
    .flatMap(({ input }): Use[] => {
      const slot = slotsOf(input.action).find(({ name }) => handed.has(name) && name !== "id");
      if (!slot) return [];
      const action = withValue(input.action, slot, handed.get(slot.name) ?? "");
      const setup = [...maker.input.setup, { action: maker.input.action, reply }];
      const origin = `${input.origin}, takes the ${slot.name} that the alert's code hands out,`;
      return [{ input: { ...input, action, setup }, action, origin, standing: input.standing }];
    });
  return firstOfEach(uses, ({ action }) => keyOf(action)).slice(0, MAX_ROUND_TRIPS);
}

/** Where the line reads a cookie: the page that shows it, after each write that sets it anew. */
export function cookieTrips(target: Target, explorer: Explorer): Use[] {
  const shown = workingRequests(target, explorer).filter(({ input }) => isShown(input));
  const page = shown.find(({ input }) => (input.action as Request).method === "GET")?.input;
  const writes = shown.filter(({ input }) => (input.action as Request).method !== "GET");
  return firstOfEach(writes, ({ input }) => keyOf(input.action))
    .slice(0, MAX_ROUND_TRIPS)
    .flatMap(({ input: { action: write, reply, setup } }): Use[] => {
      const cookies = reply ? cookiesIn(handedOut(reply)) : {};
      if (!page || Object.keys(cookies).length === 0) return [];
      const action = { ...(page.action as Request), cookies: { ...(page.action as Request).cookies, ...cookies } };
      const input = { ...page, action, reply: undefined, setup: [...setup, { action: write, reply }] };
      return [{ input, action, standing: page.standing, origin: `${page.origin}, follows ${displayAction(write)},` }];
    });
}

/** The requests to the line that a browser makes to show one of the service's pages, all in a row. */
export function pageViews(target: Target, explorer: Explorer): Use[] {
  const working = new Map(
    workingRequests(target, explorer).map(({ input }) => [targetOf(input.action as Request), input]),
  );
  return explorer.tried.flatMap(({ input: { action, reply } }): Use[] => {
    if (action.kind !== "http" || action.method !== "GET" || !/html/.test(reply?.headers["content-type"] ?? ""))
      return [];
    const sources = elementsOf(reply?.text ?? "").flatMap(({ attrs }) => attrs.filter(({ name }) => name === "src"));
    const loaded = distinct(sources.map(({ value }) => value)).flatMap((source) => working.get(source) ?? []);
    const last = loaded.pop();
    if (!last || loaded.length === 0) return [];
    const setup = [...last.setup, ...loaded.map((earlier) => ({ action: earlier.action }))];
    const origin = `the last of ${loaded.length + 1} requests for one view of ${targetOf(action)}`;
    return [{ input: { ...last, setup }, action: { ...last.action }, origin, standing: "established" }];
  });
}

/** A number in a paragraph that names the route may be how often one visit asks for it. */
export function documentedVisits(target: Target, explorer: Explorer): Use[] {
  const input = workingRequests(target, explorer)[0]?.input;
  if (!input) return [];
  const route = `/${(input.action as Request).path
    .map(textOf)
    .filter((segment) => !/\d/.test(segment))
    .join("/")}`;
  const counts = paragraphsOf(explorer.plan.project.docs)
    .filter((paragraph) => route !== "/" && paragraph.includes(route))
    .flatMap(
      (paragraph) =>
        paragraph
          .replace(/`+[^`]*`+/g, "")
          .match(/(?<= )\d+(?= )/g)
          ?.map(Number) ?? [],
    )
    .filter((count) => count <= BURST.most);
  const most = Math.max(0, ...counts);
  if (most < BURST.least) return [];
  const setup = [...input.setup, ...Array.from({ length: most - 1 }, () => ({ action: input.action }))];
  const origin = `the last of ${most} requests in a row, a number that the docs give beside this route,`;
  return [{ input: { ...input, setup }, action: { ...input.action }, origin, standing: "plausible" }];
}

/** A limit that is meant for the line may also cover a page that has nothing to do with it, and is asked for far more. */
export function otherRoutes(target: Target, { tried }: Explorer): Use[] {
  const pages = tried.filter(
    ({ input, trace }) =>
      isShown(input) &&
      input.action.kind === "http" &&
      input.action.method === "GET" &&
      succeeded(trace) &&
      !reaches(trace, target),
  );
  return pages.slice(0, 1).map(({ input }) => ({
    input: {
      ...input,
      setup: [...input.setup, ...Array.from({ length: POLLS - 1 }, () => ({ action: input.action }))],
    },
    action: { ...input.action },
    origin: `the last of ${POLLS} requests in a row for a page that does not run the alert's line,`,
    standing: "plausible",
  }));
}

/** A write with the request that reads the same key back, since its own reply may only repeat the input. */
export function withReadBack(use: Use, { name }: Slot, { tried }: Explorer): Use[] {
  const { action, carried, input } = use;
  if (
    action.kind !== "http" ||
    action.method === "GET" ||
    !carried ||
    use.standing === "guessed" ||
    input.readBack.length > 0
  )
    return [];
  const reader = tried
    .map((other) => other.input.action)
    .filter((other) => other.kind === "http")
    .find(
      ({ method, path, query }) =>
        method === "GET" && name in query && JSON.stringify(path) === JSON.stringify(action.path),
    );
  if (!reader) return [];
  const readBack = [{ ...reader, query: { ...reader.query, [name]: carried.text } }];
  return [{ ...use, carried: undefined, input: { ...input, readBack } }];
}

/** The input with each token that a request which the repository shows hands out under its field's name. */
export function withHandedValues({ input, slot }: Arrival, { tried }: Explorer): Use[] {
  const uses = tried.flatMap(({ input: maker }): Use[] => {
    const { reply } = maker;
    const [, value] =
      (reply &&
        [...handedOut(reply)].find(([where]) =>
          where === DOCUMENT ? slot.at.join() === "body" : isShown(maker) && fieldAt(where) === slot.name,
        )) ||
      [];
    if (!value || maker.action.kind !== "http" || slot.name === "id") return [];
    const action = withValue(input.action, slot, value);
    const setup = [...maker.setup, { action: maker.action, reply }];
    return [
      {
        input: { ...input, action, setup },
        action,
        standing: isShown(maker) ? maker.standing : "plausible",
        origin: `what ${displayAction(maker.action)} hands out`,
      },
    ];
  });
  return firstOfEach(uses, ({ origin }) => origin).slice(0, MAX_ROUND_TRIPS * 2);
}
