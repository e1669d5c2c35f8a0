import { dirname, join } from "node:path/posix";
import { foldersAbove, type PathIndex } from "../../model/path-index.ts";
import type { Grammar } from "../grammar.ts";

export const grammar: Grammar = {
  nameFor: () => "python",
  package: "@ast-grep/lang-python",
  kinds: {
    calls: "call",
    routines: "function_definition lambda",
    bindings: "assignment augmented_assignment for_statement for_in_clause named_expression",
    conditions: "if_statement elif_clause assert_statement conditional_expression",
    returns: "return_statement",
    comments: "comment",
    literals: "string integer float",
    lists: "list",
  },
  imports,
};

const IMPORT = /^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]*(\([^()]*\)|(?:\\\r?\n|[^\n;#])*)/gm;

function imports(file: string, text: string, paths: PathIndex): (string | undefined)[] {
  return [...text.matchAll(IMPORT)].flatMap(([, dots = "", from, list = ""]) => {
    const names = list.replace(/#.*|\bas\s+\w+/g, "").match(/[\w.]+/g) ?? [];
    // What is imported from a package may be a module of it.
    const modules = from === undefined ? names : [from, ...names.map((name) => `${from}.${name}`)];
    const roots = dots
      ? [join(dirname(file), "../".repeat(dots.length - 1))]
      : foldersAbove(file).flatMap((root) => [root, join(root, "src")]);
    return modules.map((module) =>
      roots
        .map((root) => join(root, ...module.split(".")))
        .flatMap((stem) => [join(stem, "__init__.py"), `${stem}.py`])
        .find((path) => paths.has(path)),
    );
  });
}
