import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import Sqlite from "libsql";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { linkAfter } from "../../src/ledger/chain.ts";
import { checkLedger } from "../../src/ledger/check.ts";
import { defineEvent } from "../../src/ledger/event.ts";
import { attemptRun, decision } from "../../src/ledger/events.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { readAttempts } from "../../src/ledger/tracked.ts";
import { sha256 } from "../../src/model/digest.ts";
import { CLI, fixtrial } from "../support/cli.ts";
import { fileWith } from "../support/example.ts";
import { attemptOf, named, tried } from "../support/ledger.ts";
import { postgresQuery, startPostgres } from "../support/postgres.ts";
import { temporaryFolder } from "../support/repository.ts";

const postgres = await startPostgres();
afterAll(() => postgres.stop());

const ENGINES = [
  {
    engine: "SQLite",
    create: async () => join(temporaryFolder(), "ledger.db"),
    execute: async (file, text) => void new Sqlite(file).exec(text),
    unguard: (table) => `drop trigger ${table}_no_update; drop trigger ${table}_no_delete;`,
    isWriting: async (file) => existsSync(`${file}-journal`),
  },
  {
    engine: "PostgreSQL",
    create: () => postgres.database(),
    execute: postgresQuery,
    unguard: (table) => `drop trigger ${table}_append_only on ${table};`,
    isWriting: async (url) =>
      (
        await postgresQuery(
          url,
          "select 1 from pg_locks where relation = 'fixtrial_events'::regclass and mode = 'RowExclusiveLock'",
        )
      ).length > 0,
  },
];

const linesOf = (ids) => fileWith(ids.map((id) => JSON.stringify(attemptOf(id))).join("\n"), "attempts.jsonl");

async function open(location) {
  const ledger = await Ledger.open(location);
  onTestFinished(() => ledger.close());
  return ledger;
}

