import { unescape } from "node:querystring";
import { isRecord } from "../../model/action.ts";
import type { Reply } from "../../model/outcome.ts";
import { leavesOf } from "../json.ts";
import { fillHeaders, type Message, messageFor, NoAnswer, pick } from "../message.ts";
import type { Declared, Login } from "../policy/schema.ts";
import { fillText, type Scope } from "../policy/templates.ts";
import { SENSITIVE_NAME, type Transcript } from "../transcript.ts";
import { CookieJar } from "./cookies.ts";

/** Shorter cookies are settings, such as a language, whose values occur everywhere. */
const MIN_SECRET_COOKIE = 8;

/** What one login gave: a token, cookies, a CSRF token, or several of them. */
export class Credentials {
  readonly #login: Login;
  readonly #transcript: Transcript;
  readonly #jar = new CookieJar();
  #tokenHeaders: Record<string, string> = {};
  #pageToken: string | undefined;

  private constructor(login: Login, transcript: Transcript) {
    this.#login = login;
    this.#transcript = transcript;
  }

  static async obtain(actor: string, login: Login, scope: Scope, transcript: Transcript): Promise<Credentials> {
    const credentials = new Credentials(login, transcript);
    await credentials.#logIn(actor, scope);
    return credentials;
  }

  get csrf(): string | undefined {
    const cookie = this.#jar.get(this.#login.csrf?.cookie ?? "");
    return cookie === undefined ? this.#pageToken : unescape(cookie);
  }

  sign(message: Message): Message {
    const [header, csrf] = [this.#login.csrf?.header?.toLowerCase(), this.csrf];
    const own = { ...this.#jar.headers(), ...this.#tokenHeaders, ...(header && csrf && { [header]: csrf }) };
    return { ...message, headers: { ...own, ...message.headers } };
  }

  take(reply: Reply): void {
    this.#jar.take(reply);
    for (const value of this.#jar.values()) if (value.length >= MIN_SECRET_COOKIE) this.#transcript.hide(value);
  }

  async #logIn(actor: string, scope: Scope): Promise<void> {
    const { request, csrf, client, token: tokenPath = client && "access_token", json, form } = this.#login;
    for (const [key, text] of leavesOf([json ?? null, form ?? null, client ?? null])) {
      if (SENSITIVE_NAME.test(key)) this.#transcript.hide(fillText(text, scope));
    }
    const send = async (declared: Declared): Promise<Reply> => {
      const reply = await this.#transcript.send(actor, this.sign(messageFor(declared, scope)), true);
      this.take(reply);
      return reply;
    };
    const fetchCsrf = async (): Promise<void> => {
      const page = csrf && (await send({ request: csrf.request }));
      this.#pageToken = (page && csrf.field && (await csrfIn(page, csrf.field))) || this.#pageToken;
      this.#transcript.hide(this.csrf);
    };

    await fetchCsrf();
    if (csrf && !this.csrf)
      throw new NoAnswer(`${csrf.request} gave ${actor} no CSRF token. Check its field or cookie`);
    const reply = await send(this.#loginRequest(scope));
    if (reply.status >= 400) throw new NoAnswer(`${actor} could not log in: ${request} answered ${reply.status}`);
    const token = tokenPath && pick(reply, tokenPath);
    if (typeof token === "string") {
      this.#transcript.hide(token);
      this.#tokenHeaders = fillHeaders(this.#login.send, { ...scope, variables: { ...scope.variables, token } });
    } else if (tokenPath || this.#jar.size === 0) {
      throw new NoAnswer(`The login of ${actor} gave ${tokenPath ? `no ${tokenPath}` : "no cookie. Name its token"}`);
    }
    // Many frameworks issue a new CSRF token at login.
    if (!csrf?.cookie) await fetchCsrf();
  }

  #loginRequest(scope: Scope): Declared {
    const login = this.#login;
    const { client, csrf, json, form, headers } = login;
    if (client) {
      // RFC 6749, 2.3.1: each part is form-encoded before the two are joined.
      const pair = [client.id, client.secret].map((part) => encodeURIComponent(fillText(part, scope))).join(":");
      const authorization = `Basic ${Buffer.from(pair).toString("base64")}`;
      return { ...login, headers: { authorization, ...headers }, form: { grant_type: "client_credentials", ...form } };
    }
    if (!csrf?.field || !this.csrf) return login;
    const field = { [csrf.field]: this.csrf };
    return isRecord(json) ? { ...login, json: { ...json, ...field } } : { ...login, form: { ...form, ...field } };
  }
}

async function csrfIn(page: Reply, field: string): Promise<string | undefined> {
  const inJson = pick(page, field);
  if (typeof inJson === "string") return inJson;
  const nodes = (await import("parse5")).parse(page.text).childNodes;
  for (const node of nodes) {
    if (!("attrs" in node)) continue;
    const { name, value, content } = Object.fromEntries(node.attrs.map((each) => [each.name, each.value]));
    if (name === field) return value ?? content;
    nodes.push(...node.childNodes);
  }
  return undefined;
}
