import * as z from "zod";
import { InputError, messageOf } from "../model/errors.ts";
import { readInputText, withoutFence } from "../process/input-file.ts";
import { GitHubAlert, scanOfGitHubAlerts } from "./github-alerts.ts";
import { coverageOf } from "./sarif/coverage.ts";
import { resultsOf } from "./sarif/results.ts";
import { Log } from "./sarif/schema.ts";
import type { Scan } from "./scan.ts";

export const MAX_SCAN_MEGABYTES = 256;

const REMEDY = "Give a SARIF 2.1.0 log, or a saved reply of GitHub's code scanning alerts API";

/** Reads a SARIF log, or a saved reply of GitHub's code scanning alerts API. */
export function readScan(file: string): Scan {
  return parseScan(file, withoutFence(readInputText(file, "scan", MAX_SCAN_MEGABYTES)));
}

/** `name` stands for the text in error messages. */
export function parseScan(name: string, text: string): Scan {
  const document = parseJson(name, text);
  const has = (key: string): boolean => typeof document === "object" && document !== null && key in document;
  if (has("runs")) {
    const { version } = document as { version?: unknown };
    if (typeof version === "string" && !version.startsWith("2.1"))
      throw new InputError(`${name} is SARIF ${version}. Have the scanner write SARIF 2.1.0.`);
    const { runs } = checked(name, "SARIF", Log, document);
    return { results: runs.flatMap(resultsOf), coverage: runs.map(coverageOf) };
  }
  if (Array.isArray(document) && document[0]?.runs) {
    throw new InputError(`${name} holds several SARIF logs. Give one log, with each scan as one of its runs.`);
  }
  if (Array.isArray(document) || has("most_recent_instance")) {
    // `gh api --paginate --slurp` writes a list of pages.
    return scanOfGitHubAlerts(
      checked(name, "a list of code scanning alerts", z.array(GitHubAlert), [document].flat(3)),
    );
  }
  if (has("message") && has("documentation_url")) {
    throw new InputError(
      `${name} holds GitHub's error ${JSON.stringify((document as { message: unknown }).message)}, not alerts. Fetch them again.`,
    );
  }
  throw new InputError(`${name} is JSON, but has no "runs" and no alerts. ${REMEDY}.`);
}

function parseJson(name: string, text: string): unknown {
  if (text.trim() === "") throw new InputError(`${name} is empty. Run the scanner or the download again.`);
  if (!/^\s*[[{]/.test(text)) throw new InputError(`${name} is not JSON. ${REMEDY}.`);
  try {
    return JSON.parse(text);
  } catch (error) {
    const [, after] = /after JSON at position (\d+)/.exec(messageOf(error)) ?? [];
    const pages = after && /^[[{]/.test(text.slice(Number(after))) ? pagesOf(text) : undefined;
    if (pages) return pages.map((page) => parseJson(name, page));
    const position = Number(/position (\d+)/.exec(messageOf(error))?.[1]);
    if (position >= text.trimEnd().length || /end of JSON|Unterminated/.test(messageOf(error))) {
      throw new InputError(
        `${name} is truncated: it ends in the middle of its JSON. Run the scanner or the download again.`,
      );
    }
    const line = position >= 0 ? ` at line ${text.slice(0, position).split("\n").length}` : "";
    throw new InputError(
      `${name} is not valid JSON${line}. Keep the scanner's messages out of the file, and write it again.`,
    );
  }
}

/** `gh api --paginate` writes one document a page, and `--jq '.[]'` one an alert. */
function pagesOf(text: string): string[] | undefined {
  const pages: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/g)) {
    if (token === "[" || token === "{") depth++;
    else if (token.startsWith('"') || --depth > 0) continue;
    else pages.push(text.slice(start, (start = index + 1)));
  }
  if (text.slice(start).trim() !== "") pages.push(text.slice(start));
  return pages.length > 1 ? pages : undefined;
}

function checked<Schema extends z.ZodType>(
  name: string,
  kind: string,
  schema: Schema,
  document: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(document);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  throw new InputError(
    `${name} is not ${kind}: at ${z.core.toDotPath(path)}, ${message.replace("Invalid input: ", "")}. ${REMEDY}.`,
  );
}
