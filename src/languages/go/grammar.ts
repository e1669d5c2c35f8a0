import { dirname, join } from "node:path/posix";
import { foldersAbove, type PathIndex } from "../../model/path-index.ts";
import type { Grammar } from "../grammar.ts";

export const grammar: Grammar = {
  nameFor: () => "go",
  package: "@ast-grep/lang-go",
  kinds: {
    calls: "call_expression",
    routines: "function_declaration method_declaration func_literal",
    bindings: "short_var_declaration assignment_statement var_spec const_spec range_clause",
    conditions: "if_statement expression_switch_statement",
    returns: "return_statement",
    comments: "comment",
    literals: "interpreted_string_literal raw_string_literal int_literal float_literal",
    lists: "literal_value",
  },
  imports,
};

/** The first names of the standard library's nested packages, which would pass for a module's name. */
const STANDARD =
  /^(archive|compress|container|crypto|database|debug|encoding|go|hash|html|image|io|log|math|mime|net|os|path|runtime|sync|testing|text|unicode)\//;

function imports(file: string, text: string, paths: PathIndex): string[] {
  const root = foldersAbove(file).find((folder) => paths.has(join(folder, "go.mod"))) ?? ".";
  const sourcesIn = (folder: string): string[] => paths.inFolder(folder).filter((path) => /(?<!_test)\.go$/.test(path));
  const imported = importedBy(text)
    .filter((name) => !STANDARD.test(name))
    .flatMap((name) => {
      // The module's own name comes first, and has any number of parts.
      const parts = name.split("/").slice(1);
      return (
        parts.map((_, from) => sourcesIn(join(root, ...parts.slice(from)))).find((sources) => sources.length > 0) ?? []
      );
    });
  return [...imported, ...sourcesIn(dirname(file))];
}

export function importedBy(text: string): string[] {
  return (text.match(/^import\s*(\([^()]*\)|.*)/gm) ?? []).flatMap(
    (block) => block.match(/(?<=["`])\w[\w./~-]*(?=["`])/g) ?? [],
  );
}
