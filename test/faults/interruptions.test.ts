import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { open as openFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { readIntactRecord } from "../../src/record/store.ts";
import { CLI, fixtrial } from "../support/cli.ts";
import { temporaryFolder } from "../support/repository.ts";
import { FLAWED, onProbe, project, SOUND } from "./notes.ts";

test("runs that share a new state folder, and kills at any moment, leave it whole", async () => {
  const notes = project();
  const env = { ...process.env, ...notes.env };
  const sound = `--head=${notes.branch("sound", { "server.js": SOUND })}`;
  const open = `--head=${notes.branch("open", { "server.js": `${FLAWED}\nhandle.version = 2;` })}`;

  const started = performance.now();
  const together = await Promise.all([notes.verify(sound), notes.verify(open)]);
  const duration = performance.now() - started;
  expect(together.map(({ result }) => result)).toEqual(["accepted", "semantic_incomplete"]);

  for (const [signal, share] of [
    ["SIGTERM", 0.3],
    ["SIGKILL", 0.2],
    ["SIGKILL", 0.7],
  ] as const) {
    const child = spawn(process.execPath, [CLI, ...notes.verifyArgs, open], { env, stdio: "ignore" });
    const ended = once(child, "close");
    await Promise.race([ended, sleep(duration * share)]);
    child.kill(signal);
    expect((await ended)[0]).not.toBe(0);
    await expect.poll(notes.strays, { timeout: 20_000 }).toEqual([]);
    if (signal !== "SIGKILL") expect(readdirSync(env.TMPDIR)).toEqual([]);
  }

  expect((await notes.verify(sound)).result).toBe("accepted");
  expect(await fixtrial(["ledger", "check"], { env })).toMatchObject({ code: 0 });
  const records = join(notes.stateDir, "records");
  const kept = readdirSync(records).filter((name) => name.endsWith(".json"));
  expect(new Set(kept.map((name) => readIntactRecord(join(records, name)).verdict))).toEqual(
    new Set(["accepted", "rejected"]),
  );
});

test("triage leaves signals to the kernel, which does not wait for synchronous work", async () => {
  const notes = project();
  // The alerts never arrive, so the command is blocked in a read.
  const alerts = join(notes.env.TMPDIR, "alerts.sarif");
  execFileSync("mkfifo", [alerts]);
  const head = notes.branch("fix", { "server.js": SOUND });
  const child = spawn(process.execPath, [CLI, "triage", `--repo=${notes.dir}`, `--head=${head}`, `--alerts=${alerts}`]);
  const writer = await openFile(alerts, "w");
  child.kill("SIGTERM");
  expect(await once(child, "close")).toEqual([null, "SIGTERM"]);
  await writer.close();
});

test("without a sandbox, an interrupted run still ends the service", async () => {
  const notes = project();
  const probed = join(temporaryFolder(), "probed");
  const head = notes.branch("fix", {
    "server.js": onProbe(`fs.writeFileSync("${probed}", ""); await new Promise(() => {});`),
  });
  const args = [CLI, ...notes.verifyArgs, `--head=${head}`, "--sandbox=none"];
  const child = spawn(process.execPath, args, { env: { ...process.env, ...notes.env }, stdio: "ignore" });
  await expect.poll(() => existsSync(probed), { timeout: 60_000 }).toBe(true);
  expect(notes.strays().join()).toContain("server.js");
  child.kill("SIGINT");
  await expect.poll(notes.strays, { timeout: 20_000 }).toEqual([]);
});
