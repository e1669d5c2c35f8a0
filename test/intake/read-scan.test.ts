import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { originOf } from "../../src/intake/origin.ts";
import { MAX_SCAN_MEGABYTES, parseScan, readScan } from "../../src/intake/read-scan.ts";
import { InputError } from "../../src/model/errors.ts";
import { temporaryFolder } from "../support/repository.ts";
import { gitHubAlert, location, RULES, sarifOf, scanOf } from "../support/sarif.ts";

const only = (run: object) => scanOf([], run).results[0];
const withRule = (rule: object, result: object = {}) =>
  only({ tool: { driver: { name: "T", rules: [{ id: "r", ...rule }] } }, results: [{ ruleId: "r", ...result }] });

describe("SARIF", () => {
  const cweTaxon = { id: "79", toolComponent: { name: "CWE" } };
  test.each([
    [{ properties: { tags: ["external/cwe/cwe-079", "CWE-22: Path", "see CWE-1"] } }, {}, [22, 79]],
    [{ properties: { cwe: ["CWE-79"] } }, { properties: { cwe: "CWE-80: Script" } }, [79, 80]],
    [{ relationships: [{ target: cweTaxon }, { target: { id: "5", toolComponent: { name: "Other" } } }] }, {}, [79]],
    [{ defaultConfiguration: { parameters: { properties: { CWE: "209" } } } }, { taxa: [cweTaxon] }, [79, 209]],
    [{ help: { text: "CWE-22" } }, {}, []],
  ])("finds the CWEs of %j", (rule, result, cwe) => {
    expect(withRule(rule, result)?.cwe).toEqual(cwe);
  });

  test("finds a rule by its id, and by its index only when there is no id", () => {
    expect(only({ results: [{ ruleId: "js/sql-injection", ruleIndex: 0 }] })?.cwe).toEqual([89]);
    const tool = { driver: { name: "CodeQL" }, extensions: [{ name: "acme/queries", rules: RULES }] };
    expect(only({ tool, results: [{ rule: { index: 1, toolComponent: { index: 0 } } }] })).toMatchObject({
      rule: "js/sql-injection",
      cwe: [89],
      origin: "codeql_custom",
    });
  });

  test.each([
    ["src/a%20%C3%A9.js", "src/a é.js"],
    ["./100%.js", "100%.js"],
    ["file:///C:/work/a.js", "C:/work/a.js"],
    ["src\\a.js", "src/a.js"],
    ["file:///home/x/../a.js", "/home/a.js"],
  ])("keeps the URI %s as written beside its path", (file, path) => {
    expect(scanOf([{ file, line: 1 }]).results[0]).toMatchObject({ file, path });
  });

  test("resolves bases and artifact indexes", () => {
    const artifacts = [{ location: { uri: "a.js", uriBaseId: "SRC" } }];
    const originalUriBaseIds = { SRC: { uri: "src/", uriBaseId: "ROOT" }, ROOT: { uri: "file:///ci/" } };
    const results = [{ locations: [{ physicalLocation: { artifactLocation: { index: 0 } } }] }];
    expect(only({ artifacts, originalUriBaseIds, results })).toMatchObject({
      file: "a.js",
      path: "/ci/src/a.js",
      line: null,
    });
  });

  test("fills message templates and drops links", () => {
    const rule = { messageStrings: { default: { text: "Use of {0} with [input](1)." } } };
    expect(withRule(rule, { message: { id: "default", arguments: ["exec"] } })?.message).toBe(
      "Use of exec with input.",
    );
  });

  test.each([
    [{ suppressions: null }, "open"],
    [{ suppressions: [] }, "open"],
    [{ suppressions: [{ kind: "inSource" }] }, "suppressed"],
    [{ suppressions: [{ kind: "external", status: "rejected" }] }, "open"],
    [{ baselineState: "absent" }, "gone"],
  ])("a result with %j is %s", (result, state) => {
    expect(withRule({}, result)?.state).toBe(state);
  });

  test("reads GitHub's alert number from either form of the property bag", () => {
    const bag = { "github/alertNumber": 7 };
    expect([bag, [bag]].map((properties) => withRule({}, { properties })?.number)).toEqual([7, 7]);
  });
});

