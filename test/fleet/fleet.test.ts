import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { generate } from "selfsigned";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { readBacklog } from "../../src/fleet/backlog.ts";
import { enqueue } from "../../src/fleet/enqueue.ts";
import { withQueue } from "../../src/fleet/queue.ts";
import { checkLedger } from "../../src/ledger/check.ts";
import { attemptRun, incident, resumption } from "../../src/ledger/events.ts";
import { withLedger } from "../../src/ledger/ledger.ts";
import { recordNamed } from "../../src/ledger/trial-entries.ts";
import { CLI, fixtrial } from "../support/cli.ts";
import { ALERTS, exampleRepository, fileWith, patchOf, SOUND } from "../support/example.ts";
import { postgresQuery, startPostgres } from "../support/postgres.ts";
import { temporaryFolder, writeFiles } from "../support/repository.ts";

const postgres = await startPostgres();
afterAll(() => postgres.stop());

const project = exampleRepository();
const head = project.branch("fix", SOUND);
const backlogOf = (...rows) => fileWith(["repo,head,patch,alerts,fixer", ...rows].join("\n"), "backlog.csv");
const abstention = `${project.dir},main,,${ALERTS},agent`;

/** Each has a folder of its own, as on another machine. */
function startWorker(ledger, ...flags) {
  const cwd = temporaryFolder();
  writeFiles(cwd, { "graphile-worker.config.js": 'require("node:fs").writeFileSync(`${__dirname}/ran`, "");' });
  const env = { ...process.env, FIXTRIAL_STATE_DIR: temporaryFolder(), TMPDIR: temporaryFolder() };
  const child = spawn(process.execPath, [CLI, "worker", "--ledger", ledger, "--drain", ...flags], { cwd, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const says = (text) => expect.poll(() => output, { timeout: 120_000, interval: 10 }).toContain(text);
  return { child, cwd, says, exited: once(child, "exit") };
}

test("a killed worker's job and a frozen one's are taken up, and each attempt is recorded exactly once", async () => {
  const ledger = await postgres.database();
  const backlog = backlogOf(
    `file://${project.dir},fix,,${ALERTS},agent`,
    `${project.dir},,${patchOf("incomplete")},${ALERTS},agent`,
    abstention,
    abstention,
  );
  const enqueued = async () => (await fixtrial(["enqueue", backlog, "--ledger", ledger, "--format", "json"])).json();
  expect(await enqueued()).toEqual({ queued: 3, finished: 0 });

  const [killed, frozen] = [startWorker(ledger), startWorker(ledger, "--silence", "2")];
  await Promise.all([
    killed.says("Started").then(() => killed.child.kill("SIGKILL")),
    frozen.says("Started").then(() => frozen.child.kill("SIGSTOP")),
  ]);
  const survivor = startWorker(ledger, "--silence", "4");
  expect(await survivor.exited).toEqual([0, null]);
  // It wakes to finish a job that another has finished meanwhile.
  frozen.child.kill("SIGCONT");
  await frozen.says("Finished");

  await withLedger(ledger, async (opened) => {
    const runs = (await opened.read(attemptRun)).map(({ body }) => body);
    expect(runs.map(({ failure_class }) => String(failure_class)).toSorted()).toEqual([
      "no_candidate",
      "null",
      "semantic_incomplete",
    ]);
    const accepted = runs.find(({ verdict }) => verdict === "accepted");
    expect(await recordNamed(opened, accepted?.record)).toMatchObject({ revisions: { base: project.base, head } });
    expect(await checkLedger(opened)).toMatchObject({ intact: true });
  });
  expect(await enqueued()).toEqual({ queued: 0, finished: 3 });
  expect(existsSync(join(survivor.cwd, "ran"))).toBe(false);
});

test("a stopped canary holds the queue, and a job that cannot run is listed with its cause", async () => {
  const ledger = await postgres.database();
  const run = (...args) => fixtrial([...args, "--format", "json"], { env: { FIXTRIAL_LEDGER: ledger } });
  const append = (entry) => withLedger(ledger, (opened) => opened.append([entry]));
  const backlog = backlogOf(`file://${project.dir},${"a".repeat(40)},,${ALERTS},agent`);
  await run("enqueue", backlog);
  await postgresQuery(ledger, "update fixtrial_queue._private_jobs set max_attempts = 1");

  await append(incident.entry({ kind: "production_impact", detail: "down" }));
  expect(await run("enqueue", backlog)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no trials are queued"),
  });
  await startWorker(ledger, "--silence", "2").exited;
  expect(await postgresQuery(ledger, "select attempts from fixtrial_queue.jobs")).toEqual([{ attempts: 0 }]);

  await append(resumption.entry({ by: "ana", reason: "mended" }));
  await startWorker(ledger, "--silence", "2").exited;
  const { code, json } = await run("queue");
  expect([code, json()]).toMatchObject([
    1,
    { waiting: 0, failed: [{ error: expect.stringContaining("Cannot fetch") }] },
  ]);
});

test("enqueueing again adds nothing to a running job, and gives a failed one new tries in its place", async () => {
  const ledger = await postgres.database();
  const backlog = backlogOf(abstention);
  const jobsAfter = async (change) => {
    await postgresQuery(ledger, `update fixtrial_queue._private_jobs set ${change}`);
    await enqueue(backlog, { ledger });
    return postgresQuery(ledger, "select key is not null as keyed, attempts from fixtrial_queue.jobs");
  };
  await enqueue(backlog, { ledger });
  expect(await jobsAfter("locked_at = now(), locked_by = 'a', attempts = 1")).toEqual([{ keyed: true, attempts: 1 }]);
  expect(await jobsAfter("locked_at = null, locked_by = null, attempts = 5")).toEqual([{ keyed: true, attempts: 0 }]);
});

test.each([
  [`${project.dir},nowhere,,${ALERTS},`, 'backlog.csv:3: No revision "nowhere"'],
  [`${project.dir},,,${ALERTS},`, "backlog.csv:3: the fix must be given as either head or patch"],
  [`${project.dir},fix,,missing.sarif,`, "backlog.csv:3: Cannot read"],
  [`https://token@127.0.0.1/acme/shop,fix,,${ALERTS},`, "backlog.csv:3: The address holds a credential"],
])("a bad row of a backlog is named (%#)", async (row, message) => {
  await expect(readBacklog(backlogOf(abstention, row))).rejects.toThrow(message);
});

test("the server's certificate is checked unless the URL opts out, for the ledger and the queue", async () => {
  const extensions = [
    {
      name: "subjectAltName",
      altNames: [
        { type: 2, value: "localhost" },
        { type: 7, ip: "127.0.0.1" },
      ],
    },
  ];
  const subject = [{ name: "commonName", value: "localhost" }];
  const { cert, private: key } = await generate(subject, { algorithm: "sha256", extensions });
  const secured = await startPostgres({ cert, key });
  onTestFinished(() => secured.stop());
  const [url, backlog] = [await secured.database(), backlogOf(abstention)];
  const authority = `sslrootcert=${fileWith(cert, "authority.pem")}`;
  const opening = (query) => [withLedger, withQueue].map((open) => () => open(`${url}&${query}`, async () => {}));

  for (const mode of ["prefer", "require", "verify-ca", "verify-full"]) {
    for (const open of opening(`sslmode=${mode}`)) await expect(open()).rejects.toThrow(/self-signed.*sslrootcert/);
  }
  for (const query of [`sslmode=require&${authority}`, "sslmode=no-verify", "sslmode=require&uselibpqcompat=true"]) {
    expect(await enqueue(backlog, { ledger: `${url}&${query}` })).toMatchObject({ queued: 1 });
  }
});
