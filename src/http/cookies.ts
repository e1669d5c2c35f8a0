import type { Reply } from "../model/trace.ts";

/** One user's cookies. A run talks to one site, so their domains and paths do not matter. */
export class CookieJar extends Map<string, string> {
  take({ headers }: Pick<Reply, "headers">): this {
    for (const line of headers["set-cookie"]?.split("\n") ?? []) {
      const [, name, value = ""] = /^\s*([^=;\s]+)=([^;]*)/.exec(line) ?? [];
      if (!name) continue;
      const expires = Date.parse(/;\s*expires=([^;]+)/i.exec(line)?.[1] ?? "");
      if (/;\s*max-age=(0|-\d+)\s*(;|$)/i.test(line) || expires < Date.now()) this.delete(name);
      else this.set(name, value);
    }
    return this;
  }

  headers(): Record<string, string> {
    return this.size > 0 ? { cookie: [...this].map((pair) => pair.join("=")).join("; ") } : {};
  }
}

/** The cookies that a request's `cookie` header sends. */
export function parseCookies(header: string): CookieJar {
  const pairs = header.split(/;\s*/).filter(Boolean);
  return new CookieJar(
    pairs.map((pair) => {
      const [name = "", ...value] = pair.split("=");
      return [name, value.join("=")];
    }),
  );
}
