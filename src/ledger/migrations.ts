import { sql } from "kysely";
import { InputError } from "../model/errors.ts";
import type { Database, Queries } from "./database.ts";

/** Version N is reached by the first N of these. Released steps are never edited: add another. */
const MIGRATIONS: ((database: Database) => string[])[] = [
  (database) => [
    `create table fixtrial_events (seq integer primary key, type text not null, key text not null unique,
      recorded_at text not null, event text not null, hash text not null)`,
    "create index fixtrial_events_by_type on fixtrial_events (type, seq)",
    "create table fixtrial_documents (name text primary key, content text not null)",
    ...database.appendOnly("fixtrial_events"),
    ...database.appendOnly("fixtrial_documents"),
    "insert into fixtrial_ledger values (0, 0, '')",
  ],
];

/** A ledger that is up to date is only read, so a reader needs no right to write. */
export async function migrate(database: Database): Promise<void> {
  if ((await versionOf(database.queries).catch(() => 0)) === MIGRATIONS.length) return;
  await database.exclusively(async (queries) => {
    await sql`create table if not exists fixtrial_ledger
      (version integer not null, length integer not null, head text not null)`.execute(queries);
    const version = await versionOf(queries);
    if (version > MIGRATIONS.length) {
      throw new InputError(`The ledger is of version ${version}. Update Fixtrial to use it.`);
    }
    for (const statement of MIGRATIONS.slice(version).flatMap((step) => step(database))) {
      await sql.raw(statement).execute(queries);
    }
    await queries.updateTable("fixtrial_ledger").set({ version: MIGRATIONS.length }).execute();
  });
}

async function versionOf(queries: Queries): Promise<number> {
  return (await queries.selectFrom("fixtrial_ledger").select("version").executeTakeFirst())?.version ?? 0;
}
