import type { AlertOrigin } from "../model/alert.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";

/** One finding as a scanner reported it, not yet placed in a repository. */
export interface ScanResult {
  tool: string;
  rule: string;
  /** Ascending, and only those that the scanner states. */
  cwe: number[];
  message: string;
  origin: AlertOrigin;
  /** GitHub's number for the alert. */
  number: number | null;
  /** `gone`: listed, but as fixed, passed or not applicable. */
  state: "open" | "suppressed" | "gone";
  /** Whether the scanner presents it as a matter of security. */
  security: boolean;
  /** Whether the scanner gives it its lowest level. */
  minor: boolean;
  /** The URI exactly as written. */
  file: string | null;
  /** The URI as a path with forward slashes: see `pathOfUri`. Empty when there is no location. */
  path: string;
  line: number | null;
  /** The commit that was scanned, when the scan says. */
  revision: string | null;
  /** The first and the last column, only ever compared with those of another result. */
  columns: string;
  /** The flagged code, or empty. */
  snippet: string;
  /** A hash of the code from the flagged line on, or empty. Equal hashes show sameness; unequal ones show nothing. */
  lineHash: string;
  flow: { path: string; line: number }[];
}

/** What one run of a scanner says that it looked at. Only within that does a missing result mean anything. */
export interface Coverage {
  tool: string;
  /** Why the run as a whole cannot be trusted to be complete. */
  incomplete: string | null;
  /** Every rule that ran, or null when the scanner does not say. */
  rules: string[] | null;
  /** Every file that was read, or null when the scanner does not say. */
  paths: string[] | null;
  /** Errors and warnings about single files. The path is empty when only the text names the file. */
  complaints: { path: string; text: string }[];
  /** By path, how many findings comments have hidden, for scanners that leave such findings out. */
  hidden: Map<string, number>;
}

export interface Scan {
  results: ScanResult[];
  coverage: Coverage[];
}

/** One name for a scanner's editions and versions. */
export function familyOf(tool: string): string {
  const name = tool.toLowerCase();
  if (/^(semgrep|opengrep)/.test(name)) return "semgrep";
  return name.startsWith("codeql") ? "codeql" : name;
}

/** A rule's identity across scans. Semgrep prefixes the folder of the rule file, which differs between machines. */
export function ruleKeyOf({ tool, rule }: { tool: string; rule: string }): string {
  const family = familyOf(tool);
  return `${family} ${family === "semgrep" ? rule.slice(rule.lastIndexOf(".") + 1) : rule}`;
}

/** The numbers in labels such as `external/cwe/cwe-022` and `CWE-22: Path traversal`. */
export function cwesIn(labels: unknown[]): number[] {
  const numbers = labels.map((label) =>
    Number(/^(?:external\/cwe\/)?cwe-(\d{1,9})/i.exec(typeof label === "string" ? label : "")?.[1]),
  );
  return [...new Set(numbers.filter((number) => number > 0))].toSorted((a, b) => a - b);
}

export const ABSOLUTE_PATH = /^(\/|[a-z]:\/)/i;

const SECURITY_SCANNER = /semgrep|opengrep|bandit|gosec|snyk|brakeman|sobelow|sast|devskim|zizmor|secur/i;

/** For a rule that states no CWE. Linters report style beside security, so theirs need a sign. */
export function isAboutSecurity(tool: string, rule: string, tags: string[]): boolean {
  return (
    SECURITY_SCANNER.test(tool) ||
    [rule, ...tags].some((name) => /secur/i.test(name)) ||
    weaknessOf({ rule, cwe: [] }) !== undefined
  );
}

/** The tool of an alert that was given as `--alert FILE:LINE --cwe N`. */
export const BY_HAND = "manual";
