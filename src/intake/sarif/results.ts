import type { AlertOrigin } from "../../model/alert.ts";
import { originOf } from "../origin.ts";
import { cwesIn, isAboutSecurity, type ScanResult } from "../scan.ts";
import { artifactOf, lineOfLocation, pathOfLocation } from "./locations.ts";
import type { Reference, Result, Rule, Run } from "./schema.ts";

interface KnownRule {
  rule: Rule;
  cwe: number[];
  origin: AlertOrigin;
  security: boolean;
}

export function resultsOf(run: Run): ScanResult[] {
  const tool = run.tool.driver.name ?? "";
  const rules = new Map<string, KnownRule>();
  // Backwards, so that the driver's rule outranks an extension's of the same id.
  for (const component of [run.tool.driver, ...(run.tool.extensions ?? [])].toReversed()) {
    const pack = component === run.tool.driver ? undefined : (component.name ?? undefined);
    for (const rule of component.rules ?? []) rules.set(rule.id ?? "", study(tool, rule, pack));
  }

  return (run.results ?? []).map((result) => {
    const id = ruleIdOf(run, result);
    const known = rules.get(id) ?? study(tool, { id }, undefined);
    rules.set(id, known);
    const own = [...labelsOf(result.properties), ...(result.taxa?.map(cweLabelOf) ?? [])];
    const cwe = own.length > 0 ? cwesIn([...known.cwe.map(asCweLabel), ...own]) : known.cwe;
    const location = result.locations?.[0];
    const region = location?.physicalLocation?.region;
    return {
      tool,
      rule: id,
      cwe,
      message: messageOf(result, known.rule),
      origin: known.origin,
      number: Number(result.properties?.["github/alertNumber"]) || null,
      state: stateOf(result),
      security: known.security || cwe.length > 0,
      minor: ["note", "none"].includes(result.level ?? known.rule.defaultConfiguration?.level ?? ""),
      file: artifactOf(run, location)?.uri ?? null,
      path: pathOfLocation(run, location),
      line: lineOfLocation(location),
      revision: run.versionControlProvenance?.[0]?.revisionId ?? null,
      columns: `${region?.startColumn ?? 1}-${region?.endColumn ?? ""}`,
      // Semgrep writes these words in place of the code for users who are not logged in.
      snippet:
        region?.snippet?.text
          ?.replace(/^requires login$/, "")
          .replace(/\s+/g, " ")
          .trim() ?? "",
      lineHash: result.partialFingerprints?.primaryLocationLineHash?.replace(/:\d+$/, "") ?? "",
      flow: flowOf(run, result),
    };
  });
}

function study(tool: string, rule: Rule, pack: string | undefined): KnownRule {
  const properties = rule.properties ?? {};
  const id = rule.id ?? "";
  const tags = [properties.tags].flat().filter((tag) => typeof tag === "string");
  const labels = [
    ...labelsOf(properties),
    ...(rule.relationships ?? []).map(({ target }) => cweLabelOf(target)),
    // JFrog's place for it.
    asCweLabel(rule.defaultConfiguration?.parameters?.properties?.CWE),
  ];
  return {
    rule,
    cwe: cwesIn(labels),
    origin: originOf(tool, {
      id,
      tags,
      pack,
      precision: keywordOf(properties.precision),
      severity: keywordOf(properties["problem.severity"]),
    }),
    security: "security-severity" in properties || isAboutSecurity(tool, id, tags),
  };
}

/** Query metadata is typed by hand in a comment, and the scanner passes it on as it is. */
function keywordOf(value: unknown): string | undefined {
  return typeof value === "string" ? value.normalize("NFKC").trim().toLowerCase().replace(/\.$/, "") : undefined;
}

/** The index is the last resort: gosec's point at the wrong rules. */
function ruleIdOf({ tool }: Run, { ruleId, ruleIndex, rule }: Result): string {
  const component = tool.extensions?.[rule?.toolComponent?.index ?? -1] ?? tool.driver;
  return ruleId ?? rule?.id ?? component.rules?.[rule?.index ?? ruleIndex ?? -1]?.id ?? "";
}

function labelsOf(properties: Result["properties"]): unknown[] {
  return properties ? [properties.tags, [properties.cwe].flat().map(asCweLabel)].flat() : [];
}

function cweLabelOf(reference: Reference | null | undefined): unknown {
  return reference?.toolComponent?.name?.toUpperCase() === "CWE" ? asCweLabel(reference.id) : undefined;
}

/** In a place that holds only CWEs, the prefix may be left out. */
function asCweLabel(value: unknown): unknown {
  return typeof value === "number" || (typeof value === "string" && /^\d/.test(value)) ? `CWE-${value}` : value;
}

function messageOf({ message }: Result, rule: Rule): string {
  const template = rule.messageStrings?.[message?.id ?? ""]?.text ?? message?.text ?? "";
  if (!/[{[]/.test(template)) return template;
  const filled = template.replace(/\{(\d+)\}/g, (placeholder, index: string) => {
    const value = message?.arguments?.[Number(index)];
    return typeof value === "string" ? value : placeholder;
  });
  // `[text](1)` links to a related location, whose number differs between scans.
  return filled.replace(/\[([^[\]]*)\]\(\d+\)/g, "$1");
}

function stateOf({ kind, baselineState, suppressions }: Result): ScanResult["state"] {
  if (kind === "pass" || kind === "notApplicable" || baselineState === "absent") return "gone";
  return suppressions?.some(({ status }) => status !== "rejected" && status !== "underReview") ? "suppressed" : "open";
}

/** The first path from a source to the sink. */
function flowOf(run: Run, { codeFlows }: Result): ScanResult["flow"] {
  return (codeFlows?.[0]?.threadFlows?.[0]?.locations ?? []).flatMap((step) => {
    const location = step.location ?? run.threadFlowLocations?.[step.index ?? -1]?.location;
    const [path, line] = [pathOfLocation(run, location), lineOfLocation(location)];
    return path && line ? [{ path, line }] : [];
  });
}
