import { InputError } from "../model/errors.ts";
import type { Exchange } from "../model/matrix.ts";
import type { Reply } from "../model/trace.ts";
import { escapeRegExp } from "../model/patterns.ts";
import { someOf } from "../model/wording.ts";
import { maskSecrets } from "../review/secrets.ts";
import { type Message, NoAnswer, type Send } from "./message.ts";
import type { Policy } from "./policy/schema.ts";
import { type Scope, secretsNamedIn } from "./policy/templates.ts";

const MASK = "****";
const MAX_BODY = 2000;
/** Masking a shorter text would garble every reply, and hide nothing that could not be guessed. */
const MIN_SECRET = 3;
export const SENSITIVE_NAME = /authorization|cookie|token|secret|passw|api.?key|session|[cx]srf/i;

export interface Answer extends Reply {
  /** Its place in the transcript. */
  exchange: number;
  request: Message;
}

/** The policy's secrets, which must all be set before anything is sent. */
export function secretsFor(policy: Policy, environment = process.env): Scope["environment"] {
  const named = secretsNamedIn(policy);
  const unset = new Set(
    named.filter(({ name, hasDefault }) => !hasDefault && !environment[name]).map(({ name }) => name),
  );
  if (unset.size > 0) throw new InputError(`The policy needs ${someOf([...unset], 8)} from the environment. Set each.`);
  return Object.fromEntries(named.map(({ name }) => [name, environment[name]]));
}

/** Every message goes through here, and leaves only with its secrets masked. */
export class Transcript {
  /** What the paths are relative to, when the target is deployed. */
  readonly root: URL | undefined;
  readonly #send: Send;
  readonly #secrets = new Set<string>();
  readonly #exchanges: Exchange[] = [];
  #pattern: RegExp | undefined;

  constructor(send: Send, root?: URL) {
    this.root = root;
    this.#send = send;
  }

  hide(secret: string | undefined): void {
    const text = secret?.trim() ?? "";
    if (text.length < MIN_SECRET || this.#secrets.has(text)) return;
    const forms = [
      text,
      encodeURIComponent(text),
      new URLSearchParams({ "": text }).toString().slice(1),
      JSON.stringify(text).slice(1, -1),
      Buffer.from(text).toString("base64").replace(/=+$/, ""),
    ];
    for (const form of forms) this.#secrets.add(form);
    this.#pattern = undefined;
  }

  /**
   * A login may hold secrets that the policy does not name. `bodies` leaves out both bodies and where the reply
   * redirects to, and `all` the request's target too.
   */
  async send(actor: string | null, request: Message, confidential?: "bodies" | "all"): Promise<Answer> {
    for (const [name, value] of Object.entries(request.headers)) {
      if (SENSITIVE_NAME.test(name)) this.hide(value.replace(/^\w+ /, ""));
    }
    const shown = (body: string): string => (confidential && body ? MASK : body);
    const target = confidential === "all" ? MASK : request.target;
    const noted: Exchange = {
      actor,
      request: { ...request, target, body: shown(request.body) },
      reply: null,
      error: null,
    };
    const exchange = this.#exchanges.push(noted) - 1;
    try {
      const reply = await this.#send(request);
      const headers = { ...reply.headers, ...(reply.headers.location && { location: shown(reply.headers.location) }) };
      // More than is kept, so that a secret across the cut is still masked whole.
      noted.reply = { status: reply.status, headers, body: shown(reply.text.slice(0, 4 * MAX_BODY)) };
      return { ...reply, exchange, request };
    } catch (error) {
      if (error instanceof NoAnswer) noted.error = error.message;
      throw error;
    }
  }

  /** Ask last: a token learnt late may stand in an early reply. */
  exchanges(): Exchange[] {
    const masked = <Part extends { headers: Record<string, string>; body: string }>(part: Part): Part => ({
      ...part,
      headers: Object.fromEntries(
        Object.entries(part.headers).map(([name, value]) => [
          name,
          SENSITIVE_NAME.test(name) ? MASK : this.mask(value),
        ]),
      ),
      body: maskSecrets(this.mask(part.body).slice(0, MAX_BODY)),
    });
    return this.#exchanges.map(({ actor, request, reply, error }) => ({
      actor,
      request: { ...masked(request), target: this.mask(request.target) },
      reply: reply && masked(reply),
      error: error && this.mask(error),
    }));
  }

  mask(text: string): string {
    if (this.#secrets.size === 0) return text;
    this.#pattern ??= new RegExp(
      [...this.#secrets]
        .sort((a, b) => b.length - a.length)
        .map(escapeRegExp)
        .join("|"),
      "g",
    );
    return text.replace(this.#pattern, MASK);
  }
}
