import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { matchScans, type ScanMatch } from "../../src/intake/match.ts";
import { parseScan } from "../../src/intake/read-scan.ts";
import { makeFix } from "../support/repository.ts";
import { type Finding, gitHubAlert, location, RULES, scanOf } from "../support/sarif.ts";

const at = (file: string, ...lines: number[]): Finding[] => lines.map((line) => ({ file, line }));
const code = (file: string, line: number, snippet: string): Finding => ({ file, line, snippet });

function summary({ fates, new: fresh }: ScanMatch) {
  const fate = [...fates.values()].map((one) =>
    one.status === "open" ? `${one.now.file}:${one.now.line}` : one.status,
  );
  return [...fate, ...fresh.map(({ file, line }) => `new ${file}:${line}`)];
}

describe("without a diff", () => {
  test.each<[string, Finding[], Finding[], string[]]>([
    ["lines move", at("a", 10, 25), at("a", 13, 40), ["a:13", "a:40"]],
    [
      "the first of several closes as the rest move",
      at("a", 10, 14, 31, 52),
      at("a", 11, 28, 49),
      ["closed", "a:11", "a:28", "a:49"],
    ],
    ["one opens between others", at("a", 10, 31, 52), at("a", 15, 20, 36, 57), ["a:15", "a:36", "a:57", "new a:20"]],
    ["a file is renamed", at("a", 10, 31), at("b", 12, 33), ["b:12", "b:33"]],
    ["a file changes folder", at("x/a", 10), at("y/a", 12), ["y/a:12"]],
    ["one closes and one opens in another file", at("a", 10), at("b", 70), ["closed", "new b:70"]],
    [
      "another rule fires on the line",
      at("a", 1),
      [{ file: "a", line: 1, rule: "js/sql-injection" }],
      ["closed", "new a:1"],
    ],
    [
      "two swap places",
      [code("a", 1, "x(p)"), code("a", 9, "y(q)")],
      [code("a", 1, "y(q)"), code("a", 9, " x(p)")],
      ["a:9", "a:1"],
    ],
    ["the line is wrapped and moved", [code("a", 5, "read(p)")], [code("a", 60, "read(clean(p))")], ["a:60"]],
    [
      "different code is flagged far away",
      [code("a", 5, "read(p)")],
      [code("a", 60, "write(q)")],
      ["closed", "new a:60"],
    ],
    [
      "code moves to another file",
      [code("a", 5, "read(p)"), code("a", 7, "k()")],
      [code("a", 2, "k()"), code("b", 1, "read(p)")],
      ["b:1", "a:2"],
    ],
    [
      "a renamed file is edited",
      [code("a", 5, "read(p)"), code("a", 9, "k(1)")],
      [code("b", 6, "read(p)"), code("b", 12, "k(2)")],
      ["b:6", "b:12"],
    ],
    [
      "the scans were made in different folders",
      [...at("/one/s/a", 1), ...at("/one/b", 2)],
      at("file:///ci/two/s/a", 3, 9),
      ["file:///ci/two/s/a:3", "closed", "new file:///ci/two/s/a:9"],
    ],
  ])("%s", (_, earlier, later, expected) => {
    expect(summary(matchScans(scanOf(earlier), scanOf(later)))).toEqual(expected);
  });

  const results = fc.uniqueArray(
    fc.record({
      file: fc.constantFrom("a", "b", "c"),
      line: fc.integer({ min: 1, max: 300 }),
      rule: fc.constantFrom(...RULES.map(({ id }) => id)),
      kept: fc.boolean(),
    }),
    { selector: ({ file, line }) => `${file}${line}`, maxLength: 40 },
  );

  test("with snippets, exactly the removed results close, however the rest move", () => {
    fc.assert(
      fc.property(results, fc.func(fc.integer({ min: 1, max: 900 })), (found, newLine) => {
        const earlier = found.map((one, index) => ({ ...one, snippet: `call${index}()` }));
        const later = earlier
          .filter(({ kept }) => kept)
          .map((one) => ({ ...one, file: one.file.replace("a", "renamed"), line: newLine(one.snippet) }));
        const match = matchScans(scanOf(earlier), scanOf(later.toReversed()));
        expect([...match.fates.values()].map(({ status }) => status)).toEqual(
          earlier.map(({ kept }) => (kept ? "open" : "closed")),
        );
        expect(match.new).toEqual([]);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("every later result is accounted for once, and under its own rule", () => {
    fc.assert(
      fc.property(results, results, (earlier, later) => {
        const match = matchScans(scanOf(earlier), scanOf(later));
        const pairs = [...match.fates].flatMap(([result, fate]) =>
          fate.status === "open" ? [[result, fate.now] as const] : [],
        );
        expect(new Set([...pairs.map(([, now]) => now), ...match.new]).size).toBe(later.length);
        expect(pairs.length + match.new.length).toBe(later.length);
        expect(pairs.filter(([a, b]) => a.rule !== b.rule)).toEqual([]);
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe("a later scan closes nothing when", () => {
  const notice = (notification: object) => ({
    invocations: [{ executionSuccessful: true, toolExecutionNotifications: [notification] }],
  });
  test.each([
    ["it is partial", { properties: { incrementalMode: "diff-informed" } }],
    ["it is by Semgrep", { tool: { driver: { name: "Semgrep" } } }],
    ["it did not run the rule", { tool: { driver: { name: "CodeQL", rules: RULES.slice(1) } } }],
    ["it has no list of results", { results: null }],
    ["it says that it did not succeed", { invocations: [{ executionSuccessful: false }] }],
    ["it reports an error", notice({ level: "error", message: { text: "Out of memory" } })],
    ["it could not parse", notice({ level: "warning", locations: [location("a.js")] })],
    [
      "it did not read a.js",
      notice({
        level: "none",
        descriptor: { id: "js/diagnostics/successfully-extracted-files" },
        locations: [location("b.js")],
      }),
    ],
  ])("%s", (reason, run) => {
    const { fates } = matchScans(scanOf(at("a.js", 1)), scanOf([], run));
    expect([...fates.values()]).toEqual([{ status: "inconclusive", reason: expect.stringContaining(reason) }]);
  });

  test("it holds the result as suppressed", () => {
    const later = scanOf([{ file: "a.js", line: 2, extra: { suppressions: [{ kind: "inSource" }] } }]);
    expect(summary(matchScans(scanOf(at("a.js", 1)), later))).toEqual(["a.js:2"]);
  });

  test("it is a list from GitHub that does not call the alert fixed", () => {
    const list = (...alerts: object[]) => parseScan("alerts.json", JSON.stringify(alerts));
    const earlier = list(gitHubAlert(1, "a", 1), gitHubAlert(2, "b", 1), gitHubAlert(3, "c", 1));
    expect(summary(matchScans(earlier, list(gitHubAlert(1, "a", 1, "fixed"), gitHubAlert(2, "z", 9))))).toEqual([
      "closed",
      "z:9",
      "inconclusive",
    ]);
  });
});

test("with a diff, an alert that closes is told from one that opens beside it", async () => {
  const body = "a();\nb();\nc();\n";
  const fix = await makeFix(
    { "old.js": `read(p);\n${body}read(q);\n${body}`, "gone.js": "read(r);\n" },
    { "old.js": null, "gone.js": null, "new.js": `if (ok(p))\nread(p);\n${body}read(q);\n${body}stat(p);\n` },
  );
  const match = matchScans(scanOf([...at("old.js", 1, 5), ...at("gone.js", 1)]), scanOf(at("new.js", 6)), fix);
  expect(summary(match)).toEqual(["closed", "new.js:6", "closed"]);
  expect(summary(matchScans(scanOf(at("old.js", 1, 5)), scanOf(at("new.js", 6, 10)), fix))).toEqual([
    "closed",
    "new.js:6",
    "new new.js:10",
  ]);
});
