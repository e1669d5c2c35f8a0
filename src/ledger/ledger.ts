import { type SelectQueryBuilder, sql } from "kysely";
import { sha256 } from "../model/digest.ts";
import { InputError, messageOf } from "../model/errors.ts";
import { linkAfter, type Row } from "./chain.ts";
import { connect, type Database, type Queries, type Tables } from "./database.ts";
import type { Entry, EventType, Stored, StoredOf } from "./event.ts";
import { describeLocation } from "./location.ts";
import { migrate } from "./migrations.ts";
import { certificateRemedy } from "./postgres-pool.ts";

/** Under both engines' limits on the parameters of a statement. */
const ROWS_A_STATEMENT = 500;
const EVENTS_A_PAGE = 2500;

/** An append-only, hash-chained list of events, in SQLite or PostgreSQL. */
export class Ledger {
  private constructor(
    private readonly database: Database,
    /** Without any password. */
    readonly name: string,
  ) {}

  /** `location` is a file, a PostgreSQL URL or `:memory:`. The tables are made or brought up to date. */
  static async open(location: string): Promise<Ledger> {
    const name = describeLocation(location);
    return explained(`open the ledger ${name}`, async () => {
      const database = await connect(location);
      await migrate(database).catch(async (error: unknown) => {
        await database.queries.destroy();
        throw error;
      });
      return new Ledger(database, name);
    });
  }

  /** All or nothing. Gives the entries that were new. Each document is then found under its `sha256`. */
  append(entries: Entry[], documents: string[] = []): Promise<Entry[]> {
    return explained(`write to the ledger ${this.name}`, () =>
      this.database.exclusively(async (queries) => {
        for (const content of documents) {
          await queries
            .insertInto("fixtrial_documents")
            .values({ name: sha256(content), content })
            .onConflict((conflict) => conflict.doNothing())
            .execute();
        }
        const added: Entry[] = [];
        for (let start = 0; start < entries.length; start += ROWS_A_STATEMENT) {
          added.push(...(await extendChain(queries, entries.slice(start, start + ROWS_A_STATEMENT))));
        }
        return added;
      }),
    );
  }

  /** The events of these kinds, oldest first, as they stood at one moment. */
  async read<const Kinds extends readonly EventType[]>(...kinds: Kinds): Promise<StoredOf<Kinds[number]>[]> {
    const versions = new Map(kinds.map(({ type, version }) => [type, version]));
    const types = [...versions.keys()];
    const { length } = await this.tip();
    const events = await this.query(async (queries) => {
      const pages: Stored[][] = [];
      for (const after of await pagesWith(queries, types)) {
        // Joined in the database, because a driver takes longer to hand over a row than JSON takes to parse it.
        const { joined } = await pageOf(queries, after, length)
          .where("type", "in", types)
          .select(sql<string | null>`string_agg(event, ',')`.as("joined"))
          .executeTakeFirstOrThrow();
        pages.push(JSON.parse(`[${joined ?? ""}]`) as Stored[]);
      }
      return pages.flat();
    });
    const newer = events.find(({ type, version }) => version > (versions.get(type) ?? 0));
    if (newer) throw new InputError(`A later Fixtrial wrote event ${newer.seq} of the ledger. Update to read it.`);
    return events.sort((a, b) => a.seq - b.seq) as StoredOf<Kinds[number]>[];
  }

  /** Whether an event of this kind was appended with this `once`. */
  async has(kind: EventType, once: unknown): Promise<boolean> {
    return (await this.query((queries) => knownKeys(queries, [kind.keyOf(once)]))).size > 0;
  }

  async document(name: string): Promise<string | undefined> {
    const row = await this.query((queries) =>
      queries.selectFrom("fixtrial_documents").select("content").where("name", "=", name).executeTakeFirst(),
    );
    if (!row || sha256(row.content) === name) return row?.content;
    throw new InputError(`The ledger's document ${name} was edited. Restore the ledger from a backup.`);
  }

