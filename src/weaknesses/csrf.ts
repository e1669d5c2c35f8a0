import { CookieJar } from "../http/cookies.ts";
import { type Action, isRecord, type Request } from "../model/action.ts";
import { parseJson } from "../model/json.ts";
import { Reply, succeeded, type Trace } from "../model/trace.ts";
import { doubtful, isOfBase, SLOTLESS } from "./effects/faults.ts";
import { elementsOf } from "./effects/html.ts";
import { distinct, textOf } from "./grammar/text.ts";
import type { Aim, Client, Probe, Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const MAX_PAGES = 12;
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
    showsSetUp: (trace, request) => succeeded(trace) && changesState(request),
    comparable: withoutTokens,
    adapted: fromOwnPage,
    probes: (aim) => [forged(aim)],
  },
};

function changesState({ method }: Request): boolean {
  return !/^(GET|HEAD|OPTIONS)$/.test(method);
}

/** The ordinary request as a foreign page makes a browser send it: with the visitor's cookies, and no token. */
function forged({ mark, request, ordinary, added }: Aim): Probe {
  const origin = `https://${mark}.test`;
  return {
    value: "127.0.0.1",
    exact: true,
    request: { headers: { origin, referer: `${origin}/`, "sec-fetch-site": "cross-site" } },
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
async function fromOwnPage(refused: Action, { send }: Client, { constants }: Scene): Promise<Action[]> {
  if (refused.kind !== "http" || !changesState(refused)) return [];
  const route = `/${refused.path.map(textOf).join("/")}`;
  const paths = distinct([
    route,
    "/",
    ...constants.filter((text) => /^(\/[\w-]+)+$/.test(text) && !/log-?out|sign-?out|delete/i.test(text)),
  ]);
  const jar = new CookieJar();
  const sent = (): Request => ({
    ...refused,
    headers: { ...refused.headers, ...SAME_ORIGIN },
    cookies: { ...refused.cookies, ...Object.fromEntries(jar) },
  });
  const tokens: string[] = [];
  for (const path of paths.slice(0, MAX_PAGES)) {
    const [page] = (
      await send({
        ...sent(),
        method: "GET",
        path: path.split("/").filter(Boolean),
        query: {},
        encoding: "none",
        body: null,
      })
    ).replies;
    if (!page) continue;
    jar.take(page);
    const fields = refused.encoding === "json" ? undefined : hiddenFieldsOf(page, path, route);
    if (fields)
      return [
        {
          ...sent(),
          body: { ...fields, ...(isRecord(refused.body) && refused.body) },
          encoding: refused.encoding === "none" ? "form" : refused.encoding,
        },
      ];
    tokens.push(...tokensIn(page));
  }
  tokens.push(...[...jar].flatMap(([name, value]) => (TOKEN.test(name) ? decodeURIComponent(value) : [])));
  const withHeaders = (token: string): Request => ({
    ...sent(),
    headers: { ...sent().headers, ...Object.fromEntries(HEADERS.map((name) => [name, token])) },
  });
  return [...distinct(tokens).toReversed().map(withHeaders), sent()];
}

function attributesOf({ attrs }: ReturnType<typeof elementsOf>[number]): Record<string, string | undefined> {
  return Object.fromEntries(attrs.map(({ name, value }) => [name, value]));
}

/** Undefined where the page has no form for the route. */
function hiddenFieldsOf({ text }: Reply, page: string, route: string): Record<string, string> | undefined {
  const form = text
    .match(/<form\b.*?<\/form>/gis)
    ?.map((html) =>
      elementsOf(html).map(
        (element) => ({ tag: element.tagName, ...attributesOf(element) }) as Record<string, string | undefined>,
      ),
    )
    .find((elements) => elements.some(({ tag, action }) => tag === "form" && (action || page).split("?")[0] === route));
  return (
    form &&
    Object.fromEntries(form.flatMap(({ type, name, value = "" }) => (type === "hidden" && name ? [[name, value]] : [])))
  );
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
