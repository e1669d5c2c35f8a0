import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import { CLI, fixtrial } from "../support/cli.ts";
import { ALERTS, exampleRepository, fileWith, patchOf, scanOf, SOUND } from "../support/example.ts";
import { alert, observations, recordOf, seen } from "../support/observations.ts";
import { temporaryFolder } from "../support/repository.ts";

test("every command's help has an example", () => {
  const leaves = (command) => (command.commands.length > 0 ? command.commands.flatMap(leaves) : [command]);
  for (const command of leaves(createProgram())) {
    let help = "";
    command.configureOutput({ writeOut: (part) => (help += part) }).outputHelp();
    expect(help, command.name()).toMatch(/Examples?:\n.*fixtrial /);
  }
});

test("help exits 0, and no command at all is misuse", async () => {
  expect((await fixtrial(["--help"])).code).toBe(0);
  expect((await fixtrial([])).code).toBe(2);
});

describe("bad input gets one line with the cause and the remedy, and exit code 2", () => {
  const repository = exampleRepository();
  repository.branch("fix", SOUND);
  const shallow = temporaryFolder();
  repository.git("clone", "--quiet", "--depth=1", "--branch=fix", `file://${repository.dir}`, shallow);
  const fix = ["--head", "fix", "--alerts", ALERTS];

  test.each([
    ["no such revision", ["--head", "nope", "--alerts", ALERTS], /No revision "nope".*fetch/],
    [
      "truncated SARIF",
      ["--head", "fix", "--alerts", fileWith(readFileSync(ALERTS, "utf8").slice(0, 400))],
      /truncated.*again/,
    ],
    [
      "a shallow clone",
      ["--repo", shallow, "--base", repository.base, "--head", "HEAD", "--alerts", ALERTS],
      /shallow.*unshallow/,
    ],
    [
      "an alert outside the repository",
      ["--head", "fix", "--alerts", scanOf(["../other/app.js", 3])],
      /other\/app\.js/,
    ],
    ["no alert", ["--head", "fix"], /--alerts/],
    ["an empty scan", ["--head", "fix", "--alerts", scanOf()], /no .*alert/i],
    ["no repository", ["--repo", temporaryFolder(), ...fix], /not a git repository.*--repo/],
    ["two fixes", [...fix, "--patch", patchOf("sound")], /one of them/],
    ["a misspelt option", [...fix, "--sed", "1"], /unknown option.*--seed/],
    ["a budget that is no time", [...fix, "--budget", "soon"], /90s or 5m/],
    ["an output without its format", [...fix, "--output", "report.html"], /html=report\.html/],
    ["a missing key", [...fix, "--sign", "nope.pem"], /nope\.pem.*no such file/],
    ["a control character in a name", ["--head", "fix", "--alerts", "a\u001b[2J\nb"], /a\\x1b\[2J\\nb/],
  ])("%s", async (_, args, message) => {
    const { code, stdout, stderr } = await repository.run(["verify", ...args, "--format", "json"]);
    expect({ code, stdout, lines: stderr.trimEnd().split("\n") }).toEqual({
      code: 2,
      stdout: "",
      lines: [expect.stringMatching(message)],
    });
  });
});

describe("a large result", () => {
  const alerts = Array.from({ length: 400 }, (_, index) => seen({ alert: alert({ id: `a${index}` }) }));
  const args = [CLI, "report", fileWith(JSON.stringify(recordOf(observations({ alerts })))), "--format", "json"];

  test("arrives whole through a pipe that is read late", () => {
    const { stdout } = spawnSync("sh", ["-c", '"$@" | (sleep 0.5; cat)', "sh", process.execPath, ...args], {
      maxBuffer: 1 << 26,
    });
    expect(JSON.parse(stdout.toString()).attempts).toHaveLength(400);
  });

  test("is dropped quietly when the reader leaves", async () => {
    const child = spawn(process.execPath, args);
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [0, null]]);
  });
});

test("an unexpected error is no verdict", async () => {
  const fault = fileWith('Date.prototype.toISOString = () => { throw new Error("clock fault"); };', "fault.cjs");
  const args = ["triage", "--alerts", ALERTS, "--patch", patchOf("sound")];
  const { code, stdout, stderr } = await exampleRepository().run(args, { NODE_OPTIONS: `--require ${fault}` });
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toMatch(/unexpected error.*\n.*clock fault/);
});

test("--output writes more views beside the printed one, and keeps a link a link", async () => {
  const folder = temporaryFolder();
  symlinkSync("junit.xml", join(folder, "link"));
  const outputs = ["--output", `html=${join(folder, "new/report.html")}`, "--output", `junit=${join(folder, "link")}`];
  const { code, stdout } = await fixtrial(["report", fileWith(JSON.stringify(recordOf())), ...outputs]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^✓ accepted/)]);
  expect(readFileSync(join(folder, "new/report.html"), "utf8")).toMatch(/^<!doctype html>/);
  expect(readFileSync(join(folder, "junit.xml"), "utf8")).toContain('failures="0"');
});
