import { CookieJar } from "../../http/cookies.ts";
import { type Action, isRecord, mapStrings, type Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import type { Reply } from "../../model/trace.ts";

/** Shorter values, such as row numbers, also occur by chance, so they are replaced only where an id belongs, or under the name that they came with. */
const DISTINCTIVE_LENGTH = 12;
/** Where a reply is one exported document, which a request may send back as its body. */
export const DOCUMENT = "document";
const COOKIE = "cookie ";
const ID_FIELD = /^path$|id$|slug$/i;

/** What a reply hands to later requests, by where it stands: `cookie sid`, `json user.id`. */
export function handedOut({ headers, text }: Reply): Map<string, string> {
  const found = new Map<string, string>();
  for (const [name, value] of new CookieJar().take({ headers })) if (value) found.set(COOKIE + name, value);
  for (const [index, segment] of (headers.location?.split(/[/?=&]/) ?? []).entries())
    found.set(`location ${index}`, segment);
  for (const [tag] of text.matchAll(/<(?:input|meta)\b[^>]{0,200}(?:csrf|xsrf|token)[^>]{0,300}>/gi)) {
    found.set(`page ${/name=["']?([\w-]+)/.exec(tag)?.[1]}`, /(?:value|content)=["']([^"']*)/.exec(tag)?.[1] ?? "");
  }
  const walk = (value: Value | undefined, path: string, depth: number): void => {
    if (isRecord(value) && depth < 3)
      for (const [key, item] of Object.entries(value)) walk(item, `${path}.${key}`, depth + 1);
    else if (/(id|slug|token|key|jwt|code|session|csrf|xsrf)$/i.test(path) && typeof value !== "object")
      found.set(`json ${path}`, `${value}`);
    // An export that is to be imported again, in whichever format this revision writes.
    else if (typeof value === "string" && /^(?=.*[A-Z])[\w+/=.:-]{24,}$/.test(value)) found.set(`page ${path}`, value);
  };
  walk(parseJson(text) ?? text.trim(), "", 0);
  if (/yaml|xml|csv|toml/.test(headers["content-type"] ?? "") && text.length >= DISTINCTIVE_LENGTH)
    found.set(DOCUMENT, text);
  return found;
}

/** The last name of a place in a reply: `id` for `json .user.id`. */
export function fieldAt(where: string): string {
  return where.replace(/.*\./, "");
}

export function cookiesIn(handed: Map<string, string>): Record<string, string> {
  const cookies = [...handed].filter(([where]) => where.startsWith(COOKIE));
  return Object.fromEntries(cookies.map(([where, value]) => [where.slice(COOKIE.length), value]));
}

/** Whether a reply hands out a token that its own request carries, which the next reply may then replace. */
export function renews(reply: Reply, request: Action): boolean {
  const sent = JSON.stringify(request);
  return [...handedOutByInput(reply).values()].some(
    (value) => value.length >= DISTINCTIVE_LENGTH && sent.includes(value),
  );
}

const handedOutBy = new WeakMap<Reply, Map<string, string>>();

/** An input's reply is looked at again for each of its probes. */
function handedOutByInput(reply: Reply): Map<string, string> {
  const handed = handedOutBy.get(reply) ?? handedOut(reply);
  handedOutBy.set(reply, handed);
  return handed;
}

/** Carries the cookies, tokens and ids of one process into requests that were learnt from another. */
export class Bindings {
  readonly #renamed = new Map<string, string>();
  readonly #otherCookies = new Map<Value, Record<string, string>>();
  readonly #fields = new Set<string>();

  /** `request` got the earlier reply. What that only repeats of its path was not handed out. */
  learn(earlier: Reply | undefined, now: Reply | undefined, request?: Action): void {
    if (!earlier || !now) return;
    const known = handedOutByInput(earlier);
    if (known.size === 0) return;
    const fresh = handedOut(now);
    for (const [where, value] of known) {
      const current = fresh.get(where);
      // A fix may keep the same thing in a cookie of another name.
      if (where.startsWith(COOKIE) && !current) this.#otherCookies.set(value, cookiesIn(fresh));
      if (!value || !current || (request?.kind === "http" && request.path.includes(value))) continue;
      this.#renamed.set(value, current);
      this.#fields.add(fieldAt(where));
    }
  }

  apply<Kind extends Action>(action: Kind): Kind {
    if (this.#renamed.size + this.#otherCookies.size === 0 || action.kind !== "http") return action;
    const others = Object.values(action.cookies).map((value) => this.#otherCookies.get(value));
    return mapStrings({ ...action, cookies: Object.assign({}, action.cookies, ...others) } as Value, (text, key) => {
      if ((ID_FIELD.test(key) || this.#fields.has(key)) && this.#renamed.has(text))
        return this.#renamed.get(text) as string;
      for (const [earlier, current] of this.#renamed) {
        if (earlier.length >= DISTINCTIVE_LENGTH && text.includes(earlier)) return text.replace(earlier, () => current);
      }
      return text;
    }) as Kind;
  }
}
