import { Octokit } from "@octokit/core";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import * as z from "zod";
import { packageVersion } from "../../process/installation.ts";
import { explain, type Failure, GitHubError } from "./errors.ts";
import type { Server } from "./server.ts";

const Client = Octokit.plugin(retry, throttling);

const TIMEOUT_MS = 120_000;
const LONGEST_WAIT_SECONDS = 120;
const MOST_WAITS = 2;

const NEXT_PAGE = /<([^<>]+)>;\s*rel="next"/;

type Query = Record<string, string | undefined>;

/** GitHub's API. Replies are checked against a schema, and every failure is a `GitHubError`. */
export class GitHub {
  readonly #octokit: InstanceType<typeof Client>;

  constructor(
    readonly server: Server,
    progress?: (text: string) => void,
  ) {
    const onLimit = (seconds: number, _request: unknown, _client: unknown, waits: number): boolean => {
      const worthWaiting = seconds <= LONGEST_WAIT_SECONDS && waits < MOST_WAITS;
      if (worthWaiting) progress?.(`Waiting ${seconds} s for GitHub's rate limit`);
      return worthWaiting;
    };
    this.#octokit = new Client({
      auth: server.token,
      baseUrl: server.api,
      userAgent: `fixtrial/${packageVersion()}`,
      request: { fetch: versionedFetch },
      throttle: { onRateLimit: onLimit, onSecondaryRateLimit: onLimit },
      retry: { retries: 2, doNotRetry: [400, 401, 403, 404, 410, 422, 429, 451] },
    });
  }

  get<T>(path: string, schema: z.ZodType<T>, query: Query = {}): Promise<T> {
    return this.#explained(`GET ${path}`, async (route) =>
      schema.parse((await this.#octokit.request(route, query)).data),
    );
  }

  /**
   * Every page, or those up to the one that makes `isEnough` true. Octokit's own paging takes a reply without a body
   * for an empty list, and follows a link to any host with the token.
   */
  list<T>(path: string, item: z.ZodType<T>, query: Query = {}, isEnough?: (items: T[]) => boolean): Promise<T[]> {
    return this.#explained(`GET ${path}`, async (route) => {
      const items: T[] = [];
      let page = await this.#octokit.request(route, { ...query, per_page: 100 });
      for (;;) {
        items.push(...z.array(item).parse(page.data));
        const next = NEXT_PAGE.exec(page.headers.link ?? "")?.[1];
        if (!next || isEnough?.(items)) return items;
        if (new URL(next).origin !== new URL(this.server.api).origin) throw new Error("a page is on another host");
        page = await this.#octokit.request(`GET ${next}`);
      }
    });
  }

  download(path: string, accept = "application/vnd.github+json"): Promise<Uint8Array> {
    const options = { headers: { accept }, request: { parseSuccessResponseBody: false } };
    return this.#explained(`GET ${path}`, async (route) => {
      const { data } = await this.#octokit.request(route, options);
      return new Uint8Array(await new Response(data).arrayBuffer());
    });
  }

  /** A POST that timed out may have gone through, so it is not repeated. */
  send<T>(method: "POST" | "PATCH", path: string, body: object, schema: z.ZodType<T>): Promise<T> {
    const options = { data: body, request: method === "POST" ? { retries: 0 } : {} };
    return this.#explained(`${method} ${path}`, async (route) =>
      schema.parse((await this.#octokit.request(route, options)).data),
    );
  }

  mutate(mutation: string, variables: Record<string, string>): Promise<unknown> {
    return this.#explained("POST /graphql", () => this.#octokit.graphql(mutation, variables));
  }

  async #explained<T>(route: string, call: (route: string) => Promise<T>): Promise<T> {
    try {
      return await call(route);
    } catch (error) {
      if (!(error instanceof z.ZodError)) throw explain(route, error as Failure, this.server);
      const at = z.core.toDotPath(error.issues[0]?.path ?? []);
      throw new GitHubError(
        `The reply to ${route} is empty or not GitHub's${at && ` (at ${at})`}. Check GH_HOST and GITHUB_API_URL, or try again.`,
        "failed",
      );
    }
  }
}

/** A redirect may leave the host, because `fetch` then drops the token. */
function versionedFetch(url: string, init: RequestInit): Promise<Response> {
  const headers = { ...(init.headers as Record<string, string>), "x-github-api-version": "2022-11-28" };
  return fetch(url, { ...init, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
}
