import { isWorkflow } from "../model/paths.ts";
import { type Row, type RowKey, RULE_TABLE } from "./rule-table.ts";

/** What an alert is classified by. */
export interface Reported {
  rule: string;
  cwe: number[];
  file?: string | null;
}

export const ROWS = Object.entries(RULE_TABLE) as [RowKey, Row][];

/** An alert that no scan holds has a row's key for its rule. */
const KEY_OF_RULE = new Map<string, RowKey>(
  ROWS.flatMap(([key, { codeql, others, noOracle }]) =>
    [...(noOracle ? [] : [key]), ...rulesIn(codeql), ...rulesIn(others)].map((rule) => [rule, key] as const),
  ),
);

export function rulesIn(list = ""): string[] {
  return list.split(/\s+/).filter(Boolean);
}

const INJECTIONS: (RowKey | undefined)[] = ["code-injection", "command-injection", "template-injection"];

/** The row of the table that an alert belongs to. In a workflow, the only code that a value can enter is a step's script. */
export function classify(alert: Reported): RowKey | undefined {
  const key = lookUp(alert);
  if (isWorkflow(alert.file ?? "")) return INJECTIONS.includes(key) ? "workflow-injection" : key;
  // Elsewhere its CWE is that of any code from an untrusted source.
  return key === "untrusted-checkout" && isByHand(alert) && alert.file ? undefined : key;
}

function isByHand({ rule, cwe }: Reported): boolean {
  return rule === `CWE-${cwe[0]}`;
}

/** By the rule, or else by the CWEs. */
function lookUp({ rule, cwe }: Reported): RowKey | undefined {
  // Semgrep puts the rule file's path before the id, and Sonar the language.
  const listed = KEY_OF_RULE.get(rule) ?? KEY_OF_RULE.get(rule.split(/[.:]/).at(-1) ?? "");
  if (listed) return listed;

  const isNamed = isByHand({ rule, cwe });
  const [first, ...rest] = ROWS.filter(([, { cwes = [], byHand = [] }]) =>
    [...cwes, ...(isNamed ? byHand : [])].some((number) => cwe.includes(number)),
  ).map(([key]) => key);
  // A rule that lists the CWEs of several weaknesses could be about any of them.
  return first && (isNamed || rest.every((key) => idOf(key) === idOf(first))) ? first : undefined;
}

/** The weakness in a row's key, without the form. */
export function idOf(key: RowKey): string {
  return key.split(":")[0] ?? key;
}

/** The numbers that name a weakness after `--cwe`. */
export function cwesOf({ id }: { id: string }): number[] {
  return ROWS.filter(([key]) => idOf(key) === id).flatMap(([, { cwes = [], byHand = [] }]) => [...cwes, ...byHand]);
}
