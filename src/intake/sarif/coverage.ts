import { type Coverage, familyOf } from "../scan.ts";
import { pathOfArtifact, pathOfLocation, pathOfUri } from "./locations.ts";
import type { Run } from "./schema.ts";

/** Bandit, gosec and ESLint list only the rules that fired. */
const LISTS_EVERY_RULE = new Set(["codeql", "semgrep"]);

export function coverageOf(run: Run): Coverage {
  const tool = run.tool.driver.name ?? "";
  const family = familyOf(tool);
  const notices = (run.invocations ?? [])
    .flatMap((invocation) => [
      ...(invocation.toolExecutionNotifications ?? []),
      ...(invocation.toolConfigurationNotifications ?? []),
    ])
    .flatMap(({ level, message, descriptor, locations }) =>
      (locations?.length ? locations : [null]).map((location) => ({
        id: descriptor?.id ?? "",
        level: level ?? "warning",
        text: message?.text ?? "",
        path: pathOfLocation(run, location),
      })),
    );
  const complaints = notices.filter(({ level }) => level === "error" || level === "warning");
  const rules = [run.tool.driver, ...(run.tool.extensions ?? [])].flatMap((component) => component.rules ?? []);
  const hidden = family === "bandit" ? banditMetrics(run) : new Map<string, number>();

  let paths = notices.filter(({ id }) => id.endsWith("/successfully-extracted-files")).map(({ path }) => path);
  if (family === "bandit") paths = [...hidden.keys()];
  if (family === "eslint") paths = (run.artifacts ?? []).map(({ location }) => pathOfArtifact(run, location));
  const saysNothingWasRead = family === "bandit" && run.properties?.metrics !== undefined;

  return {
    tool,
    incomplete: incompleteness(run, complaints),
    rules:
      LISTS_EVERY_RULE.has(family) && rules.length > 0
        ? rules.filter((rule) => rule.defaultConfiguration?.enabled !== false).map(({ id }) => id ?? "")
        : null,
    paths: paths.length > 0 || saysNothingWasRead ? paths : null,
    complaints: complaints.map(({ path, text }) => ({ path, text })),
    hidden,
  };
}

function incompleteness(run: Run, complaints: { level: string; path: string; text: string }[]): string | null {
  const mode = run.properties?.incrementalMode;
  if (typeof mode === "string" && mode !== "") return `it is partial (${mode})`;
  // In SARIF an empty list means that nothing was found, and no list that the scanner did not get that far.
  if (!run.results) return "it has no list of results";
  const errors = complaints.filter(({ level }) => level === "error");
  const general = errors.find(({ path }) => path === "");
  if (general) return `it reports an error (${general.text.split("\n", 1)[0]?.slice(0, 120)})`;
  // ESLint calls the whole run failed when one file does not parse, and names that file.
  const failed = run.invocations?.some(({ executionSuccessful }) => executionSuccessful === false);
  return failed && errors.length === 0 ? "it says that it did not succeed" : null;
}

/** Bandit keeps counts for each file that it read, those of `# nosec` findings among them. */
function banditMetrics(run: Run): Map<string, number> {
  const metrics = Object.entries(
    (run.properties?.metrics ?? {}) as Record<string, { nosec?: unknown; skipped_tests?: unknown } | null>,
  );
  return new Map(
    metrics
      .filter(([name]) => name !== "_totals")
      .map(([name, counts]) => [pathOfUri(name), Number(counts?.nosec ?? 0) + Number(counts?.skipped_tests ?? 0)]),
  );
}
