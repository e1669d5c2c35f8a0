import { extname } from "node:path";
import { plainYaml } from "../../intake/yaml-file.ts";
import { isRecord } from "../../model/action.ts";
import { InputError, messageOf } from "../../model/errors.ts";
import { readInputText, withoutFence } from "../../process/input-file.ts";

/** One item of a file, by column name. A nested key is joined to its parent's, as in `outcome_generated`. */
export interface Row {
  /** `FILE:LINE`, or the item's number where a line would not tell. */
  where: string;
  cells: Map<string, unknown>;
}

export interface Table {
  /** What the file lists, in the plural. A document may hold the list under this key. */
  items: string;
  /** The column that tells the header from any title above it. */
  keyColumn: string;
}

const MAX_MEGABYTES = { yaml: 16, other: 256 };

/** Reads JSON Lines, JSON, YAML or CSV. A file with no telling extension is known by how it starts. */
export async function readRows(file: string, table: Table): Promise<Row[]> {
  const extension = extname(file).toLowerCase();
  const limit = /^\.ya?ml$/.test(extension) ? MAX_MEGABYTES.yaml : MAX_MEGABYTES.other;
  const text = withoutFence(readInputText(file, `list of ${table.items}`, limit));
  if (/[\0\uFFFD]/.test(text)) {
    const line = text.slice(0, text.search(/[\0\uFFFD]/)).split("\n").length;
    throw new InputError(`${file}:${line}: this is not UTF-8 text. Save it as UTF-8 (in Excel, as "CSV UTF-8").`);
  }
  const start = text.trimStart().slice(0, 200);
  if (/^\.[ct]sv$/.test(extension)) return csvRows(file, text, table);
  if (/^\.ya?ml$/.test(extension)) return yamlRows(file, text, table);
  if (/^\.(nd)?jsonl?$/.test(extension) || /^[{[]/.test(start)) return jsonRows(file, text, table);
  return /^([#%-]|\w+:)/.test(start) ? yamlRows(file, text, table) : csvRows(file, text, table);
}

/** `Attempt ID`, `attemptId` and `attempt-id` are all `attempt_id`. */
export function snakeCase(name: string): string {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "");
}

function rowOf(where: string, item: unknown): Row {
  if (!isRecord(item)) throw new InputError(`${where}: this is not a map of keys and values. Correct or remove it.`);
  const cells = new Map<string, unknown>();
  for (const [key, value] of Object.entries(item)) {
    if (!isRecord(value)) cells.set(snakeCase(key), value);
    else for (const [inner, nested] of Object.entries(value)) cells.set(snakeCase(`${key}_${inner}`), nested);
  }
  return { where, cells };
}

function listIn(document: unknown, { items }: Table): unknown[] | undefined {
  const list = isRecord(document) ? document[items] : document;
  return Array.isArray(list) ? list : undefined;
}

function jsonRows(file: string, text: string, table: Table): Row[] {
  const parsed = (json: string, where: string): unknown => {
    try {
      return JSON.parse(json);
    } catch (error) {
      throw new InputError(`${where}: this is not JSON (${messageOf(error)}). Correct it.`);
    }
  };
  const rowsIn = (document: unknown, where: string): Row[] =>
    listIn(document, table)?.map((item, index) => rowOf(`${where}, item ${index + 1}`, item)) ?? [
      rowOf(where, document),
    ];
  const isOneDocument = /^\s*(\[|\{\s*[\r\n])/.test(text);
  if (isOneDocument) return rowsIn(parsed(text, file), file);
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const where = `${file}:${index + 1}`;
    return line.trim() === "" ? [] : rowsIn(parsed(line, where), where);
  });
}

async function yamlRows(file: string, text: string, table: Table): Promise<Row[]> {
  const { isMap, isNode, isSeq, LineCounter, parseAllDocuments } = await import("yaml");
  const lineCounter = new LineCounter();
  const where = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}`;
  // Every scalar is read as text, or a revision such as 0012e45 would turn into a number.
  const options = { lineCounter, prettyErrors: false, merge: true, schema: "failsafe", logLevel: "error" } as const;
  return parseAllDocuments(plainYaml(text), options).flatMap((document) => {
    const { contents, errors } = document;
    if (errors[0])
      throw new InputError(
        `${where(errors[0].pos[0])}: ${errors[0].message}. Correct the YAML, and indent it with spaces.`,
      );
    let value: unknown;
    try {
      value = document.toJS({ maxAliasCount: text.length });
    } catch (error) {
      throw new InputError(`${where(contents?.range[0])}: ${messageOf(error)}. Correct the YAML.`);
    }
    if (!value) return [];
    const list = isMap(contents) ? contents.get(table.items) : contents;
    const nodes: unknown[] = isSeq(list) ? list.items : [contents];
    return (listIn(value, table) ?? [value]).map((item, index) => {
      const node = nodes[index];
      return rowOf(where(isNode(node) ? node.range?.[0] : undefined), item);
    });
  });
}

async function csvRows(file: string, text: string, { keyColumn }: Table): Promise<Row[]> {
  if (text.trim() === "") return [];
  const lines = text.split(/\r\n?|\n/);
  const titles = lines.findIndex(
    (line) =>
      /[,;\t|]/.test(line) &&
      line
        .split(/[,;\t|]/)
        .map(snakeCase)
        .includes(keyColumn),
  );
  if (titles < 0) throw new InputError(`${file} has no header with the column ${keyColumn}. Add one above the rows.`);
  const count = (mark: string): number => lines[titles]?.split(mark).length ?? 0;
  const [delimiter] = [",", ";", "\t", "|"].toSorted((a, b) => count(b) - count(a));

  const { parse } = await import("csv-parse/sync");
  const records: { line: number; cells: string[] }[] = [];
  try {
    parse("\n".repeat(titles) + lines.slice(titles).join("\n"), {
      delimiter,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      on_record: (cells: string[], { lines: line }) => {
        if (cells.some(Boolean)) records.push({ line, cells });
        return null;
      },
    });
  } catch (error) {
    throw new InputError(`${file}:${(records.at(-1)?.line ?? titles) + 1}: ${messageOf(error)}. Correct the CSV.`);
  }

  const names = records[0]?.cells.map(snakeCase) ?? [];
  const twice = names.find((name, index) => name !== "" && names.indexOf(name) !== index);
  if (twice) throw new InputError(`${file}:${titles + 1}: the column ${twice} appears twice. Keep one.`);
  const isHeaderAgain = (cells: string[]): boolean => snakeCase(cells[names.indexOf(keyColumn)] ?? "") === keyColumn;
  return records
    .filter(({ cells }) => !isHeaderAgain(cells))
    .map(({ line, cells }) => {
      if (cells.slice(names.length).some(Boolean)) {
        throw new InputError(
          `${file}:${line}: there are more cells than columns. Quote text that holds "${delimiter}".`,
        );
      }
      if (cells.length <= names.findLastIndex(Boolean)) {
        throw new InputError(`${file}:${line}: there are fewer cells than columns. Complete the row, or remove it.`);
      }
      return { where: `${file}:${line}`, cells: new Map(names.map((name, index) => [name, asTyped(cells[index])])) };
    });
}

/** Without the apostrophe that kept a spreadsheet from taking the text for a formula or a number. */
function asTyped(cell = ""): string {
  return cell.replace(/^'(?=['=+\-@\t\r\d＝＋－＠])/, "");
}
