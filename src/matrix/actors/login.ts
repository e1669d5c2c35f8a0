import { unescape } from "node:querystring";
import { CookieJar } from "../../http/cookies.ts";
import { EARLIER_VALUE, earlierValuesIn, Login } from "../../http/login.ts";
import { pick, tokensIn, valueNamed } from "../../http/replies.ts";
import { isRecord, type Value } from "../../model/action.ts";
import type { Reply } from "../../model/trace.ts";
import { leavesOf, mapText } from "../json.ts";
import { attempt, fillHeaders, type Message, messageFor, NoAnswer } from "../message.ts";
import type { Declared, LoginStep } from "../policy/schema.ts";
import { fillText, type Scope } from "../policy/templates.ts";
import { SENSITIVE_NAME, type Transcript } from "../transcript.ts";

/** Shorter cookies and fields are settings, such as a language, whose values occur everywhere. */
const MIN_SECRET = 8;

/** What one login gave: a token, cookies, a CSRF token, or several of them. */
export class Credentials {
  readonly #actor: string;
  readonly #scope: Scope;
  readonly #transcript: Transcript;
  readonly #login: Login<LoginStep>;
  readonly #jar = new CookieJar();
  #csrf: LoginStep["csrf"];
  #tokenHeaders: Record<string, string> = {};
  #pageToken: string | undefined;
  #hasToken = false;

  private constructor(actor: string, steps: LoginStep[], scope: Scope, transcript: Transcript) {
    this.#actor = actor;
    this.#scope = scope;
    this.#transcript = transcript;
    this.#login = new Login(steps, { root: transcript.root, send: (...given) => this.#send(...given) });
  }

  static async obtain(actor: string, steps: LoginStep[], scope: Scope, transcript: Transcript): Promise<Credentials> {
    const credentials = new Credentials(actor, steps, scope, transcript);
    await credentials.#logIn(steps);
    return credentials;
  }

  get csrf(): string | undefined {
    const cookie = this.#jar.get(this.#csrf?.cookie ?? "");
    return cookie === undefined ? this.#pageToken : unescape(cookie);
  }

