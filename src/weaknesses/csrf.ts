import { type Action, changesState, isRecord, type Request } from "../model/action.ts";
import { parseJson } from "../model/json.ts";
import { asksForLogin, Reply, succeeded, type Trace } from "../model/trace.ts";
import { doubtful, isOfBase, SLOTLESS } from "./effects/faults.ts";
import { elementsOf } from "./effects/html.ts";
import { attributesOf, visitBefore } from "./grammar/forms.ts";
import { distinct, textOf } from "./grammar/text.ts";
import type { Aim, Client, Probe, Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** The names under which the frameworks take a token. */
const HEADERS = ["x-csrf-token", "x-xsrf-token", "x-csrftoken", "csrf-token"];
const TOKEN = /[cx]srf|authenticity/i;
const SAME_ORIGIN = { origin: "http://localhost", referer: "http://localhost/", "sec-fetch-site": "same-origin" };

export const csrf: Weakness = {
  id: "csrf",
  title: "Cross-site request forgery",
  subtle: true,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: [],
    // A foreign page cannot make a browser send an `Authorization` header.
    concerns: ({ request }) => request !== undefined && changesState(request) && !("authorization" in request.headers),
    showsSetUp: (trace, request) => succeeded(trace) && !asksForLogin(trace.replies[0]) && changesState(request),
    guardsEveryWrite: true,
    comparable: withoutTokens,
    adapted: fromOwnPage,
    probes,
  },
};

/** From any site, from a sandboxed frame and from a site that starts like this one; then with a token that is made up. */
function probes(aim: Aim): Probe[] {
  const { mark, request, added } = aim;
  const names = distinct(["_csrf", "csrf_token", ...(added.match(/\w+/g) ?? []).filter((word) => TOKEN.test(word))]);
  const body = {
    ...Object.fromEntries(names.map((name) => [name, mark])),
    ...(isRecord(request?.body) && request.body),
  };
  const origins = [`https://${mark}.test`, "null", `http://localhost.${mark}.test`];
  return [
    ...origins.map((origin) => forged(origin, aim)),
    forged(`https://${mark}.test`, aim, request?.encoding === "none" ? { body, encoding: "form" } : { body }),
  ];
}

/** The ordinary request as a foreign page makes a browser send it, with the visitor's cookies. */
function forged(origin: string, { request, ordinary, added }: Aim, more: Partial<Request> = {}): Probe {
  return {
    value: "127.0.0.1",
    exact: true,
    request: {
      ...more,
      headers: { origin, ...(origin !== "null" && { referer: `${origin}/` }), "sec-fetch-site": "cross-site" },
    },
    async attempt(send, value, note) {
      const trace = await send(value);
      const outcome = ({ replies: [reply] }: Trace): string => `${reply?.status} ${reply?.headers.location}`;
      if (outcome(trace) !== outcome(ordinary)) {
        note("Every client now has to show that a request comes from the site's own pages.");
        return undefined;
      }
      const detail = "A request that a foreign page sends is carried out.";
      const doubt =
        Object.keys(request?.cookies ?? {}).length === 0
          ? "It needs no cookie, so it may be meant for anyone."
          : request?.encoding === "json"
            ? "A browser sends JSON to another site only where that allows it."
            : /samesite/i.test(added) && "The fix may keep the browser from sending the cookie.";
      return doubt && !isOfBase(trace) ? doubtful(`${detail} ${doubt}`) : { word: "forged", detail };
    },
  };
}

/** A visitor opens a page of the site first, and sends what that hands out. A form for the route has to hold it itself. */
async function fromOwnPage(refused: Action, client: Client, scene: Scene): Promise<Action[]> {
  if (refused.kind !== "http" || !changesState(refused)) return [];
  const { pages, cookies, form } = await visitBefore(refused, client, scene);
  const sent = {
    ...refused,
    headers: { ...refused.headers, ...SAME_ORIGIN },
    cookies: { ...refused.cookies, ...cookies },
  };
  if (form)
    return [
      {
        ...sent,
        body: { ...form.hidden, ...(isRecord(sent.body) && sent.body) },
        encoding: sent.encoding === "multipart" ? "multipart" : "form",
      },
    ];
  const inCookies = Object.entries(cookies).flatMap(([name, value]) =>
    TOKEN.test(name) ? decodeURIComponent(value) : [],
  );
  const tokens = distinct([...pages.flatMap(tokensIn), ...inCookies]).toReversed();
  return [...tokens.map((token) => ({ ...sent, headers: { ...sent.headers, ...inHeaders(token) } })), sent];
}

function inHeaders(token: string): Record<string, string> {
  return Object.fromEntries(HEADERS.map((name) => [name, token]));
}

function tokensIn({ text }: Reply): string[] {
  const data = parseJson(text);
  if (isRecord(data))
    return Object.entries(data).flatMap(([name, value]) => (TOKEN.test(name) || name === "token" ? textOf(value) : []));
  return elementsOf(text)
    .map(attributesOf)
    .flatMap(({ name = "", value, content = value }) => (TOKEN.test(name) && content) || []);
}

/** A page is bound to gain a token. */
function withoutTokens(trace: Trace): Trace {
  const bare = (text: string): string => text.replace(/<(input|meta)\b[^>]*>/gi, (tag) => (TOKEN.test(tag) ? "" : tag));
  return { ...trace, replies: trace.replies.map((reply) => ({ ...reply, text: bare(reply.text) })) };
}
