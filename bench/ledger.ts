// Times the built command on a synthetic ledger: reports, the dashboard, a check of its chain, and an import of its export.
// Usage: npm run bundle && npx tsx bench/ledger.ts [--attempts 100000] [--ledger URL_OF_AN_EMPTY_DATABASE]
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { exampleEntries } from "../src/dashboard/example.ts";
import { withLedger } from "../src/ledger/ledger.ts";
import { withScratch } from "../src/process/scratch.ts";
import { answerOf, CLI, fixtrial, report, seconds } from "./measure.ts";

const GOAL_SECONDS = 2;
const RUNS = 5;

const { values } = parseArgs({
  options: { attempts: { type: "string", default: "100000" }, ledger: { type: "string" } },
});

async function timeDashboard(ledger: string, attempt: string): Promise<void> {
  const server = spawn(process.execPath, [CLI, "dashboard", "--port", "0", "--ledger", ledger], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    let url = "";
    const start = async () => {
      const { value } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
      url = /http:\S+/.exec(value)?.[0] ?? assert.fail("The dashboard did not start");
    };
    report("dashboard, start-up", await seconds(1, start));
    // Each is visited once, since the server keeps what it has worked out.
    for (const [name, path, expected] of [
      ["overview", "", "Funnel"],
      ["overview of one class", "?alert_class=xss", "Funnel"],
      ["list of attempts", "attempts", "attempt?id="],
      ["one attempt", `attempt?id=${attempt}`, "Tried"],
    ]) {
      const visit = async () => assert.ok((await (await fetch(url + path)).text()).includes(expected), name);
      report(`dashboard, ${name}`, await seconds(1, visit));
    }
  } finally {
    server.kill();
  }
}

await withScratch(async (scratch) => {
  const location = values.ledger ?? join(scratch, "ledger.db");
  // A few assigned alerts get no attempt, so a few more are assigned.
  const entries = exampleEntries(Math.ceil(Number(values.attempts) * 1.035), 100);
  await withLedger(location, (ledger) => ledger.append(entries));
  const attempts = entries.filter(({ type }) => type === "attempt").length;
  console.log(`A ledger of ${attempts} attempts, ${entries.length} events`);
  entries.length = 0;

  const timed = async (command: string, runs: number, args: string[], check: (answer) => boolean, note = "") => {
    const time = await seconds(runs, async () =>
      assert.ok(check(await answerOf([...command.split(" "), ...args], scratch)), command),
    );
    report(command + note, time);
    return time;
  };
  const own = ["--ledger", location];
  const countsAll = ({ overall }) => overall.attempts === attempts;
  const planned = await timed("canary report", RUNS, own, countsAll, ", with a plan");
  await timed("canary status", 1, own, ({ assigned }) => assigned.length >= attempts);
  await timed("canary rates", 1, own, ({ rates }) => rates.length > 0);
  await timed("ledger check", 1, own, ({ intact }) => intact);
  await timed("ledger list", 1, own, ({ total }) => total === attempts);
  const newest = (await answerOf(["ledger", "list", ...own], scratch)).attempts[0].attempt_id;
  await timed("ledger show", 1, [newest, ...own], ({ events }) => events.length > 0);
  await timeDashboard(location, newest);

  const [file, copy] = [join(scratch, "attempts.csv"), ["--ledger", join(scratch, "copy.db")]];
  const exporting = async () =>
    writeFileSync(file, (await fixtrial(["ledger", "export", "--format", "csv", ...own], scratch)).stdout);
  report("ledger export", await seconds(1, exporting));
  await timed("ledger import", 1, [file, ...copy], ({ rows }) => rows === attempts);
  const imported = await timed("canary report", RUNS, copy, countsAll, ", imported");
  process.exitCode = Math.max(planned, imported) < GOAL_SECONDS ? 0 : 1;
});
