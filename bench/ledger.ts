// Times the built command on a synthetic ledger: a report over it, a check of its chain, and an import of its export.
// Usage: npm run bundle && npx tsx bench/ledger.ts [--attempts 100000] [--ledger URL_OF_AN_EMPTY_DATABASE]
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { exampleEntries } from "../src/dashboard/example.ts";
import { withLedger } from "../src/ledger/ledger.ts";
import { packagePath } from "../src/process/installation.ts";
import { withScratch } from "../src/process/scratch.ts";

const GOAL_SECONDS = 2;
const RUNS = 5;

const { values } = parseArgs({
  options: { attempts: { type: "string", default: "100000" }, ledger: { type: "string" } },
});

function timed(name: string, runs: number, ...args: string[]): { seconds: number; output: string } {
  let output = "";
  const times = Array.from({ length: runs }, () => {
    const started = performance.now();
    output = execFileSync(process.execPath, [packagePath("dist", "cli.js"), ...args], {
      encoding: "utf8",
      maxBuffer: 2 ** 30,
    });
    return (performance.now() - started) / 1000;
  }).toSorted((a, b) => a - b);
  const seconds = times[runs >> 1] ?? 0;
  console.log(`${name}: ${seconds.toFixed(2)} s (of ${times.map((time) => time.toFixed(2)).join(", ")})`);
  return { seconds, output };
}

await withScratch(async (scratch) => {
  const location = values.ledger ?? join(scratch, "ledger.db");
  // A few assigned alerts get no attempt, so a few more are assigned.
  const entries = exampleEntries(Math.ceil(Number(values.attempts) * 1.035), 100);
  await withLedger(location, (ledger) => ledger.append(entries));
  console.log(`${entries.filter(({ type }) => type === "attempt").length} attempts, ${entries.length} events`);
  entries.length = 0;

  const planned = timed("report, with a plan", RUNS, "canary", "report", "--ledger", location);
  timed("check", 1, "ledger", "check", "--ledger", location);
  const file = join(scratch, "attempts.csv");
  writeFileSync(file, timed("export", 1, "ledger", "export", "--format", "csv", "--ledger", location).output);
  timed("import", 1, "ledger", "import", file, "--ledger", join(scratch, "copy.db"));
  const imported = timed("report, imported", RUNS, "canary", "report", "--ledger", join(scratch, "copy.db"));
  process.exitCode = Math.max(planned.seconds, imported.seconds) < GOAL_SECONDS ? 0 : 1;
});
