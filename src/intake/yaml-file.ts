import type * as z from "zod";
import { InputError, messageOf } from "../model/errors.ts";
import { someOf } from "../model/wording.ts";
import { withoutFence } from "../process/input-file.ts";

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  array: "a list",
  object: "a map of keys and values",
  record: "a map of keys and values",
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
};

/**
 * YAML without what copying it from a page or a chat adds: a code fence, and no-break spaces where YAML needs plain
 * ones. The parser takes no lone carriage return for a line end. Lines keep their numbers.
 */
export function plainYaml(text: string): string {
  return withoutFence(text.replace(/\r\n?/g, "\n")).replace(/^[- \u00A0]*(?:[\w.-]+:\u00A0)?/gm, (start) =>
    start.replaceAll("\u00A0", " "),
  );
}

/**
 * Reads YAML (and so JSON) that a user wrote. An empty file counts as an empty map.
 * The error names the file, the line, the key and the remedy.
 */
export async function parseYaml<Schema extends z.ZodType>(
  file: string,
  saved: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  const { isMap, isNode, isScalar, LineCounter, parseDocument, visit } = await import("yaml");
  const text = plainYaml(saved);
  const lineCounter = new LineCounter();
  // The library would compare each key with every other, which takes minutes on a large map.
  const options = { lineCounter, uniqueKeys: false, prettyErrors: false, merge: true, logLevel: "error" } as const;
  const document = parseDocument(text, options);
  const refuse = (offset: number, problem: string): InputError =>
    new InputError(`${file}:${lineCounter.linePos(offset).line}: ${problem}`);

  // A warning is an unknown tag, which is how YAML reads an unquoted `!pattern`.
  const [mistake] = [...document.errors, ...document.warnings];
  if (mistake)
    throw refuse(
      mistake.pos[0],
      `${mistake.message}. Correct the YAML: indent with spaces, and quote text that holds any of * ! : #`,
    );
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value)) throw refuse(key.range?.[0] ?? 0, `the key ${key.source} appears twice. Keep one.`);
        seen.add(key.value);
      }
    },
  });
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    const alias = /alias\): (.*)/.exec(messageOf(error))?.[1];
    throw refuse(alias ? text.indexOf(`*${alias}`) : 0, `${messageOf(error)}. Quote text that starts with *`);
  }

  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  const issue = mostTelling(parsed.error.issues);
  const offsetOf = (path: PropertyKey[]): number => {
    if (path.length === 0) return 0;
    const parent = document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
      : document.getIn(path, true);
    return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(path.slice(0, -1));
  };
  const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  throw refuse(offsetOf(path), `${path.join(".") || "the file"} ${problemOf(issue, schema)}`);
}

function mostTelling(issues: Issue[]): Issue {
  // A misspelt key explains why another is missing, so it comes first.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue);
  if (issue.code !== "invalid_union") return issue;
  // Of the forms that a value may take, the one that was meant is the one whose type it has.
  const isOtherType = (found: Issue): boolean =>
    found.path.length === 0 &&
    (found.code === "invalid_type" || (found.code === "invalid_value" && typeof issue.input === "object"));
  const meant = issue.errors.find((found) => !found.some(isOtherType)) ?? issue.errors[0];
  if (!meant) return issue;
  const inner = mostTelling(meant);
  return { ...inner, path: [...issue.path, ...inner.path] };
}

function problemOf(issue: Issue, schema: z.ZodType): string {
  if (issue.code === "unrecognized_keys") {
    const forms = issue.path.reduce((outer, key) => outer.flatMap((form) => partOf(form, key)), formsOf(schema));
    const keys = [...new Set(forms.flatMap(({ shape }) => Object.keys(shape ?? {})))];
    return `is not a known key. ${keys.length > 0 ? `Use one of: ${someOf(keys, 20)}` : "Check its spelling"}.`;
  }
  if (issue.code === "invalid_value") return `must be ${issue.values.map(String).join(" or ")}.`;
  if (issue.code !== "invalid_type") return `is not valid: ${issue.message}.`;
  const kind = KINDS[issue.expected] ?? issue.expected;
  if (issue.input === undefined) return `is missing. Add it, as ${kind}.`;
  if (issue.input === null) return `has no value. Give it ${kind}, or remove the key.`;
  return `must be ${kind}.${issue.expected === "string" && typeof issue.input !== "object" ? " Put it in quotes." : ""}`;
}

/** The ways in which one zod schema holds others. */
interface Inside {
  innerType?: z.ZodType;
  in?: z.ZodType;
  options?: z.ZodType[];
  element?: z.ZodType;
  valueType?: z.ZodType;
  shape?: Record<PropertyKey, z.ZodType>;
}

function formsOf(schema: z.ZodType): Inside[] {
  const inside = schema.def as Inside;
  const wrapped = inside.innerType ?? inside.in;
  return wrapped ? formsOf(wrapped) : (inside.options?.flatMap(formsOf) ?? [inside]);
}

function partOf(outer: Inside, key: PropertyKey): Inside[] {
  const part = outer.shape?.[key] ?? outer.element ?? outer.valueType;
  return part ? formsOf(part) : [];
}
