// Times `verify` through the command, the library and the MCP server, beside what plain CI spends on both revisions.
// Further trials of sound fixes may be given as a JSON file: [{ "repo", "base", "head", "alerts" }].
// A trial's "other" names a different sound fix, which is verified first to fill the cache.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { packagePath } from "../src/process/installation.ts";
import { withScratch } from "../src/process/scratch.ts";
import { answerOf, assertSound, CLI, execute, fixtrial, median, report, seconds } from "./measure.ts";
import { argumentsOf, library, service, type Trial } from "./projects.ts";

const PEAK_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** Both revisions one after the other, each in a checkout with its dependencies installed. */
async function plainCi({ repo, base, head }: Trial): Promise<number> {
  const script = "npm run build --if-present && npm run test --if-present";
  let total = 0;
  for (const revision of [head, base]) {
    await execute(["git", "checkout", "--quiet", revision], { cwd: repo });
    total += await seconds(1, () => execute(["sh", "-c", script], { cwd: repo }));
  }
  return total;
}

await withScratch(async (scratch) => {
  let states = 0;
  const peaks: number[] = [];
  const verify = async (trial: Trial, state = join(scratch, `state${states++}`)) => {
    const argv = [process.execPath, "--import", PEAK_MEMORY, CLI, "verify", ...argumentsOf(trial), "--format", "json"];
    const { stdout, stderr } = await execute(argv, { env: { FIXTRIAL_STATE_DIR: state } });
    peaks.push(Number(/^peak (\d+)/m.exec(stderr)?.[1]) / 1024);
    assertSound(JSON.parse(stdout));
    return state;
  };
  /** Each run has a state folder of its own, which has seen only the other fix. */
  const afterOther = async (runs: number, trial: Trial) => {
    const filled: string[] = [];
    while (filled.length < runs) filled.push(await verify({ ...trial, head: trial.other ?? trial.head }));
    return seconds(runs, (run) => verify(trial, filled[run]));
  };

  const one = await service(join(scratch, "one"), 1);
  const cold = await seconds(3, () => verify(one));
  report("verify, cold, sound fix", cold, ["plain CI", await plainCi(one)]);
  report("verify, another fix for the same alert", await afterOther(3, one), ["cold", cold]);
  const batch = await service(join(scratch, "batch"), 25);
  report("verify, 25 alerts", await seconds(1, () => verify(batch)), ["one alert", cold]);
  const routed = await service(join(scratch, "routed"), 1, { getOnly: true });
  const routedCold = await seconds(3, () => verify(routed));
  report("verify, cold, routes that take GET only", routedCold, ["plain CI", await plainCi(routed)]);
  const routedBatch = await service(join(scratch, "routed-batch"), 25, { getOnly: true });
  report("verify, 25 alerts, routes that take GET only", await seconds(1, () => verify(routedBatch)), [
    "one alert",
    routedCold,
  ]);
  const large = await service(join(scratch, "large"), 1, { otherFiles: 5000 });
  report("verify, 5,000 files", await seconds(1, () => verify(large)), ["plain CI", await plainCi(large)]);
  const small = await library(join(scratch, "library"));
  report("verify, a library", await seconds(3, () => verify(small)));

  const entry = await import(packagePath("dist", "index.js"));
  const inProcess = await seconds(3, (run) =>
    entry.verify({ ...one, stateDir: join(scratch, `entry${run}`) }).then(assertSound),
  );
  report("verify, cold, through the library entry", inProcess, ["the command", cold]);
  const client = new Client({ name: "bench", version: "1" });
  const env = { PATH: process.env.PATH ?? "", FIXTRIAL_STATE_DIR: join(scratch, "mcp") };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", "--repo", one.repo], env }),
  );
  for (const name of ["verify", "triage"]) {
    const call = async () => {
      const result = await client.callTool({
        name,
        arguments: { base: one.base, head: one.head, alerts: basename(one.alerts) },
      });
      if (result.isError) throw new Error(JSON.stringify(result.content));
    };
    report(`${name}, first call through MCP`, await seconds(1, call));
  }
  await client.close();
  const state = join(scratch, "recorded");
  const { record } = await answerOf(["verify", ...argumentsOf(one)], state);
  const replay = async () => assert.ok((await answerOf(["replay", record, "--repo", one.repo], state)).repeated);
  report("replay", await seconds(3, replay), ["cold", cold]);
  report("report, as HTML", await seconds(3, () => fixtrial(["report", record, "--format", "html"], state)));

  const given: Trial[] = process.argv[2] ? JSON.parse(readFileSync(process.argv[2], "utf8")) : [];
  const ratios = { cold: [] as number[], again: [] as number[] };
  for (const trial of given) {
    const [first, again, plain] = [
      await seconds(1, () => verify(trial)),
      await afterOther(1, trial),
      await plainCi(trial),
    ];
    report(`verify, cold, ${basename(join(trial.repo, ".."))}/${basename(trial.repo)}`, first, ["plain CI", plain]);
    ratios.cold.push(first / plain);
    ratios.again.push(again / first);
  }
  if (given.length > 0) {
    console.log(
      `Median of ${given.length}: ${median(ratios.cold).toFixed(2)} times plain CI; with a filled cache, ${median(ratios.again).toFixed(2)} of cold`,
    );
  }
  console.log(`Peak memory of Fixtrial's own process: ${Math.max(...peaks).toFixed(0)} MB`);
});