describe.each(ENGINES)("on $engine", ({ create, execute, unguard, isWriting }) => {
  test("events come back in order, with their text as it was, and each key only once", async () => {
    const ledger = await open(await create());
    const odd = "'); drop table x; -- \0 \ud800 ü 😀 \"],[";
    const keyed = attemptRun.entry(attemptOf(odd), { once: 1 });
    expect(await ledger.append([keyed, keyed, ...named(2600).flatMap((id) => tried(id))], ["a record"])).toHaveLength(
      2601,
    );
    expect(
      await ledger.append([keyed, decision.entry({ attempt_id: odd, decision: "approved" })], ["a record"]),
    ).toHaveLength(1);

    const attempts = await readAttempts(ledger);
    expect(attempts.map(({ attempt }) => attempt.attempt_id)).toEqual([odd, ...named(2600)]);
    expect(attempts[0].decision?.seq).toBe(2602);
    expect(await ledger.document(sha256("a record"))).toBe("a record");
    expect(await checkLedger(ledger)).toMatchObject({ intact: true, events: 2602 });
  });

  test("an append that fails part of the way leaves nothing", async () => {
    const ledger = await open(await create());
    const unwritable = { ...tried("last")[0], body: { number: 1n } };
    await expect(ledger.append([...named(600).flatMap((id) => tried(id)), unwritable], ["x"])).rejects.toThrow(
      "Cannot write",
    );
    expect([await readAttempts(ledger), await ledger.document(sha256("x"))]).toEqual([[], undefined]);
  });

  test("a new kind of event needs no migration, and a later version of one is refused, not misread", async () => {
    const location = await create();
    const ledger = await open(location);
    const taught = (version) => defineEvent("taught", z.object({ fact: z.string() }), version);
    await ledger.append([...tried("a"), taught(2).entry({ fact: "use safeJoin" })]);
    expect(await readAttempts(ledger)).toHaveLength(1);
    expect(await ledger.read(taught(2))).toMatchObject([{ seq: 2, body: { fact: "use safeJoin" } }]);
    await expect(ledger.read(taught(1))).rejects.toThrow("Update");

    await execute(location, "update fixtrial_ledger set version = 99");
    await expect(Ledger.open(location)).rejects.toThrow("of version 99. Update Fixtrial");
  });

  test("changes are refused, and each is found once the guard is taken off", async () => {
    const location = await create();
    const ledger = await open(location);
    await ledger.append([...tried("a", { record: sha256("r") }), ...named(4).flatMap((id) => tried(id))], ["r"]);
    const { head } = await ledger.tip();
    await expect(execute(location, "delete from fixtrial_events")).rejects.toThrow("append-only");
    await expect(execute(location, "update fixtrial_documents set content = ''")).rejects.toThrow("append-only");
    await execute(location, unguard("fixtrial_events") + unguard("fixtrial_documents"));
    const faultAfter = async (text, anchor?) => {
      await execute(location, text);
      return (await checkLedger(ledger, anchor)).fault;
    };

    expect(await faultAfter("update fixtrial_documents set content = 'edited'")).toContain(
      "record of event 1 was changed",
    );
    expect(await faultAfter("delete from fixtrial_documents")).toContain("record of event 1 was removed");
    expect(await faultAfter("insert into fixtrial_events values (0, 'x', 'x', '', '{}', '')")).toContain(
      "outside the chain",
    );
    expect(await faultAfter("delete from fixtrial_events where seq in (0, 5)")).toBe(
      "The events after 4 were removed.",
    );
    const covered = "update fixtrial_ledger set length = 4, head = (select hash from fixtrial_events where seq = 4)";
    expect(await faultAfter(covered, head)).toContain("cut short or written anew");
    expect(await faultAfter("delete from fixtrial_events where seq = 3")).toBe("Event 3 was removed.");
    expect(await faultAfter("update fixtrial_events set type = 'hidden' where seq = 2")).toContain(
      "Event 2 was changed",
    );
    const edit = "update fixtrial_events set event = replace(event, 'xss', 'sql') where seq = 1";
    expect(await faultAfter(edit)).toContain("Event 1 was changed");
    expect(await fixtrial(["ledger", "check", "--ledger", location])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("tampered"),
    });
  });

  test("writers that start together on a new ledger record each attempt exactly once", async () => {
    const location = await create();
    const files = ["w", "x", "y"].map((own) => linesOf([...named(200, "shared"), ...named(100, own)]));
    const inProcess = named(3, "p").map(async (id) => (await open(location)).append(tried(id)));
    const runs = await Promise.all(
      files.map((file) => fixtrial(["ledger", "import", file, "--ledger", location, "--format", "json"])),
    );
    await Promise.all(inProcess);

    expect(runs.reduce((sum, { json }) => sum + json().added, 0)).toBe(500);
    expect(await checkLedger(await open(location))).toMatchObject({ intact: true, events: 503 });
  });

  test("a writer that is killed in its transaction leaves the ledger as it was, and unlocked", async () => {
    const location = await create();
    const ledger = await open(location);
    await ledger.append(tried("before"));
    const child = spawn(process.execPath, [CLI, "ledger", "import", linesOf(named(8000)), "--ledger", location]);
    const exited = once(child, "exit");
    while (child.exitCode === null && !(await isWriting(location))) await pause(2);
    child.kill("SIGKILL");
    expect(await exited).toEqual([null, "SIGKILL"]);

    await ledger.append(tried("after"));
    expect(await checkLedger(ledger)).toMatchObject({ intact: true, events: 2 });
  });
});

test("the chain's hash never changes, or stored ledgers would no longer check", () => {
  expect(linkAfter("p", { seq: 1, type: "t", key: "k", recorded_at: "r", event: "{}" })).toBe(
    sha256("p\n1\nt\nk\nr\n{}"),
  );
  expect(attemptRun.keyOf("a")).toBe(sha256('["attempt","a"]').slice(0, 32));
});

test("a ledger that cannot be opened is named in one line, without its password", async () => {
  const url = (await postgres.database()).replace("postgres@localhost/", "postgres:hunter2@localhost/no");
  const file = join(temporaryFolder(), "notes.txt");
  writeFileSync(file, "These are my notes, and not a database at all.");
  for (const location of [url, file]) {
    const { code, stderr } = await fixtrial(["ledger", "list", "--ledger", location]);
    expect(stderr).toMatch(/^fixtrial: Cannot open the ledger [^\n]+\n$/);
    expect([code, stderr.includes("hunter2")]).toEqual([2, false]);
  }
});
