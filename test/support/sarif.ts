import { parseScan } from "../../src/intake/read-scan.ts";

export interface Finding {
  file: string;
  line: number;
  rule?: string;
  message?: string;
  snippet?: string;
  /** Steps before the sink, as `[file, line]`. */
  flow?: [string, number][];
  /** Further keys of the SARIF result. */
  extra?: object;
}

export const RULES = [
  { id: "js/path-injection", properties: { tags: ["security", "external/cwe/cwe-022"], precision: "high" } },
  { id: "js/sql-injection", properties: { tags: ["security", "external/cwe/cwe-089"], precision: "high" } },
  { id: "js/unused-local-variable", properties: { tags: ["maintainability"], precision: "very-high" } },
];

export function location(uri: string, startLine?: number, snippet?: string) {
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine, snippet: { text: snippet } } } };
}

/** A CodeQL log. `run` replaces keys of its one run. */
export function sarifOf(findings: Finding[], run: object = {}) {
  const results = findings.map(
    ({ file, line, rule = "js/path-injection", message = "Tainted.", snippet, flow, extra }) => ({
      ruleId: rule,
      message: { text: message },
      locations: [location(file, line, snippet)],
      codeFlows: flow && [
        {
          threadFlows: [
            { locations: [...flow, [file, line] as const].map(([uri, at]) => ({ location: location(uri, at) })) },
          ],
        },
      ],
      ...extra,
    }),
  );
  return JSON.stringify({
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "CodeQL", rules: RULES } }, results, ...run }],
  });
}

export function scanOf(findings: Finding[], run?: object) {
  return parseScan("scan.sarif", sarifOf(findings, run));
}

/** An alert as GitHub's REST API gives it. */
export function gitHubAlert(number: number, path: string, line: number, state = "open") {
  return {
    number,
    state,
    tool: { name: "CodeQL", version: null },
    rule: { id: "js/path-injection", severity: "error", tags: ["security", "external/cwe/cwe-022"] },
    most_recent_instance: { state, message: { text: 'A "]" [ path.' }, location: { path, start_line: line } },
  };
}
