import { kindOf, type SyntaxNode } from "../../syntax/parse.ts";
import { partsOf } from "../../syntax/insertions.ts";

export const PACKAGE_CLAUSE = /^package\s+(\w+)/m;

/** One for each parameter of a list. `_` stands for one that has no name. */
export function namesIn(list: SyntaxNode | null): string[] {
  return (list ? partsOf(list) : []).flatMap((parameter) => {
    const names = parameter.fieldChildren("name").map((name) => name.text());
    return names.length > 0 ? names : ["_"];
  });
}

/** The name of a method's type, or an empty string for a function. */
export function ownerOf(declaration: SyntaxNode): string {
  return /(\w+)(\[.*\])?\W*$/.exec(declaration.field("receiver")?.text() ?? "")?.[1] ?? "";
}

export function statementsIn(block: SyntaxNode): SyntaxNode[] {
  return partsOf(block).flatMap((node) => (kindOf(node) === "statement_list" ? partsOf(node) : node));
}

/** Imports a package on the line of the package clause, so that no line moves. */
export function withImport(text: string, name: string, path: string): string {
  return text.replace(PACKAGE_CLAUSE, `$&; import ${name} "${path}"`);
}
