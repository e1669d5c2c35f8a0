import type { Value } from "../model/action.ts";
import type { Reply } from "../model/trace.ts";
import { valueNamed } from "./replies.ts";

/** A request as users write it, in `fixtrial.yml` and in an access policy. */
export interface WrittenRequest {
  /** A method and a path. */
  request: string;
  headers?: Record<string, string | number | boolean> | undefined;
  json?: Value | undefined;
  form?: Record<string, string | number | boolean> | undefined;
}

/** `{{name}}` stands for what an earlier reply handed out under that name. */
export const EARLIER_VALUE = /\{\{ *([\w-]+) *\}\}/g;

export interface LoginTransport<Step> {
  /** Gives undefined when there was no reply. `values` holds what the step's `{{name}}`s stand for. */
  send(step: Step | { request: string }, values: Map<string, string>, isRedirect: boolean): Promise<Reply | undefined>;
  /** What a path is relative to. Absent in the sandbox, where the service has a loopback address of its own choice. */
  root?: URL | undefined;
}

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const KEEPS_METHOD = [307, 308];
const IN_SANDBOX = new URL("http://localhost/");

/** The requests of one login, each of which may use what the earlier replies handed out. */
export class Login<Step extends WrittenRequest> {
  /** The last redirect that was not followed, and why. It names no path, since that may hold a ticket. */
  unfollowed: string | undefined;
  readonly #replies: Reply[] = [];
  readonly #transport: LoginTransport<Step>;
  readonly #namedOrigins: string[];

  /** A redirect is followed only to the service, and to the origins that the steps themselves name. */
  constructor(steps: Step[], transport: LoginTransport<Step>) {
    this.#transport = transport;
    this.#namedOrigins = steps.map(targetOf).flatMap((target) => (URL.canParse(target) ? new URL(target).origin : []));
  }

  /** The reply to the step itself, which says whether it worked, and then those along its redirects. */
  async perform(step: Step | { request: string }): Promise<Reply[]> {
    const replies: Reply[] = [];
    const values = await this.valuesFor(step);
    for (let next: typeof step | undefined = step; next; ) {
      const reply = await this.#transport.send(next, values, replies.length > 0);
      if (!reply) break;
      replies.push(reply);
      this.remember(reply);
      next = this.#redirected(next, reply, replies.length);
    }
    return replies;
  }

  remember(reply: Reply): void {
    this.#replies.push(reply);
  }

  /** By name, the latest value of each `{{name}}` in a request. A name that no reply gave is left out. */
  async valuesFor(step: WrittenRequest): Promise<Map<string, string>> {
    const values = new Map<string, string>();
    for (const name of earlierValuesIn(step)) {
      for (const reply of this.#replies) {
        const value = await valueNamed(reply, name);
        if (value !== undefined) values.set(name, value);
      }
    }
    return values;
  }

  #redirected(step: Step | { request: string }, { status, headers }: Reply, count: number): typeof step | undefined {
    if (!REDIRECTS.includes(status) || headers.location === undefined) return undefined;
    const root = this.#transport.root ?? IN_SANDBOX;
    const prefix = root.pathname.replace(/\/$/, "");
    const written = targetOf(step);
    const from = URL.parse(written.startsWith("/") ? root.origin + prefix + written : written);
    const to = URL.parse(headers.location, from?.href);
    if (!to) return this.#stop("its redirect has no valid address");
    if (count > MAX_REDIRECTS) return this.#stop(`it redirects more than ${MAX_REDIRECTS} times`);

    const isOwn = this.#transport.root ? to.origin === root.origin : isLoopback(to);
    if (!isOwn && !this.#namedOrigins.includes(to.origin)) {
      return this.#stop(`its redirect to ${to.origin} was not followed, since the login names no request there`);
    }
    const path = isOwn && to.pathname.startsWith(`${prefix}/`) ? to.pathname.slice(prefix.length) : undefined;
    // With its braces encoded, nothing that the target wrote can be taken for a placeholder.
    const target = `${path ?? to.origin + to.pathname}${to.search}`.replace(/[{}]/g, encodeURIComponent);
    if (!KEEPS_METHOD.includes(status)) return { request: `GET ${target}` };
    if (this.#transport.root && to.origin !== from?.origin) {
      return this.#stop(`its redirect to ${to.origin} was not followed, since it would send the credentials there`);
    }
    return { ...step, request: `${step.request.split(" ")[0]} ${target}` };
  }

  #stop(reason: string): undefined {
    this.unfollowed = reason;
    return undefined;
  }
}

export function earlierValuesIn(step: WrittenRequest): Set<string> {
  return new Set(Array.from(JSON.stringify(step).matchAll(EARLIER_VALUE), ([, name = ""]) => name));
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

function targetOf({ request }: WrittenRequest): string {
  return request.replace(/^\w+ +/, "");
}