  sign(message: Message): Message {
    const [header, csrf] = [this.#csrf?.header?.toLowerCase(), this.csrf];
    const own = { ...this.#jar.headers(), ...this.#tokenHeaders, ...(header && csrf && { [header]: csrf }) };
    return { ...message, headers: { ...own, ...message.headers } };
  }

  take(reply: Reply): void {
    this.#hide(this.#jar.take(reply).values());
  }

  async #logIn(steps: LoginStep[]): Promise<void> {
    const namesToken = steps.some(({ token, client }) => token ?? client);
    for (const [index, step] of steps.entries()) {
      const replies = await this.#perform(step, index > 0);
      const path = step.token ?? (step.client && "access_token");
      if (path) this.#takeNamedToken(step, replies, path);
      // One request that sets a cookie has said how its session travels.
      else if (!namesToken && (steps.length > 1 || this.#jar.size === 0)) this.#takeTokens(step, replies);
    }
    if (!this.#hasToken && this.#jar.size === 0) throw this.#gaveNo("cookie", "Name its token");
    // Many frameworks issue a new CSRF token at login.
    if (!this.#csrf?.cookie) await this.#fetchCsrf();
  }

  async #perform(step: LoginStep, followsAnother: boolean): Promise<Reply[]> {
    const { request, csrf, client, json, form } = step;
    for (const [key, text] of leavesOf([json ?? null, form ?? null, client ?? null])) {
      if (SENSITIVE_NAME.test(key)) this.#transcript.hide(fillText(text, this.#scope));
    }
    if (csrf) {
      this.#csrf = csrf;
      await this.#fetchCsrf();
      if (!this.csrf)
        throw new NoAnswer(`${csrf.request} gave ${this.#actor} no CSRF token. Check its field or cookie`);
    }
    const given = await this.#login.valuesFor(step);
    const missing = [...earlierValuesIn(step)].find((name) => !given.has(name));
    if (missing && followsAnother) throw this.#gaveNo(`{{${missing}}} before ${request}`, "Check its name");

    const replies = await this.#login.perform(this.#completed(step));
    const status = replies[0]?.status ?? 0;
    if (status >= 400) throw new NoAnswer(`${this.#actor} could not log in: ${request} answered ${status}`);
    return replies;
  }

  async #send(step: Declared, values: Map<string, string>, isRedirect: boolean): Promise<Reply | undefined> {
    this.#hide(values.values());
    // As placeholders they are filled in the same pass as the rest, so no value from a reply is read as one.
    const declared = mapText(step as Value, (text) =>
      text.replace(EARLIER_VALUE, (blank, name: string) => (values.has(name) ? `{earlier-reply.${name}}` : blank)),
    ) as Declared;
    const variables = { ...this.#scope.variables, "earlier-reply": Object.fromEntries(values) };
    const message = this.sign(messageFor(declared, { ...this.#scope, variables }));
    const reply = await attempt(() => this.#transcript.send(this.#actor, message, isRedirect ? "all" : "bodies"));
    if (reply instanceof NoAnswer) {
      // The page that a login ends on may well be broken. Whether the session lives is shown later.
      if (isRedirect) return undefined;
      throw reply;
    }
    this.take(reply);
    return reply;
  }

  async #fetchCsrf(): Promise<void> {
    if (!this.#csrf) return;
    const { request, field } = this.#csrf;
    for (const page of await this.#login.perform({ request })) {
      this.#pageToken = (field && (await valueNamed(page, field))) || this.#pageToken;
    }
    this.#transcript.hide(this.csrf);
  }

  #takeNamedToken(step: LoginStep, replies: Reply[], path: string): void {
    const token = replies.map((reply) => pick(reply, path)).find((value) => typeof value === "string");
    if (token === undefined) throw this.#gaveNo(path);
    this.#carry(token, step);
  }

  #takeTokens(step: LoginStep, replies: Reply[]): void {
    for (const { bearer, csrf } of replies.map(tokensIn)) {
      if (bearer) this.#carry(bearer, step);
      if (csrf && !this.#csrf) this.#tokenHeaders["x-csrf-token"] = csrf;
    }
  }

  #carry(token: string, { send }: LoginStep): void {
    this.#transcript.hide(token);
    this.#hasToken = true;
    const variables = { ...this.#scope.variables, token };
    Object.assign(this.#tokenHeaders, fillHeaders(send, { ...this.#scope, variables }));
  }

  #hide(values: Iterable<string>): void {
    for (const value of values) if (value.length >= MIN_SECRET) this.#transcript.hide(value);
  }

  #gaveNo(what: string, remedy?: string): NoAnswer {
    const { unfollowed } = this.#login;
    const ending = unfollowed ? `: ${unfollowed}` : remedy ? `. ${remedy}` : "";
    return new NoAnswer(`The login of ${this.#actor} gave no ${what}${ending}`);
  }

  /** The step with what its `client` and its `csrf` add to the request. */
  #completed(step: LoginStep): LoginStep {
    const { client, csrf, json, form, headers } = step;
    if (client) {
      // RFC 6749, 2.3.1: each part is form-encoded before the two are joined.
      const pair = [client.id, client.secret].map((part) => encodeURIComponent(fillText(part, this.#scope))).join(":");
      const authorization = `Basic ${Buffer.from(pair).toString("base64")}`;
      return { ...step, headers: { authorization, ...headers }, form: { grant_type: "client_credentials", ...form } };
    }
    if (!csrf?.field || !this.csrf) return step;
    const field = { [csrf.field]: this.csrf };
    return isRecord(json) ? { ...step, json: { ...json, ...field } } : { ...step, form: { ...form, ...field } };
  }
}
