import { all } from "./outline.ts";
import { kindOf, type SyntaxNode } from "./parse.ts";
import { sourceOf } from "./source.ts";
import { wordsOf } from "./tokens.ts";

export interface FunctionInfo {
  file: string;
  name: string;
  firstLine: number;
  lastLine: number;
  parameters: Parameter[];
  /** Every word in its text. Calls are followed by name, which needs no types and errs towards more callers. */
  words: Set<string>;
}

export interface Parameter {
  name: string;
  /** An expression with its value, also when it is destructured. */
  expression: string;
  /** The names that it is destructured into. */
  fields: string[];
  /** Its type or default value as written. */
  hint: string;
}

/** The outline's routines that have a name, with what it takes to call them. */
export function functionsOf(file: string, text: string): FunctionInfo[] {
  return all(sourceOf(file, text), "routines").flatMap(({ node, line, lastLine }) => {
    const name = nameOf(node);
    if (!name) return [];
    return { file, name, firstLine: line, lastLine, parameters: parametersOf(node), words: wordsOf(node.text()) };
  });
}

/** Its own name, or that of the variable, property or class that holds it. */
export function nameOf(node: SyntaxNode): string | undefined {
  const parent = node.parent();
  const own = node.field("name")?.text();
  if (own === "constructor" || own === "__init__")
    return node
      .ancestors()
      .find((outer) => /^class(_de|$)/.test(kindOf(outer)))
      ?.field("name")
      ?.text();
  const holds = parent && /declarator|^pair$|assignment|field_definition/.test(kindOf(parent));
  const holder = holds
    ? (parent.field("name") ?? parent.field("key") ?? parent.field("left") ?? parent.field("property"))
    : undefined;
  const held = holder && /([\w$]+)\W*$/.exec(holder.text())?.[1];
  if (held && held !== "exports") return held;
  return own ?? held ?? (parent && kindOf(parent) === "export_statement" ? "default" : undefined);
}

export function parametersOf(node: SyntaxNode): Parameter[] {
  const listed = node
    .field("parameters")
    ?.children()
    .filter((child) => child.isNamed() && !/comment|_separator$/.test(kindOf(child)));
  return (listed ?? [node.field("parameter") ?? []].flat()).flatMap((parameter) => {
    const pattern =
      parameter.field("pattern") ?? parameter.field("left") ?? parameter.field("name") ?? bareName(parameter);
    const hint = parameter.text().slice(pattern.text().length);
    if (kindOf(pattern) === "object_pattern") {
      const fields = pattern
        .findAll({ rule: { kind: "shorthand_property_identifier_pattern" } })
        .map((field) => field.text());
      return { name: "options", expression: `{${fields.join()}}`, fields, hint };
    }
    const name = /^[.*]*([\w$]+)/.exec(pattern.text())?.[1] ?? "undefined";
    return /^(this|self|cls)$/.test(name) ? [] : { name, expression: name, fields: [], hint };
  });
}

/** Python's `name: Type` has no field for its name. */
function bareName(parameter: SyntaxNode): SyntaxNode {
  return (kindOf(parameter) === "typed_parameter" && parameter.child(0)) || parameter;
}

/** The parameters in the start of a JavaScript function's or class's text, which may be cut off further on. */
export function parametersIn(source: string): Parameter[] {
  const start = source.startsWith("class") ? (/\bconstructor\s*\(.*/s.exec(source)?.[0] ?? "") : source;
  const list = /^(?:async\s+)?([\w$]+)\s*=>/.exec(start)?.[1] ?? /\(((?:[^()]|\([^()]*\))*)\)/.exec(start)?.[1] ?? "";
  return functionsOf("x.js", `function x(${list}) {}`)[0]?.parameters ?? [];
}
