import { expect, test } from "vitest";
import { compareScans } from "../../src/intake/rescan.ts";
import type { Scan } from "../../src/intake/scan.ts";
import { selectAlerts } from "../../src/intake/select-alerts.ts";
import { makeFix } from "../support/repository.ts";
import { scanOf } from "../support/sarif.ts";

const fix = await makeFix(
  { "a.js": "start();\nread(name);\nquery(id);\n" },
  { "a.js": "start();\ncheck(name);\nread(name);\nquery(id);\n" },
);
const SINK = { file: "a.js", line: 2 };
const sql = (line: number) => ({ file: "a.js", line, rule: "js/sql-injection" });

async function observe(source: "file" | "command", given: Scan | null, before: Scan | null, after: Scan) {
  const { alerts } = await selectAlerts({
    base: fix.base,
    changes: null,
    scan: given ?? undefined,
    names: ["a.js:2"],
    cwe: [22],
  });
  const rescan = await compareScans({ fix, alerts, source, before, after });
  return [
    Object.values(rescan.alerts)[0]?.status,
    ...rescan.new_alerts.map(({ line, blames_fix }) => `${line} ${blames_fix ? "blamed" : "listed"}`),
  ];
}

test("only a new security alert on a changed line is blamed on the fix", async () => {
  const before = scanOf([SINK]);
  const after = scanOf([sql(2), sql(4), { ...SINK, rule: "js/unused-local-variable" }]);
  expect(await observe("command", before, before, after)).toEqual(["closed", "2 blamed", "4 listed"]);
});

test("old alerts are not called new just because the user gave only one of them", async () => {
  const lone = scanOf([SINK]);
  expect(await observe("file", lone, lone, scanOf([{ ...SINK, line: 3 }, sql(4)]))).toEqual(["open"]);
});

test("an alert whose flow the fix now carries to an old line is new, even beside a lone alert", async () => {
  const lone = scanOf([SINK]);
  const after = scanOf([{ ...SINK, line: 4, flow: [["a.js", 2]] }]);
  expect(await observe("file", lone, lone, after)).toEqual(["closed", "4 blamed"]);
});

test("an alert given by hand closes only when the scanner found it on base", async () => {
  expect(await observe("command", null, scanOf([SINK]), scanOf([]))).toEqual(["closed"]);
  expect(await observe("command", null, scanOf([]), scanOf([]))).toEqual(["unknown"]);
  expect(await observe("file", null, null, scanOf([]))).toEqual(["unknown"]);
});

test("another scanner can keep an alert open, but cannot close it", async () => {
  const other = (line?: number) => scanOf(line ? [{ ...SINK, line }] : [], { tool: { driver: { name: "Semgrep" } } });
  expect(await observe("command", scanOf([SINK]), other(2), other(3))).toEqual(["open"]);
  expect(await observe("command", scanOf([SINK]), other(2), other())).toEqual(["unknown"]);
});
