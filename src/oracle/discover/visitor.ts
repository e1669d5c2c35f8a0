import { type Call, isRecord, type Request } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { asksForLogin, eventsOf, succeeded, type Trace } from "../../model/trace.ts";
import { Bindings, cookiesIn, handedOut } from "../inputs/bindings.ts";
import { parseRequest } from "../../http/requests.ts";
import { shapeOf } from "../inputs/keys.ts";
import { type Exchange, isShown, type Standing } from "../inputs/input.ts";
import { valueAt, slotsOf } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { namesTestServer } from "./recording.ts";
import { groupsIn } from "./shipped-values.ts";
import type { Explorer, Tried } from "../search/explorer.ts";

const CREDENTIAL = /auth|token|key|session|csrf|xsrf|user/i;
export const ENDS_SESSION = /log-?out|sign-?out|shut-?down|reset/i;
const MAX_SETUP = 25;

/** Uses a service as one person would: it stays logged in, and remembers the writes that later requests build on. */
export class Visitor {
  readonly explorer: Explorer;
  /** Send the credentials at once, without waiting to be asked for them. */
  loggedIn = false;
  /** The line that it is looking for. */
  target: Target | undefined;
  readonly mount: Call | undefined;
  readonly #history: Exchange[] = [];
  readonly #writes = new Map<string, number>();
  /** From the values in the tests' own run to those of this one. */
  readonly #recorded = new Bindings();
  readonly #credentials: Pick<Request, "headers" | "cookies"> = { headers: {}, cookies: {} };

  constructor(explorer: Explorer, mount?: Call) {
    this.explorer = explorer;
    this.mount = mount;
  }

  /** Repeats a request of the tests. One that they expect to fail is an example, but not legitimate use. */
  async repeat({ action, reply }: Exchange): Promise<void> {
    const request = this.#recorded.apply(action as Request);
    if (request.method === "DELETE" && this.#writes.has(shapeOf(request))) return;
    const tried = await this.visit(
      request,
      "recorded in the tests",
      (reply?.status ?? 0) < 400 && !namesTestServer({ ...request, headers: {} }) ? "established" : "guessed",
    );
    this.#recorded.learn(reply, tried.trace.replies[0]);
  }

  /** Sends a request that only asks how the service answers, and is no input to build on. */
  async peek(request: Request): Promise<Trace> {
    const tried = await this.visit(request, "");
    this.explorer.forget(tried);
    return tried.trace;
  }

  async visit(given: Request, origin: string, standing: Standing = "guessed"): Promise<Tried> {
    const request = this.mount ? { ...given, mount: this.mount } : given;
    const { headers, cookies } = this.#credentials;
    const isRecorded = origin === "recorded in the tests";
    const first =
      this.loggedIn && !isRecorded
        ? { ...request, headers: { ...headers, ...request.headers }, cookies: { ...cookies, ...request.cookies } }
        : request;
    let tried = await this.#try(first, origin, standing);
    if (asksForLogin(tried.trace.replies[0]) && (standing !== "guessed" || !isRecorded)) {
      const loggedIn = {
        ...request,
        headers: { ...request.headers, ...headers },
        cookies: { ...request.cookies, ...cookies },
      };
      if (JSON.stringify(loggedIn) !== JSON.stringify(first)) tried = await this.#try(loggedIn, origin, standing);
    }
    if (!succeeded(tried.trace)) return tried;
    await this.#learn(tried);
    // The page that a write points to shows what it stored.
    const made = request.method === "GET" ? undefined : tried.input.reply?.headers.location;
    if (made && /^\/[\w/-]*\d[\w-]*$/.test(made) && !made.startsWith("//"))
      await this.visit(parseRequest("GET", made), "pointed to by the service");
    return tried;
  }

  #try(action: Request, origin: string, standing: Standing): Promise<Tried> {
    const input = { action, setup: this.#history.slice(0, MAX_SETUP), readBack: [], origin, standing };
    return this.target ? this.explorer.settle(input, this.target) : this.explorer.try(input);
  }

  async #learn({ input, trace }: Tried): Promise<void> {
    const request = input.action as Request;
    const { reply } = input;
    if (!reply || ENDS_SESSION.test(request.path.map(String).join())) return;
    const { headers, cookies } = this.#credentials;
    if (isShown(input))
      Object.assign(
        headers,
        Object.fromEntries(Object.entries(request.headers).filter(([name]) => CREDENTIAL.test(name))),
      );
    if (isShown(input)) Object.assign(cookies, request.cookies);
    const handed = [...handedOut(reply)];
    Object.assign(cookies, cookiesIn(new Map(handed)));
    for (const [where, value] of handed) {
      if (/^json .*[cx]srf/i.test(where)) headers["x-csrf-token"] = value;
      else if (/^json .*(token|jwt)$/i.test(where) && !/refresh/i.test(where))
        headers.authorization = `Bearer ${value}`;
    }

    // The reply to a write repeats the input, so only its ids are the service's own values.
    const data = parseJson(reply.text);
    // An OpenAPI document describes the service, and holds none of its data.
    const listed = groupsIn(
      isRecord(data) && "openapi" in data ? undefined : data,
      `listed by ${request.method} /${request.path.map(String).join("/")}`,
    );
    const sent = new Set(slotsOf(request).map((slot) => valueAt(request, slot)));
    this.explorer.groups.push(
      ...listed.map((group) => ({ ...group, values: group.values.filter((value) => !sent.has(value)) })),
    );

    const writes = isShown(input) && eventsOf(trace, "sql").some(({ text }) => !/^\W*(select|with)\b/i.test(text));
    const matters =
      request.method === "GET"
        ? writes || handed.some(([where]) => /^(cookie|page) /.test(where))
        : request.method !== "DELETE";
    const times = this.#writes.get(shapeOf(request)) ?? 0;
    this.#writes.set(shapeOf(request), times + 1);
    // Any login may be the one that a later request depends on. Of other writes a few are enough.
    const isLogin = handed.some(([where]) => /^cookie |token$|jwt$/i.test(where)) && isShown(input);
    if (matters && times < (isLogin ? 6 : isShown(input) ? 3 : 1)) {
      const exchange = { action: request, reply };
      this.#history.push(exchange);
      await this.explorer.harness.alreadyPlayed(exchange);
    }
  }
}
