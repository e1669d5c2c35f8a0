import { isRecord, type Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { all } from "../../syntax/outline.ts";
import { type SyntaxNode } from "../../syntax/parse.ts";
import { literalValue } from "../../syntax/literals.ts";
import { sourceOf } from "../../syntax/source.ts";
import type { Texts } from "./texts.ts";
import type { Project } from "./project.ts";

/** Values of one kind: a column of seeded rows, or one key of a list. */
export interface ValueGroup {
  /** The key or column, or an empty string. */
  name: string;
  /** `data/featured.json`. */
  origin: string;
  values: string[];
  /** Good guesses for a field of this name, which vouch for nothing. */
  onlyExamples?: boolean;
}

/** `sort=name` in a code span, and `query("sort") ?? "name"` or `{ sort = "name" }` in code. */
const IN_DOCS = /`[?&]?([a-z]\w*)=([\w.:-]+)`/g;
const DEFAULT =
  /(?:(?<=(?:query|body|params|args|param|get|header)\W{1,3})|(?<=[{,] ?)(?=\w+ = ['"][^'"\n]*['"] ?[,}]))([a-z][\w-]*)(?:['"]?[)\]]? (?:\?\?|\|\||or|=) |['"], ?)['"]([^'"\n]+)['"]/gi;

const MAX_VALUES = 60;
const MAX_LENGTH = 2000;
const MAX_SOURCE = 60_000;

/** The strings of a JSON value, by the key that each stands under. */
export function groupsIn(value: Value | undefined, origin: string): ValueGroup[] {
  const groups = new Map<string, ValueGroup>();
  const add = (path: string, name: string, text: string): void => {
    const group = groups.get(path) ?? { name, origin, values: [] };
    groups.set(path, group);
    if (text !== "" && text.length <= MAX_LENGTH && group.values.length < MAX_VALUES && !group.values.includes(text))
      group.values.push(text);
  };
  const walk = (item: Value | undefined, path: string, name: string): void => {
    if (typeof item === "string" || (typeof item === "number" && /id$/i.test(name))) add(path, name, `${item}`);
    else if (Array.isArray(item)) {
      // A list within a list is a row, and its positions are columns.
      for (const [column, inner] of item.slice(0, 500).entries())
        walk(inner, path.endsWith("[]") ? `${path}${column}` : `${path}[]`, name);
    } else if (isRecord(item) && !("$fixtrial" in item)) {
      const entries = Object.entries(item);
      // An object of like records is a table by id, and its keys are values.
      const holdsRecords = entries.length > 1 && entries.every(([, inner]) => isRecord(inner));
      const isTable =
        holdsRecords && new Set(entries.map(([, inner]) => Object.keys(inner as object).join())).size === 1;
      for (const [key, inner] of entries) {
        if (holdsRecords) add(`${path} keys`, name, key);
        walk(inner, `${path}.${isTable ? "*" : key}`, key);
      }
    }
  };
  walk(value, "", "");
  return [...groups.values()].filter(({ values }) => values.length > 0);
}

/** What the repository ships as data: files, seeded rows, and lists in its source. */
export async function shippedValues({ data, sources, docs }: Project): Promise<ValueGroup[]> {
  const fromData = await Promise.all(
    [...data].map(async ([file, text]) => groupsIn(await contentOf(file, text), file)),
  );
  const fromSource = [...sources]
    .slice(0, 60)
    .flatMap(([file, text]) => [...insertedRows(text), ...listsIn(file, text)].flatMap((rows) => groupsIn(rows, file)));
  return [...fromData.flat(), ...fromSource, ...namedValues(docs, IN_DOCS), ...namedValues(sources, DEFAULT)];
}

function namedValues(texts: Texts, pattern: RegExp): ValueGroup[] {
  return [...texts].slice(0, 60).flatMap(([origin, text]) =>
    [...text.slice(0, MAX_SOURCE).matchAll(pattern)].map(({ 1: name = "", 2: value = "" }) => ({
      name,
      origin,
      values: [value],
      onlyExamples: true,
    })),
  );
}

async function contentOf(file: string, text: string): Promise<Value | undefined> {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  if (file.endsWith(".json")) return parseJson(text);
  if (/\.(jsonl|ndjson)$/.test(file)) return lines.map((line) => parseJson(line) ?? null);
  if (file.endsWith(".sql")) return insertedRows(text).flat();
  if (/\.ya?ml$/.test(file)) {
    const document = (await import("yaml")).parseDocument(text);
    return document.errors.length > 0 ? undefined : (document.toJS() as Value);
  }
  if (!/\.(csv|tsv|txt)$/.test(file) || lines.length < 2) return undefined;
  const separator = ["\t", "|", ";", ","].find((candidate) => lines.every((line) => line.includes(candidate)));
  // Sentences are not values; a list of short lines is.
  if (!separator) return lines.every((line) => line.split(" ").length <= 5) ? lines : undefined;
  const rows = lines.map((line) =>
    [...line.matchAll(new RegExp(`"((?:[^"]|"")*)"|[^${separator}]+`, "g"))].map(
      ([cell, quoted]) => quoted?.replaceAll('""', '"') ?? cell.trim(),
    ),
  );
  const [header = [], ...body] = rows;
  return file.endsWith(".txt")
    ? rows
    : body.map((row) => Object.fromEntries(row.map((cell, column) => [header[column] ?? "", cell])));
}

function insertedRows(text: string): Value[][] {
  const statements = text.matchAll(
    /INSERT (?:OR \w+ )?INTO\s+\S+\s*(?:\(([^)]*)\))?\s*VALUES\s*((?:\((?:'(?:[^']|'')*'|[^()'])*\)\s*,?\s*)+)/gi,
  );
  return [...statements].map(({ 1: names = "", 2: tuples = "" }) =>
    [...tuples.matchAll(/\((?:'(?:[^']|'')*'|[^()'])*\)/g)].map(([tuple]) => {
      const cells = [...tuple.matchAll(/'((?:[^']|'')*)'|[^\s,()']+/g)].map(
        ([, quoted]) => quoted?.replaceAll("''", "'") ?? null,
      );
      return Object.fromEntries(cells.map((cell, column) => [names.split(",")[column]?.trim() || `${column}`, cell]));
    }),
  );
}

/** Lists of rows, and repeated calls that add one row each. A flat list in source is as often a denylist as data. */
function listsIn(file: string, text: string): Value[] {
  if (text.length > MAX_SOURCE) return [];
  const source = sourceOf(file, text);
  const written = (node: SyntaxNode): Value | undefined => literalValue(node, () => null);
  const tables = all(source, "lists")
    .map(({ node }) => written(node))
    .filter(
      (rows): rows is Value[] => Array.isArray(rows) && rows.length > 1 && rows.every((row) => typeof row === "object"),
    );
  const added = all(source, "calls").filter(({ name }) => /^(run|insert\w*|add\w*|create\w*|push|seed\w*)$/.test(name));
  return [...tables, added.map((call) => call.arguments.map((node) => written(node) ?? null))];
}
