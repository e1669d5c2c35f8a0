import { kindOf, lineOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
import { holdsLine, inserted, type Insertion, linesOf, partsOf } from "../../syntax/insertions.ts";
import type { Watch } from "../runtime.ts";
import { wrapValues } from "../wrap-values.ts";

const SENSOR = "fixtrial.Sensor";
/** For each kind of node, the fields that hold a value which is worth seeing. `*` is every named child. */
const VALUE_FIELDS: Record<string, string[]> = {
  argument_list: ["*"],
  variable_declarator: ["value"],
  assignment_expression: ["right"],
  return_statement: ["*"],
  binary_expression: ["left", "right"],
  cast_expression: ["value"],
  array_initializer: ["*"],
};
/** Lambdas, method references and `null` take their type from where they stand, which a call around them would hide. */
const TYPED = /^(identifier|field_access|array_access|method_invocation|(object_creation|binary|cast)_expression)$/;
const TEXT_METHOD = /^(replace\w*|split|matches|contains|\w+sWith|resolve|toPath|toFile|exists)$/;

export function instrumentJava(file: string, text: string, watch: Watch): string {
  const root = parse(file, text);
  if (!root) return text;
  const blocks = root.findAll({ rule: { kind: "block" } }).map((block): Insertion => {
    const owner = block.parent() ?? block;
    const id = watch.block({
      ...linesOf(block),
      name: kindOf(owner) === "method_declaration" ? owner.field("name")?.text() : undefined,
    });
    const call = `${SENSOR}.block(${id},new Object[]{${parameterNames(owner).join()}});`;
    return { at: block.range().start.index + 1, text: call };
  });
  return inserted(text, [...blocks, ...[...watch.lines].flatMap(([line, id]) => lineInsertions(root, line, id))]);
}

function parameterNames(owner: SyntaxNode): string[] {
  const list = owner.field("parameters");
  const parameters = list ? [list, ...partsOf(list)].map((parameter) => parameter.field("name") ?? parameter) : [];
  return parameters.filter((name) => kindOf(name) === "identifier" && name.text() !== "_").map((name) => name.text());
}

function lineInsertions(root: SyntaxNode, line: number, id: number): Insertion[] {
  const open = `${SENSOR}.line(${id},`;
  const insertions = wrapValues(root, line, ` ${open}`, ")", valuesOf);
  if (insertions.length > 0) return insertions;
  // A line that handles no value reports from the start of its statement, or of the method that it declares.
  const method = root.findAll({ rule: { kind: "method_declaration" } }).findLast((node) => holdsLine(node, line));
  const body = method?.field("body");
  if (body && line <= lineOf(body)) return [{ at: body.range().start.index + 1, text: `${open}0);` }];
  const statements = root.findAll({ rule: { kind: "block" } }).flatMap(partsOf);
  const statement = statements.findLast((node) => holdsLine(node, line));
  return statement ? [{ at: statement.range().start.index, text: `${open}0);` }] : [];
}

function valuesOf(node: SyntaxNode): SyntaxNode[] {
  const isReceiver = kindOf(node) === "method_invocation" && TEXT_METHOD.test(node.field("name")?.text() ?? "");
  const fields = VALUE_FIELDS[kindOf(node)] ?? (isReceiver ? ["object"] : []);
  const values = fields.flatMap((field) => (field === "*" ? partsOf(node) : (node.field(field) ?? [])));
  // Constants have to stay constant, and by convention only they and classes start with a capital.
  const varies = (value: SyntaxNode): boolean =>
    /(?<![\w.])[a-z]|\(/.test(value.text().replace(/"(\\.|[^"\\])*"/g, "")) && !value.text().includes(" instanceof ");
  return values.filter((value) => TYPED.test(kindOf(value)) && varies(value));
}
