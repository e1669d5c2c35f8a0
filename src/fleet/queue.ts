import { createRequire } from "node:module";
import { parse } from "node:path";
import type * as Graphile from "graphile-worker";
import type pg from "pg";
import { describeLocation, isPostgres } from "../ledger/location.ts";
import { certificateRemedy, openPool } from "../ledger/postgres-pool.ts";
import { InputError, messageOf } from "../model/errors.ts";

export const TASK = "trial";
export const SCHEMA = "fixtrial_queue";

export interface Queue {
  graphile: typeof Graphile;
  pool: pg.Pool;
  options: Graphile.SharedOptions;
}

interface QueuedJob {
  id: string;
  key: string;
  state: "waiting" | "running" | "failed";
  last_error: string | null;
}

export interface QueueStatus {
  waiting: number;
  running: number;
  /** Out of tries. */
  failed: { job: string; error: string }[];
}

/** The queue lives beside the ledger, so a fleet needs nothing but one database. */
export function fleetLedger(named: string | undefined): string {
  const location = named || process.env.FIXTRIAL_LEDGER;
  if (location && isPostgres(location)) return location;
  throw new InputError("A fleet shares a PostgreSQL ledger. Give its postgres:// URL as --ledger or FIXTRIAL_LEDGER.");
}

export async function withQueue<T>(connectionString: string, work: (queue: Queue) => Promise<T>): Promise<T> {
  const graphile = loadGraphile();
  const pool = await openPool(connectionString);
  const options = { pgPool: pool, schema: SCHEMA, logger: new graphile.Logger(() => () => {}) };
  try {
    await migrate({ graphile, pool, options }).catch((error: unknown) => {
      const remedy = certificateRemedy(error) ?? "Check that the user may create a schema.";
      throw new InputError(
        `Cannot open the queue in ${describeLocation(connectionString)} (${messageOf(error)}). ${remedy}`,
      );
    });
    return await work({ graphile, pool, options });
  } finally {
    await pool.end();
  }
}

/** One at a time: workers that start together on an empty database would collide in making the schema. */
async function migrate({ graphile, pool, options }: Queue): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query("select pg_advisory_lock(hashtext($1))", [SCHEMA]);
    await graphile.runMigrations(options);
  } finally {
    client.release(true);
  }
}

export async function queuedJobs({ pool }: Queue): Promise<QueuedJob[]> {
  // A job without a key has been replaced by another, and matters only while it runs.
  const { rows } = await pool.query<QueuedJob>(
    `select id, key, last_error, case when locked_at is not null then 'running'
      when attempts >= max_attempts then 'failed' else 'waiting' end as state from ${SCHEMA}.jobs
      where key is not null or locked_at is not null order by id`,
  );
  return rows;
}

export async function queueStatus(queue: Queue): Promise<QueueStatus> {
  const rows = await queuedJobs(queue);
  const inState = (name: QueuedJob["state"]): QueuedJob[] => rows.filter(({ state }) => state === name);
  return {
    waiting: inState("waiting").length,
    running: inState("running").length,
    failed: inState("failed").map(({ key, last_error }) => ({ job: key, error: last_error ?? "Its workers died." })),
  };
}

/** On loading, the library runs any configuration script in or above the current folder, which may be a stranger's. */
function loadGraphile(): typeof Graphile {
  const here = process.cwd();
  process.chdir(parse(here).root);
  try {
    return createRequire(import.meta.url)("graphile-worker") as typeof Graphile;
  } finally {
    process.chdir(here);
  }
}