  /** The number of events and the newest one's hash, which stands for them all. */
  tip(): Promise<{ length: number; head: string }> {
    return this.query(tipOf);
  }

  /** The stored rows up to `length`, a page at a time. */
  async *rows(length: number): AsyncGenerator<Row> {
    for (let after = 0; after < length; after += EVENTS_A_PAGE) {
      yield* await this.query((queries) => pageOf(queries, after, length).selectAll().orderBy("seq").execute());
    }
  }

  /** Rows that lie outside the chain. */
  async strayRows(): Promise<number[]> {
    const rows = await this.query((queries) =>
      queries
        .selectFrom(["fixtrial_events", "fixtrial_ledger"])
        .select("seq")
        .where((row) => row.or([row("seq", "<", 1), row("seq", ">", row.ref("length"))]))
        .execute(),
    );
    return rows.map(({ seq }) => seq);
  }

  close(): Promise<void> {
    return this.database.queries.destroy();
  }

  private query<T>(work: (queries: Queries) => Promise<T>): Promise<T> {
    return explained(`read the ledger ${this.name}`, () => work(this.database.queries));
  }
}

export async function withLedger<T>(location: string, work: (ledger: Ledger) => Promise<T>): Promise<T> {
  const ledger = await Ledger.open(location);
  try {
    return await work(ledger);
  } finally {
    await ledger.close();
  }
}

/** Where the pages start that hold any of these types, so that rare events are quick to read in a large ledger. */
async function pagesWith(queries: Queries, types: string[]): Promise<number[]> {
  const page = sql<number>`(seq - 1) / ${sql.lit(EVENTS_A_PAGE)}`.as("page");
  const rows = await queries.selectFrom("fixtrial_events").select(page).distinct().where("type", "in", types).execute();
  return rows.map((row) => row.page * EVENTS_A_PAGE).toSorted((a, b) => a - b);
}

function pageOf(
  queries: Queries,
  after: number,
  length: number,
): SelectQueryBuilder<Tables, "fixtrial_events", object> {
  const last = Math.min(length, after + EVENTS_A_PAGE);
  return queries.selectFrom("fixtrial_events").where("seq", ">", after).where("seq", "<=", last);
}

async function extendChain(queries: Queries, entries: Entry[]): Promise<Entry[]> {
  const known = await knownKeys(
    queries,
    entries.map(({ key }) => key),
  );
  const fresh = entries.filter(({ key }) => !known.has(key) && known.add(key));
  if (fresh.length === 0) return fresh;

  let { length, head } = await tipOf(queries);
  const recorded_at = new Date().toISOString();
  const rows = fresh.map(({ type, version, key, at = recorded_at, body }): Row => {
    const seq = ++length;
    const event = JSON.stringify({ seq, type, version, at, body } satisfies Stored);
    head = linkAfter(head, { seq, type, key, recorded_at, event });
    return { seq, type, key, recorded_at, event, hash: head };
  });
  await queries.insertInto("fixtrial_events").values(rows).execute();
  await queries.updateTable("fixtrial_ledger").set({ length, head }).execute();
  return fresh;
}

async function knownKeys(queries: Queries, keys: string[]): Promise<Set<string>> {
  const rows = await queries.selectFrom("fixtrial_events").select("key").where("key", "in", keys).execute();
  return new Set(rows.map(({ key }) => key));
}

function tipOf(queries: Queries): Promise<{ length: number; head: string }> {
  return queries.selectFrom("fixtrial_ledger").select(["length", "head"]).executeTakeFirstOrThrow();
}

async function explained<T>(action: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof InputError) throw error;
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    const remedy = certificateRemedy(error) ?? "Check it, or name another with --ledger or FIXTRIAL_LEDGER.";
    throw new InputError(`Cannot ${action} (${cause}). ${remedy}`);
  }
}