test.each([
  ["CodeQL", { id: "js/path-injection", precision: "high" }, "codeql_default"],
  ["CodeQL", { id: "js/path-injection", precision: "high", severity: "recommendation" }, "codeql_extended"],
  ["CodeQL", { id: "js/new-query", precision: "medium", severity: "error" }, "codeql_extended"],
  ["CodeQL", { id: "js/log-injection", precision: "high" }, "codeql_extended"],
  ["CodeQL", { id: "js/log-injection", precision: "high", severity: "error" }, "codeql_default"],
  ["CodeQL", { id: "py/tarslip" }, "codeql_extended"],
  ["CodeQL", { id: "js/path-injection" }, "unknown"],
  ["CodeQL", { id: "js/path-injection", precision: "low" }, "codeql_custom"],
  ["CodeQL", { id: "js/path-injection", precision: "hihg" }, "unknown"],
  ["CodeQL", { id: "acme/paths", precision: "high" }, "codeql_custom"],
  ["Semgrep OSS", { id: "js/path-injection", precision: "very-high" }, "other_tool"],
])("a rule of %s with %j is %s", (tool, rule, origin) => {
  expect(originOf(tool, { tags: ["security"], ...rule })).toBe(origin);
});

test.each([
  ["High.", "error", "codeql_default"],
  ["ｈｉｇｈ", "error", "codeql_default"],
  ["high", "Recommendation ", "codeql_extended"],
])("a query's precision %j and severity %j are read as they were meant", (precision, severity, origin) => {
  const rules = [
    { id: "js/path-injection", properties: { tags: ["security"], precision, "problem.severity": severity } },
  ];
  const scan = scanOf([{ file: "a.js", line: 1 }], { tool: { driver: { name: "CodeQL", rules } } });
  expect(scan.results[0].origin).toBe(origin);
});

describe("a saved reply of GitHub", () => {
  const [a, b] = [gitHubAlert(1, "a.js", 3), gitHubAlert(2, "b.js", 4, "dismissed")];
  const json = JSON.stringify;
  test.each([
    ["a list", json([a, b])],
    ["pages one after another", json([a]) + json([a, b])],
    ["a list of pages", json([[a], [b]])],
    ["one alert a line", `${json(a)}\r\n${json(b)}\r\n`],
  ])("is read as %s", (_, text) => {
    expect(parseScan("alerts.json", text).results).toMatchObject([
      { number: 1, file: "a.js", line: 3, cwe: [22], state: "open", origin: "unknown" },
      { number: 2, state: "suppressed" },
    ]);
  });

  test("is read as a single alert", () => {
    expect(parseScan("alert.json", json(a)).results).toMatchObject([{ number: 1 }]);
  });
});

describe("bad input", () => {
  const log = sarifOf([{ file: "a.js", line: 1, flow: [["b.js", 2]] }], {
    invocations: [{ toolExecutionNotifications: [{ locations: [location("a.js")] }] }],
  });

  test.each([
    [" \n", "is empty"],
    ["<html>", "is not JSON"],
    [`${log}\nScan finished.`, "is not valid JSON at line 2"],
    [`${log}${log}`, "holds several SARIF logs"],
    ['{"results": []}', 'has no "runs"'],
    ['{"version": "1.0.0", "runs": []}', "is SARIF 1.0.0"],
    ['{"runs": [{"tool": {"driver": {}}, "results": 3}]}', "at runs[0].results"],
    ['{"message": "Not Found", "documentation_url": ""}', 'error "Not Found"'],
  ])("is refused with its cause (%#)", (text, cause) => {
    expect(() => parseScan("x", text)).toThrow(cause);
  });

  test("a log that is cut anywhere is called truncated", () => {
    for (let length = 1; length < log.length; length++)
      expect(() => parseScan("x", log.slice(0, length))).toThrow("is truncated");
  });

  test("a byte order mark is read past, and a file over the limit is not read", () => {
    const file = join(temporaryFolder(), "scan.sarif");
    writeFileSync(file, `\uFEFF${log}`);
    expect(readScan(file).results).toHaveLength(1);
    truncateSync(file, MAX_SCAN_MEGABYTES * 2 ** 20 + 1);
    expect(() => readScan(file)).toThrow("over the limit of 256 MB");
  });

  test("any value in any place is either read or refused as input", () => {
    fc.assert(
      fc.property(fc.nat(70), fc.jsonValue({ maxDepth: 2 }), (place, value) => {
        let visited = 0;
        const text = JSON.stringify(JSON.parse(log), (_, original) => (visited++ === place ? value : original));
        try {
          for (const { line } of parseScan("x", text).results) expect(line ?? 1).toBeGreaterThan(0);
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
        }
      }),
      { seed: 1, numRuns: 1500 },
    );
  });
});

test("a scan that was pasted with its code fence is read", () => {
  const file = join(temporaryFolder(), "alerts.json");
  writeFileSync(file, `\`\`\`json\n${JSON.stringify([gitHubAlert(1, "a.js", 1)])}\n\`\`\`\n`);
  expect(readScan(file).results).toHaveLength(1);
});
