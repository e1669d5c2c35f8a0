import type { Pool } from "pg";

/** Connections to the PostgreSQL server that a URL names. */
export async function openPool(url: string): Promise<Pool> {
  const { default: pg } = await import("pg");
  // The driver checks the certificate in these modes too, but warns on each start that its next version will not.
  const connectionString = /[?&]uselibpqcompat=true(&|$)/.test(url)
    ? url
    : url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/g, "verify-full");
  const pool = new pg.Pool({ connectionString, max: 4, connectionTimeoutMillis: 15_000 });
  // A connection that drops is replaced, and a query that was using it fails by itself.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

/** What to do, if a connection failed because the server's certificate was not trusted. */
export function certificateRemedy(error: unknown): string | undefined {
  if (!/CERT|LEAF_SIGNATURE/.test(String((error as NodeJS.ErrnoException | undefined)?.code))) return undefined;
  return "Use the host name in the server's certificate, and add its authority to the URL as sslrootcert=FILE. sslmode=no-verify skips the check.";
}
