// Times a backlog of a few repositories through the queue and one worker, on a throw-away PostgreSQL.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratch } from "../src/process/scratch.ts";
import { startPostgres } from "../test/support/postgres.ts";
import { answerOf, assertSound, fixtrial, report, seconds } from "./measure.ts";
import { argumentsOf, service, type Trial } from "./projects.ts";

const REPOSITORIES = 4;

const postgres = await startPostgres().catch((error) => {
  if (error.code !== "ENOENT") throw error;
  console.log("enqueue, worker and queue are skipped: PostgreSQL is not installed");
  process.exit(0);
});

await withScratch(async (scratch) => {
  const trials: Trial[] = [];
  // They differ in size, since the same fix of the same commit is one attempt wherever it is found.
  for (let size = 0; size < REPOSITORIES; size++)
    trials.push(await service(join(scratch, `repo${size}`), 1, { otherFiles: size }));
  const backlog = join(scratch, "backlog.jsonl");
  writeFileSync(
    backlog,
    trials.map(({ repo, base, head, alerts }) => JSON.stringify({ repo, base, head, alerts })).join("\n"),
  );
  const ledger = ["--ledger", await postgres.database()];
  const ask = (...args: string[]) => answerOf([...args, ...ledger], scratch);

  const enqueue = async () => assert.equal((await ask("enqueue", backlog)).queued, REPOSITORIES);
  report(`enqueue, ${REPOSITORIES} repositories`, await seconds(1, enqueue));
  report("queue", await seconds(3, async () => assert.equal((await ask("queue")).waiting, REPOSITORIES)));
  const drained = await seconds(1, () => fixtrial(["worker", "--drain", ...ledger], join(scratch, "worker")));
  const { attempts } = await ask("ledger", "list");
  assert.deepEqual(
    attempts.map(({ verdict }) => verdict),
    trials.map(() => "accepted"),
  );
  const direct = await seconds(1, async () => {
    for (const trial of trials) assertSound(await answerOf(["verify", ...argumentsOf(trial)], join(scratch, "direct")));
  });
  report(`worker, ${REPOSITORIES} repositories`, drained, ["verify on each", direct]);
}).finally(() => postgres.stop());
