import { fillHeaders, messageFor, NoAnswer } from "../message.ts";
import type { Actor, Declared } from "../policy/schema.ts";
import type { Scope, Variables } from "../policy/templates.ts";
import type { Answer, Transcript } from "../transcript.ts";
import { Credentials } from "./login.ts";

/** A request that has succeeded for this actor and would not for a stranger. */
export interface Witness {
  declared: Declared;
  variables: Variables;
  succeeds(answer: Answer): boolean;
}

/** Sends requests as one actor, and logs in again when the session has lapsed. */
export class Session {
  witness: Witness | undefined;
  readonly #name: string | null;
  readonly #actor: Partial<Actor>;
  readonly #shared: Scope;
  readonly #transcript: Transcript;
  #credentials: Promise<Credentials> | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(name: string | null, actor: Partial<Actor>, shared: Scope, transcript: Transcript) {
    this.#name = name;
    this.#actor = actor;
    this.#shared = shared;
    this.#transcript = transcript;
  }

  scope(variables: Variables = {}): Scope {
    const { environment, variables: captured } = this.#shared;
    return { environment, variables: { actor: this.#name, ...captured, ...this.#actor.with, ...variables } };
  }

  send(declared: Declared, variables: Variables = {}): Promise<Answer> {
    if (!this.#actor.login) return this.#sendOnce(declared, variables);
    // One at a time, as in a browser tab: cookies may change with each reply, and a lapse needs only one new login.
    const answer = this.#turn.then(() => this.#sendRenewing(declared, variables));
    this.#turn = answer.catch(() => {});
    return answer;
  }

  /** A refused login is kept too, so that a wrong password is tried once and locks no account. */
  async logIn(): Promise<Credentials | undefined> {
    const { login } = this.#actor;
    if (login) this.#credentials ??= Credentials.obtain(this.#name ?? "", login, this.scope(), this.#transcript);
    return this.#credentials;
  }

  /** Whether the witness still succeeds, after a new login if need be. */
  async isAlive(): Promise<boolean> {
    const { witness } = this;
    return witness !== undefined && witness.succeeds(await this.send(witness.declared, witness.variables));
  }

  async #sendRenewing(declared: Declared, variables: Variables): Promise<Answer> {
    const answer = await this.#sendOnce(declared, variables);
    if (!(await this.#hasLapsed(declared, answer))) return answer;
    this.#credentials = undefined;
    const again = await this.#sendOnce(declared, variables);
    if (this.witness && (await this.#hasLapsed(declared, again))) {
      throw new NoAnswer(`The session of ${this.#name} does not last, even after a new login`);
    }
    return again;
  }

  /** A lapsed session may be answered just like a denial, so only the witness can tell them apart. */
  async #hasLapsed({ graphql }: Declared, { status, text }: Answer): Promise<boolean> {
    if (status < 300 && !(graphql !== undefined && text.includes('"errors"'))) return false;
    const { witness } = this;
    return witness ? !witness.succeeds(await this.#sendOnce(witness.declared, witness.variables)) : status === 401;
  }

  async #sendOnce(declared: Declared, variables: Variables): Promise<Answer> {
    const credentials = await this.logIn();
    const scope = this.scope({ csrf: credentials?.csrf ?? "", ...variables });
    const plain = messageFor(declared, scope);
    const message = { ...plain, headers: { ...fillHeaders(this.#actor.headers, scope), ...plain.headers } };
    const answer = await this.#transcript.send(this.#name, credentials?.sign(message) ?? message);
    credentials?.take(answer);
    return answer;
  }
}
