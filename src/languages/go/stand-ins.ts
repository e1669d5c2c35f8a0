import { kindOf, type SyntaxNode } from "../../syntax/parse.ts";
import { allOf, partsOf } from "../../syntax/insertions.ts";

export const CALLER = "fixtrialCaller";

/** Code for the end of a file, where its imports are in scope: stand-ins for its interfaces, and its unset variables. */
export function standInsFor(root: SyntaxNode): string {
  const declared = (outer: string, inner: string): SyntaxNode[] =>
    partsOf(root)
      .filter((node) => kindOf(node) === outer)
      .flatMap((node) =>
        allOf(node, inner).filter((spec) => !spec.ancestors().some((above) => kindOf(above) === "func_literal")),
      );
  const variables = declared("var_declaration", "var_spec")
    .filter((spec) => !spec.field("value"))
    .flatMap((spec) => spec.fieldChildren("name").map((name) => name.text()))
    .filter((name) => name !== "_")
    .map((name) => `func init() { ${CALLER}.RegisterVariable("${name}", &${name}) }`);
  return [...declared("type_declaration", "type_spec").flatMap(standInFor), ...variables].join("\n");
}

/** Reflection cannot make a type with methods, so each interface gets one in source. */
function standInFor(spec: SyntaxNode): string[] {
  const [name, type] = [spec.field("name")?.text(), spec.field("type")];
  if (!type || kindOf(type) !== "interface_type" || spec.field("type_parameters")) return [];
  const methods = partsOf(type).filter((part) => kindOf(part) === "method_elem");
  const embedded = partsOf(type).flatMap((part) => (kindOf(part) === "method_elem" ? [] : part.text()));
  // Anything else makes it a constraint, which no value has as its type.
  if (partsOf(type).length === 0 || !embedded.every((text) => /^(\w+\.)?[A-Z]\w*$/.test(text))) return [];
  const own = `fixtrial${name}`;
  return [
    `type ${own} struct { ${["fixtrialName string", ...embedded].join("; ")} }`,
    ...methods.map((method) => {
      const [given, results] = [typesIn(method.field("parameters")), typesIn(method.field("result"))];
      const declare = (types: string[], letter: string): string =>
        types.map((each, at) => `${letter}${at} ${each}`).join();
      const called = method.field("name")?.text();
      const answer = [
        `fixtrialSelf.fixtrialName+".${called}"`,
        `[]interface{}{${given.map((_, at) => `a${at}`).join()}}`,
        ...results.map((_, at) => `&r${at}`),
      ];
      return `func (fixtrialSelf ${own}) ${called}(${declare(given, "a")}) (${declare(results, "r")}) { ${CALLER}.Answer(${answer.join()}); return }`;
    }),
    `func init() { ${CALLER}.RegisterStandIn(new(${name}), ${own}{}) }`,
  ];
}

function typesIn(list: SyntaxNode | null): string[] {
  if (!list || kindOf(list) !== "parameter_list") return list ? [list.text()] : [];
  return partsOf(list).flatMap((parameter) => {
    const type = (kindOf(parameter).startsWith("variadic") ? "..." : "") + parameter.field("type")?.text();
    return Array<string>(Math.max(1, parameter.fieldChildren("name").length)).fill(type);
  });
}
