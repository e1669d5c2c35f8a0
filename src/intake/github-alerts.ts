import * as z from "zod";
import { originOf } from "./origin.ts";
import { cwesIn, isAboutSecurity, type Scan, type ScanResult } from "./scan.ts";

const text = z.string().nullish();
const number = z.int().nullish();

/** An alert of GitHub's code scanning REST API. */
export const GitHubAlert = z.object({
  number: z.int(),
  state: text,
  tool: z.object({ name: text }).nullish(),
  rule: z.object({
    id: text,
    severity: text,
    security_severity_level: text,
    description: text,
    tags: z.array(z.string()).nullish(),
  }),
  most_recent_instance: z.object({
    state: text,
    commit_sha: text,
    message: z.object({ text }).nullish(),
    location: z.object({ path: text, start_line: number, start_column: number, end_column: number }).nullish(),
  }),
});
export type GitHubAlert = z.infer<typeof GitHubAlert>;

export function scanOfGitHubAlerts(alerts: GitHubAlert[]): Scan {
  // An alert that is raised while the pages are fetched pushes another onto two of them.
  const results = [...new Map(alerts.map((alert) => [alert.number, alert])).values()].map(resultOf);
  const incomplete = "it is a list of alerts, which may be one page or one state of many";
  const tools = [...new Set(results.map(({ tool }) => tool))];
  return {
    results,
    coverage: tools.map((tool) => ({ tool, incomplete, rules: null, paths: null, complaints: [], hidden: new Map() })),
  };
}

function resultOf({ number, state, tool, rule, most_recent_instance: instance }: GitHubAlert): ScanResult {
  const [name, id, tags] = [tool?.name ?? "", rule.id ?? "", rule.tags ?? []];
  const { location } = instance;
  const cwe = cwesIn(tags);
  const standing = state ?? instance.state;
  return {
    tool: name,
    rule: id,
    cwe,
    message: instance.message?.text ?? rule.description ?? "",
    origin: originOf(name, { id, tags }),
    number,
    state: standing === "fixed" ? "gone" : standing === "dismissed" ? "suppressed" : "open",
    security: cwe.length > 0 || Boolean(rule.security_severity_level) || isAboutSecurity(name, id, tags),
    minor: rule.severity === "note" || rule.severity === "none",
    file: location?.path ?? null,
    path: location?.path ?? "",
    line: location?.start_line && location.start_line > 0 ? location.start_line : null,
    revision: instance.commit_sha ?? null,
    columns: `${location?.start_column ?? 1}-${location?.end_column ?? ""}`,
    snippet: "",
    lineHash: "",
    flow: [],
  };
}
