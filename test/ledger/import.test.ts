import { readdirSync, readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { exported, toCsv } from "../../src/ledger/export.ts";
import { importAttempts } from "../../src/ledger/import/attempts.ts";
import { recordDecision, recordEscape, recordMerge, withdrawEscape } from "../../src/ledger/later.ts";
import { nameInAddress } from "../../src/ledger/repository-name.ts";
import { readAttempts } from "../../src/ledger/tracked.ts";
import { fixtrial } from "../support/cli.ts";
import { fileWith } from "../support/example.ts";
import { BROKEN, INCOMPLETE, ledgerWith, PASSED, tried } from "../support/ledger.ts";
import { temporaryFolder } from "../support/repository.ts";

const ROW = {
  attempt_id: "007",
  alert_class: "SQL Injection",
  base_revision: "0012e45",
  outcome: { ...PASSED, security_oracle_passed: null, human_decision: "rejected" },
  failure_class: "review_ambiguity",
  escaped_to_default_branch: false,
};
const HEADER =
  "attempt_id,alert_class,base_revision,generated,applied_cleanly,build_passed,tests_passed,security_oracle_passed,human_decision,failure_class,escaped_to_default_branch";
const LINE = "007,SQL Injection,0012e45,true,true,true,true,,rejected,review_ambiguity,false";
const YAML = `attempt_id: 007
alert_class: SQL Injection
base_revision: 0012e45
outcome: {generated: yes, applied_cleanly: true, build_passed: True, tests_passed: true, security_oracle_passed: null, human_decision: rejected}
failure_class: review_ambiguity
escaped_to_default_branch: no
`;

const rowsOf = async (ledger) => (await readAttempts(ledger)).map(exported);
const jsonLines = (...rows) => fileWith(rows.map((row) => JSON.stringify(row)).join("\n"), "a.jsonl");

test.each([
  ["a.jsonl", `\uFEFF${JSON.stringify(ROW)}\r\n\r\n`],
  ["a.json", JSON.stringify([ROW], null, 2)],
  ["verify-output", JSON.stringify({ verdict: "needs_review", attempts: [ROW] }, null, 2)],
  ["a.yml", YAML],
  ["documents", `---\n${YAML}---\n`],
  ["list.yaml", `attempts:\n  - ${YAML.replaceAll("\n", "\n    ")}`],
  ["a.csv", `${HEADER}\n${LINE}`],
  ["pasted.csv", ["```csv", HEADER, LINE, "```"].join("\r\n")],
  [
    "excel.csv",
    `\uFEFFAutofix, March;;\r\n\r\n${HEADER}\r\n${LINE.replaceAll("true", "WAHR")}\r\n,,,\r\n`.replaceAll(",", ";"),
  ],
  [
    "tabs",
    `${HEADER.toUpperCase().replaceAll("_", " ")}\r${LINE.replace("review_a", "Review A")}`.replaceAll(",", "\t"),
  ],
  [
    "dotted.csv",
    `${HEADER.replace(/generated|\w+_(passed|cleanly|decision)/g, "outcome.$&")}\n${LINE.replaceAll(",", " , ")}`,
  ],
])("%s gives the same attempt, and importing it again adds nothing", async (name, text) => {
  const ledger = await ledgerWith();
  const file = fileWith(text, name);
  expect(await importAttempts(ledger, file)).toMatchObject({ rows: 1, added: 1, updated: 0, unchanged: 0 });
  expect(await importAttempts(ledger, file)).toMatchObject({ rows: 1, added: 0, updated: 0, unchanged: 1 });
  expect(await rowsOf(ledger)).toEqual([{ ...ROW, created_at: expect.any(String) }]);
});

const dated = (...dates) =>
  fileWith([`${HEADER},created_at`, ...dates.map((date, index) => `${index}${LINE},"${date}"`)].join("\n"), "a.csv");
test.each([
  [["9/21/2026 9:30", "1/2/2026"], undefined, ["2026-09-21T09:30", "2026-01-02T00:00"]],
  [["1/2/26 12:05 AM", "21.09.26 9:30:00 PM"], undefined, ["2026-02-01T00:05", "2026-09-21T21:30"]],
  [["21-Sep-26", "Monday, September 21, 2026"], undefined, ["2026-09-21T00:00", "2026-09-21T00:00"]],
  [["46286", "46083.75"], undefined, ["2026-09-21T00:00", "2026-03-02T18:00"]],
  [["1/2/2026", "2026-03-31T14:00+02"], "dmy", ["2026-02-01T00:00", "2026-03-31T12:00"]],
])("the dates %j are read in one order", async (dates, order, expected) => {
  const ledger = await ledgerWith();
  await importAttempts(ledger, dated(...dates), order);
  expect((await rowsOf(ledger)).map(({ created_at }) => created_at.slice(0, 16))).toEqual(expected);
});

test("dates that do not show their order, or show both, are refused", async () => {
  const ledger = await ledgerWith();
  await expect(importAttempts(ledger, dated("1/2/2026"))).rejects.toThrow("--date-order");
  await expect(importAttempts(ledger, dated("9/21/2026", "21/9/2026"))).rejects.toThrow('a.csv:3: created_at is "21/9');
  await expect(importAttempts(ledger, dated("2/30/2026"))).rejects.toThrow("must be a date");
  const args = ["ledger", "import", dated("1/2/2026"), "--date-order", "mdy"];
  expect((await fixtrial(args, { env: { FIXTRIAL_STATE_DIR: temporaryFolder() } })).code).toBe(0);
});

const second = LINE.replace("007", "008");
test.each([
  ["a.csv", `${HEADER}\n${LINE}\n\n${second.replace("true", "maybe")}`, 'a.csv:4: generated is "maybe"'],
  ["a.csv", `${HEADER}\n${LINE}\n${second.replace("review_ambiguity", "vibes")}`, "a.csv:3: failure_class is"],
  ["a.csv", `${HEADER}\n${LINE}\n${LINE.replace("true", "false")}`, "a.csv:3: the attempt 007 has another result at"],
  ["a.csv", `${HEADER}\n${LINE}\n${second},surplus`, "a.csv:3: there are more cells"],
  ["a.csv", `${HEADER}\n${LINE}\n008,xss,abc,true,true`, "a.csv:3: there are fewer cells"],
  ["a.csv", `${HEADER}\n${LINE}\n"${second}`, "a.csv:3: Quote Not Closed"],
  ["a.csv", `${HEADER},merged_at\n${LINE},01/02/2026`, 'a.csv:2: merged_at is "01/02/2026"'],
  ["a.csv", `${HEADER},patch_lines\n${LINE},1.234`, 'a.csv:2: patch_lines is "1.234"'],
  [
    "a.csv",
    `${HEADER.replace("tests_passed", "tests")}\n${LINE.replace("review_ambiguity", "")}`,
    "tests_passed is missing",
  ],
  ["a.csv", "id,class\n1,xss", "no header with the column attempt_id"],
  ["a.csv", HEADER, "holds no attempts"],
  ["a.jsonl", `${JSON.stringify(ROW)}\n{"attempt_id":`, "a.jsonl:2: this is not JSON"],
  ["a.yml", `${YAML}---\nattempt_id: 8\n`, "a.yml:8: alert_class is missing"],
])("%s with a bad row stores nothing and names the row (%#)", async (name, text, message) => {
  const ledger = await ledgerWith();
  await expect(importAttempts(ledger, fileWith(text, name))).rejects.toThrow(message);
  expect((await ledger.tip()).length).toBe(0);
});

test("a later file adds what happened since, and can neither rewrite a result nor undo an escape", async () => {
  const ledger = await ledgerWith();
  const first = { ...ROW, outcome: PASSED, failure_class: null };
  const later = { ...first, outcome: { ...PASSED, human_decision: "approved" }, escaped_to_default_branch: true };
  await importAttempts(ledger, jsonLines(first));
  expect(await importAttempts(ledger, jsonLines(later))).toMatchObject({ added: 0, updated: 1 });
  expect(await importAttempts(ledger, jsonLines(first))).toMatchObject({ unchanged: 1 });
  await expect(importAttempts(ledger, jsonLines({ ...first, ...INCOMPLETE }))).rejects.toThrow("another result");
  expect(await rowsOf(ledger)).toMatchObject([{ ...later, failure_class: "post_merge_escape" }]);
});

test("exported cells stay text in a spreadsheet, and import as they were", async () => {
  const texts = ["=1+1", "+1", "-2+3", "@SUM(A1)", "'quoted", "0012345", "1234e56", 'a;=1,"b"\nc'];
  const ledger = await ledgerWith(texts.map((fixer, index) => tried(`attempt-${index}`, { fixer })));
  await recordMerge(ledger, "attempt-0", { automatic: true, commit: "abc1234" });
  const csv = toCsv(await readAttempts(ledger));
  const cells = parse(csv, { bom: true, columns: true }).map(({ fixer }) => fixer);
  expect(cells).toEqual([...texts.slice(0, -1).map((text) => `'${text}`), texts.at(-1)]);

  const copy = await ledgerWith();
  await importAttempts(copy, fileWith(csv, "a.csv"));
  expect(await rowsOf(copy)).toEqual(await rowsOf(ledger));
});

test("running a fix again cannot undo a rejection, and a breakdown does not undo a result", async () => {
  const runs = [tried("a", INCOMPLETE), tried("a"), tried("b"), tried("b", BROKEN), tried("c", BROKEN), tried("c")];
  const classes = (await rowsOf(await ledgerWith(runs))).map(({ failure_class }) => failure_class);
  expect(classes).toEqual(["semantic_incomplete", null, null]);
});

test("a pull request names the attempts of its last push, and an escape can be withdrawn", async () => {
  const push = (fix_id, ...ids) => ids.map((id) => tried(id, { fix_id, pull_request: "12" }));
  const ledger = await ledgerWith(push("first", "old"), push("second", "aaaa1", "aaaa2"));
  expect(await recordDecision(ledger, "12", { decision: "approved", by: "ana" })).toEqual(["aaaa1", "aaaa2"]);
  await expect(recordEscape(ledger, "aaaa", { by: "ana", reason: "x" })).rejects.toThrow("Several attempts");
  await recordEscape(ledger, "12", { by: "ana", reason: "bypassed" });
  await withdrawEscape(ledger, "aaaa2", { by: "ana", reason: "only the other" });
  expect((await rowsOf(ledger)).map(({ failure_class }) => failure_class)).toEqual([null, "post_merge_escape", null]);
});

test.each([
  "https://user:secret@example.invalid/acme/shop.git",
  "git@example.invalid:acme/shop",
  "ssh://example.invalid:22/acme/shop/",
])("%s is named without its host or credentials", (address) => expect(nameInAddress(address)).toBe("acme/shop"));

test("the commands import and report outside any repository, and reading creates nothing", async () => {
  const cwd = temporaryFolder();
  const run = (...args) => fixtrial(args, { cwd, env: { FIXTRIAL_STATE_DIR: undefined } });
  expect((await run("canary", "report", "--format", "json")).json().segments).toEqual([]);
  expect(readdirSync(cwd)).toEqual([]);

  const example = readFileSync("examples/canary/attempts.csv", "utf8").replace("xss", "Cross\u001b[2J Site");
  expect((await run("ledger", "import", fileWith(example, "a.csv"))).code).toBe(0);
  expect((await run("canary", "report", "--by", "alert_class", "--format", "json")).json().segments).toMatchObject([
    { key: "Cross\u001b[2J Site", attempts: 1, fixed: 0, interval: [0, expect.closeTo(0.975, 6)] },
    { key: "path-traversal", attempts: 3, fixed: 1 },
    { key: "sql-injection", attempts: 3, fixed: 2 },
  ]);
  expect((await run("canary", "report")).stdout).toMatch(/Cross\\x1b\[2J Site +0\/1 +0\.0% +0\.0–97\.5%/);
});

test.each(["1200", "1200.0", '"1200,00"', "1.2E+03"])(
  "the number %s names pull request and alert 1200",
  async (cell) => {
    const ledger = await ledgerWith();
    await importAttempts(ledger, fileWith(`${HEADER},pull_request,alert_id\n${LINE},${cell},${cell}`, "a.csv"));
    expect(await readAttempts(ledger)).toMatchObject([{ attempt: { pull_request: "1200", alert_id: "1200" } }]);
  },
);

test("a pull request's number with grouped thousands is refused", async () => {
  const file = fileWith(`${HEADER},pull_request\n${LINE},1.200`, "a.csv");
  await expect(importAttempts(await ledgerWith(), file)).rejects.toThrow('a.csv:2: pull_request is "1.200"');
});

test("a decision that takes no side is named, so that no rejection is lost in silence", async () => {
  const rows = ["Rejected.", "denied", "APPROVED"].map((word, id) => id + LINE.replace("rejected", word));
  const file = fileWith([HEADER, ...rows].join("\n"), "a.csv");
  const { stdout } = await fixtrial(["ledger", "import", file, "--ledger", `${temporaryFolder()}/ledger.db`]);
  expect(stdout.replace(/\s+/g, " ")).toContain('A human_decision of "denied" counts for nothing');
});
