import { expect, test } from "vitest";
import { fixtrial } from "../support/cli.ts";
import { temporaryFolder, writeFiles } from "../support/repository.ts";
import { sarifOf } from "../support/sarif.ts";

const cwd = temporaryFolder();
const before = sarifOf([
  { file: "src/a%20b.js", line: 4 },
  { file: "db.js", line: 9, rule: "js/sql-injection" },
]);
writeFiles(cwd, {
  before,
  after: sarifOf([
    { file: "src/a%20b.js", line: 6 },
    { file: "\u001b[2Jx.js", line: 1 },
  ]),
  partial: sarifOf([], { properties: { incrementalMode: "diff-informed" } }),
  cut: before.slice(0, -9),
});

test("lists alerts with their URIs as written", async () => {
  expect((await fixtrial(["alerts", "before", "--format", "json"], { cwd })).json().alerts).toMatchObject([
    {
      tool: "CodeQL",
      rule: "js/path-injection",
      cwe: [22],
      file: "src/a%20b.js",
      line: 4,
      suppressed: false,
      alert_class: "path-traversal",
    },
    { file: "db.js" },
  ]);
});

test("compares two scans, and prints their text only as text", async () => {
  expect((await fixtrial(["alerts", "before", "--against", "after"], { cwd })).stdout).toMatchInlineSnapshot(`
    "closed  db.js:9         js/sql-injection
    open    src/a%20b.js:4  js/path-injection  now at src/a%20b.js:6
    new     \\x1b[2Jx.js:1   js/path-injection  CWE-22

    1 closed, 1 open, 1 new
    "
  `);
});

test("an alert that a partial scan leaves out is open, with the reason", async () => {
  const open = { now: null, inconclusive: "it is partial (diff-informed)" };
  const { json } = await fixtrial(["alerts", "before", "--against", "partial", "--format", "json"], { cwd });
  expect(json()).toMatchObject({ closed: [], open: [open, open], new: [] });
});

test("a truncated log is one line and exit code 2", async () => {
  expect(await fixtrial(["alerts", "cut"], { cwd })).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/^fixtrial: cut is truncated.*\n$/),
  });
});
