import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPlanFile } from "../../src/canary/plan/plan-file.ts";
import { requirementsOf } from "../../src/languages/python/ecosystem/requirements.ts";
import { readConfig } from "../../src/intake/config.ts";
import { readScan } from "../../src/intake/read-scan.ts";
import { readRows } from "../../src/ledger/import/rows.ts";
import { parsePolicy } from "../../src/matrix/policy/read.ts";
import { readFactsFile, readInstructions } from "../../src/memory/facts/read.ts";
import { Screen } from "../../src/report/screen.ts";
import { drawTable } from "../../src/report/table.ts";
import { findProgram } from "../../src/sandbox/programs.ts";
import { CLI, fixtrial } from "../support/cli.ts";
import { fileWith } from "../support/example.ts";
import { makeFix, temporaryFolder, writeFiles } from "../support/repository.ts";
import { project, SOUND } from "./notes.ts";

const utf16 = (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");

test("an untracked file that the fix does not need is neither shown nor stored", async () => {
  const notes = project();
  notes.write({ "server.js": SOUND, ".env": "COLOUR=plantedvalue\n", "todo.txt": "plantedvalue\n" });
  const args = [...notes.verifyArgs, `--output=markdown=${join(notes.stateDir, "comment.md")}`];
  const { stdout, stderr, json } = await fixtrial(args, { env: notes.env });
  const stored = readdirSync(notes.stateDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
  expect([stdout, stderr, ...stored].filter((text) => text.includes("plantedvalue"))).toEqual([]);
  expect((await (await notes.open()).tryGit(["cat-file", "-e", notes.git("hash-object", ".env")])).code).toBe(1);
  expect(json().verdict).toBe("accepted");
  expect(JSON.parse(readFileSync(json().record, "utf8")).notes).toEqual([expect.stringContaining("2 untracked files")]);
});

test("files in UTF-16 read like any others, whether committed or named", async () => {
  const { base } = await makeFix(
    {
      "fixtrial.yml": utf16("forbidden_paths: [données/]\n"),
      "AGENTS.md": utf16("- Pass paths through `safeJoin()`.\n"),
      "requirements.txt": utf16("Flask==3.0.0\n"),
    },
    {},
  );
  expect((await readConfig(base)).forbidden_paths).toContain("données/**");
  expect(await readInstructions(base)).toMatchObject([{ text: "Pass paths through `safeJoin()`." }]);
  expect((await requirementsOf(base, "")).packages).toEqual(["Flask==3.0.0"]);

  const folder = temporaryFolder();
  writeFiles(folder, {
    "scan.sarif": utf16('{ "version": "2.1.0", "runs": [] }').swap16(),
    "rows.txt": utf16("id\tname\n1\tZoë\n"),
    "description.txt": utf16("I could not verify this fix.\n"),
  });
  expect(readScan(join(folder, "scan.sarif")).results).toEqual([]);
  const [row] = await readRows(join(folder, "rows.txt"), { items: "rows", keyColumn: "id" });
  expect(row.cells.get("name")).toBe("Zoë");
  const notes = project();
  notes.write({ "server.js": SOUND });
  const args = ["triage", ...notes.verifyArgs.slice(1), `--description-file=${join(folder, "description.txt")}`];
  expect((await fixtrial(args, { env: notes.env })).stdout).toContain("I could not verify this fix");
});

test.each([
  "commands:\r  test: make check\r",
  "```yaml\ncommands:\n  test: make check\n```\n",
  "commands:\n\u00A0\u00A0test:\u00A0make check\n",
])("YAML that was saved as %j reads like any other", async (text) => {
  const config = await readConfig({ read: async (file) => (file === "fixtrial.yml" ? text : undefined) });
  expect(config.commands).toEqual({ test: "make check" });
});

test("a canary plan reads alike with CR line ends and decomposed accents, and its mistakes keep their lines", async () => {
  const plan =
    "name: été\npercent: 5\nrepositories:\n  - { alerts: a, reversible_releases: yes, deploys_candidates: no }\n";
  const saved = plan.normalize("NFD").replaceAll("\n", "\r");
  expect(await readPlanFile(fileWith(saved, "plan.yml"))).toEqual(await readPlanFile(fileWith(plan, "plan.yml")));
  const misspelt = fileWith(saved.replace("percent", "precent"), "plan.yml");
  await expect(readPlanFile(misspelt)).rejects.toThrow("plan.yml:2: precent is not a known key");
});

test("columns stay aligned beside decomposed accents and wide letters", () => {
  const screen = new Screen(80, false);
  const decomposed = "Zoë".normalize("NFD");
  drawTable(
    screen,
    ["name", "state"],
    [
      [decomposed, "open"],
      ["山田", "open"],
    ],
  );
  expect(screen.toString().split("\n")).toEqual(["  name  state", `  ${decomposed}   open`, "  山田  open"]);
});

test("facts that were pasted with their code fence keep their lines", () => {
  const file = fileWith(["```json", '{"fact":"Use safeJoin"}', "```"].join("\n"), "facts.jsonl");
  expect(readFactsFile(file, ".")).toMatchObject([{ text: "Use safeJoin", source: { line: 2 } }]);
});

test.each([
  "# Security\r\r- Pass paths through `safeJoin()`.\r",
  "- Pass paths through `safeJoin()`.\n".replaceAll(" ", "\u00A0"),
])("an instruction file that was saved as %j reads like any other", async (text) => {
  const { base } = await makeFix({ "AGENTS.md": text }, {});
  expect(await readInstructions(base)).toMatchObject([{ text: "Pass paths through `safeJoin()`." }]);
});

test("a temporary folder that is missing or full is named in one line", async () => {
  const notes = project();
  const args = [...notes.verifyArgs, `--head=${notes.branch("fix", { "server.js": SOUND })}`];
  const missing = await fixtrial(args, { env: { ...notes.env, TMPDIR: join(notes.env.TMPDIR, "missing") } });
  const tinyDisk = ["--dev-bind", "/", "/", "--size", "4096", "--tmpfs", notes.env.TMPDIR];
  const full = spawnSync(findProgram("bwrap"), [...tinyDisk, process.execPath, CLI, ...args, "--sandbox=none"], {
    env: { ...process.env, ...notes.env },
    encoding: "utf8",
  });
  expect([missing.code, full.status]).toEqual([2, 2]);
  for (const { stderr } of [missing, full]) expect(stderr).toMatch(/^fixtrial: .*TMPDIR.*\n$/m);
  expect(missing.stderr + full.stderr).not.toContain("unexpected");
});

test("file names that are not UTF-8 are named when they cannot be told apart", async () => {
  const notes = project();
  for (const name of ["caf\xe9", "caf\xe8"]) writeFileSync(Buffer.from(join(notes.dir, name), "latin1"), "");
  notes.commit({});
  notes.write({ "server.js": SOUND });
  const { code, stderr } = await fixtrial(notes.verifyArgs, { env: notes.env });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^fixtrial: .*not UTF-8.*"caf.".*git mv\.\n$/m)]);
});

test("a port out of range is misuse", async () => {
  const { code, stderr } = await fixtrial(["dashboard", "--example", "--port", "99999"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("from 0 to 65535")]);
});

test("a policy with too many cells is refused, and so is a key that appears twice", async () => {
  const objects = Array.from({ length: 25_001 }, (_, index) => `  o${index}: { missing: true }\n`).join("");
  const rest =
    "actors: { a: anonymous, b: anonymous, c: anonymous, d: anonymous }\nentries: { read: 'GET /{object}' }\nallow: {}";
  await expect(parsePolicy("p.yml", `objects:\n${objects}${rest}`)).rejects.toThrow("over 100000 cells");
  await expect(parsePolicy("p.yml", `${rest}\nallow: {}`)).rejects.toThrow("p.yml:4: the key allow appears twice");
});
