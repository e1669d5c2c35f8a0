import { isRecord, type Request } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import { parseJson } from "../../model/json.ts";
import { succeeded } from "../../model/outcome.ts";
import { elementsOf } from "../../weaknesses/effects/html.ts";
import { distinct, textOf } from "../../weaknesses/grammar/text.ts";
import { paragraphsOf } from "../discover/documented.ts";
import { cookiesIn, fieldAt, handedOut } from "../inputs/bindings.ts";
import { displayAction } from "../inputs/display.ts";
import { keyOf } from "../inputs/keys.ts";
import { isShown } from "../inputs/seed.ts";
import { type Slot, slotsOf, withValue } from "../inputs/slots.ts";
import { targetOf } from "../../http/wire.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "../search/arrival.ts";
import type { Explorer, Tried } from "../search/explorer.ts";
import { reaches } from "../search/progress.ts";
import type { Use } from "./use.ts";

const MAX_ROUND_TRIPS = 3;
/** A smaller number would only repeat the probes, and a larger one is likelier a status or a port. */
const BURST = { least: 4, most: 199 };

function workingRequests(target: Target, explorer: Explorer): Tried[] {
  return explorer.reaching(target).filter(({ seed, outcome }) => seed.action.kind === "http" && succeeded(outcome));
}

/** A request that the repository shows, with the code or token that the alert's own request has just handed out. */
export function roundTrips(target: Target, explorer: Explorer): Use[] {
  const [maker] = workingRequests(target, explorer);
  const reply = maker?.seed.reply;
  if (!maker || !reply || !isRecord(parseJson(reply.text))) return [];
  const handed = new Map([...handedOut(reply)].map(([where, value]) => [fieldAt(where), value]));
  const uses = explorer.tried
    .filter(({ seed, outcome }) => isShown(seed) && seed.action.kind === "http" && !reaches(outcome, target))
    .flatMap(({ seed }): Use[] => {
      const slot = slotsOf(seed.action).find(({ name }) => handed.has(name) && name !== "id");
      if (!slot) return [];
      const action = withValue(seed.action, slot, handed.get(slot.name) ?? "");
      const setup = [...maker.seed.setup, { action: maker.seed.action, reply }];
      const origin = `${seed.origin}, takes the ${slot.name} that the alert's code hands out,`;
      return [{ seed: { ...seed, action, setup }, action, origin, standing: seed.standing }];
    });
  return firstOfEach(uses, ({ action }) => keyOf(action)).slice(0, MAX_ROUND_TRIPS);
}

/** Where the line reads a cookie: the page that shows it, after each write that sets it anew. */
export function cookieTrips(target: Target, explorer: Explorer): Use[] {
  const shown = workingRequests(target, explorer).filter(({ seed }) => isShown(seed));
  const page = shown.find(({ seed }) => (seed.action as Request).method === "GET")?.seed;
  const writes = shown.filter(({ seed }) => (seed.action as Request).method !== "GET");
  return firstOfEach(writes, ({ seed }) => keyOf(seed.action))
    .slice(0, MAX_ROUND_TRIPS)
    .flatMap(({ seed: { action: write, reply, setup } }): Use[] => {
      const cookies = reply ? cookiesIn(handedOut(reply)) : {};
      if (!page || Object.keys(cookies).length === 0) return [];
      const action = { ...(page.action as Request), cookies: { ...(page.action as Request).cookies, ...cookies } };
      const seed = { ...page, action, reply: undefined, setup: [...setup, { action: write, reply }] };
      return [{ seed, action, standing: page.standing, origin: `${page.origin}, follows ${displayAction(write)},` }];
    });
}

/** The requests to the line that a browser makes to show one of the service's pages, all in a row. */
export function pageViews(target: Target, explorer: Explorer): Use[] {
  const working = new Map(
    workingRequests(target, explorer).map(({ seed }) => [targetOf(seed.action as Request), seed]),
  );
  return explorer.tried.flatMap(({ seed: { action, reply } }): Use[] => {
    if (action.kind !== "http" || action.method !== "GET" || !/html/.test(reply?.headers["content-type"] ?? ""))
      return [];
    const sources = elementsOf(reply?.text ?? "").flatMap(({ attrs }) => attrs.filter(({ name }) => name === "src"));
    const loaded = distinct(sources.map(({ value }) => value)).flatMap((source) => working.get(source) ?? []);
    const last = loaded.pop();
    if (!last || loaded.length === 0) return [];
    const setup = [...last.setup, ...loaded.map((earlier) => ({ action: earlier.action }))];
    const origin = `the last of ${loaded.length + 1} requests for one view of ${targetOf(action)}`;
    return [{ seed: { ...last, setup }, action: { ...last.action }, origin, standing: "established" }];
  });
}

/** A number in a paragraph that names the route may be how often one visit asks for it. */
export function documentedVisits(target: Target, explorer: Explorer): Use[] {
  const seed = workingRequests(target, explorer)[0]?.seed;
  if (!seed) return [];
  const route = `/${(seed.action as Request).path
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
  const setup = [...seed.setup, ...Array.from({ length: most - 1 }, () => ({ action: seed.action }))];
  const origin = `the last of ${most} requests in a row, a number that the docs give beside this route,`;
  return [{ seed: { ...seed, setup }, action: { ...seed.action }, origin, standing: "plausible" }];
}

/** A write with the request that reads the same key back, since its own reply may only repeat the input. */
export function withReadBack(use: Use, { name }: Slot, { tried }: Explorer): Use[] {
  const { action, carried, seed } = use;
  if (
    action.kind !== "http" ||
    action.method === "GET" ||
    !carried ||
    use.standing === "guessed" ||
    seed.readBack.length > 0
  )
    return [];
  const reader = tried
    .map((other) => other.seed.action)
    .filter((other) => other.kind === "http")
    .find(
      ({ method, path, query }) =>
        method === "GET" && name in query && JSON.stringify(path) === JSON.stringify(action.path),
    );
  if (!reader) return [];
  const readBack = [{ ...reader, query: { ...reader.query, [name]: carried.text } }];
  return [{ ...use, carried: undefined, seed: { ...seed, readBack } }];
}

/** The input with each token that a request which the repository shows hands out under its field's name. */
export function withHandedValues({ seed, slot }: Arrival, { tried }: Explorer): Use[] {
  const uses = tried.flatMap(({ seed: maker }): Use[] => {
    const { reply } = maker;
    const [, value] =
      (reply && isShown(maker) && [...handedOut(reply)].find(([where]) => fieldAt(where) === slot.name)) || [];
    if (!value || maker.action.kind !== "http" || slot.name === "id") return [];
    const action = withValue(seed.action, slot, value);
    const setup = [...maker.setup, { action: maker.action, reply }];
    return [
      {
        seed: { ...seed, action, setup },
        action,
        standing: maker.standing,
        origin: `what ${displayAction(maker.action)} hands out`,
      },
    ];
  });
  return firstOfEach(uses, ({ origin }) => origin).slice(0, MAX_ROUND_TRIPS * 2);
}
