import { basename, dirname, join } from "node:path/posix";
import type { PathIndex } from "../../model/path-index.ts";
import type { Grammar } from "../grammar.ts";

export const grammar: Grammar = {
  nameFor: () => "java",
  package: "@ast-grep/lang-java",
  kinds: {
    calls: "method_invocation object_creation_expression",
    routines: "method_declaration constructor_declaration lambda_expression",
    bindings: "variable_declarator assignment_expression enhanced_for_statement resource",
    conditions: "if_statement ternary_expression switch_expression",
    returns: "return_statement",
    comments: "line_comment block_comment",
    literals: "string_literal decimal_integer_literal decimal_floating_point_literal",
    lists: "array_initializer",
  },
  imports,
};

function imports(file: string, text: string, paths: PathIndex): (string | undefined)[] {
  const mentioned = new Set(text.match(/\b[A-Z]\w*/g));
  const imports = Array.from(
    text.matchAll(/^[ \t]*import\s+(?:static\s+)?([\w.]+)(\*)?/gm),
    ([, name = "", wildcard]) => ({ name, wildcard }),
  );
  const packages = [packageOf(text), ...imports.filter(({ wildcard }) => wildcard).map(({ name }) => name)];
  const classes = [
    // A nested class or a static member lives in the file of the first capitalised name.
    ...imports.map(({ name }) => /^.*?\b[A-Z]\w*/.exec(name)?.[0] ?? name),
    ...packages.flatMap((name) => (name ? [...mentioned].map((word) => `${name}.${word}`) : [])),
  ];
  return [
    ...classes.flatMap((name) => paths.endingIn(`${join(...name.split("."))}.java`)),
    ...paths.inFolder(dirname(file)).filter((path) => path.endsWith(".java") && mentioned.has(basename(path, ".java"))),
  ];
}

export function packageOf(text: string): string | undefined {
  return /^[ \t]*package\s+([\w.]+)/m.exec(text)?.[1];
}

/** The folder from which a file's path spells its package. */
export function sourceRootOf(file: string, text: string): string {
  const depth = packageOf(text)?.split(".").length ?? 0;
  return join("/", dirname(file), "../".repeat(depth), ".").replace(/^\/|\/$/g, "");
}
