import { dirname, join } from "node:path/posix";
import { foldersAbove, type PathIndex } from "../../model/path-index.ts";
import type { Grammar } from "../grammar.ts";

export const grammar: Grammar = {
  nameFor(file) {
    if (file.endsWith(".tsx")) return "Tsx";
    return /\.[cm]?ts$/.test(file) ? "TypeScript" : "JavaScript";
  },
  exampleExtension: ".ts",
  kinds: {
    calls: "call_expression new_expression",
    routines:
      "function_declaration function_expression arrow_function method_definition generator_function generator_function_declaration",
    bindings: "variable_declarator assignment_expression augmented_assignment_expression for_in_statement",
    conditions: "if_statement ternary_expression switch_statement",
    returns: "return_statement",
    comments: "comment",
    literals: "string template_string number regex",
    lists: "array",
  },
  imports,
};

const SPECIFIER = /(?:\b(?:from|import)\s*|\b(?:require|import)\s*\(\s*)(["'`])([^"'`\n]+)\1/g;
const EXTENSIONS = [".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json"];

function imports(file: string, text: string, paths: PathIndex): (string | undefined)[] {
  return Array.from(text.matchAll(SPECIFIER), ([, , specifier = ""]) => resolveSpecifier(file, specifier, paths));
}

function resolveSpecifier(file: string, specifier: string, paths: PathIndex): string | undefined {
  const first = (stems: string[]): string | undefined => stems.flatMap(spellingsOf).find((path) => paths.has(path));
  if (/^\.\.?(\/|$)/.test(specifier)) return first([join(dirname(file), specifier)]);

  // Aliases and workspaces are declared in many kinds of file, but nearly always follow these conventions.
  const underRoots = (path: string): string[] =>
    foldersAbove(file).flatMap((root) => [join(root, "src", path), join(root, path)]);
  if (/^([@~]\/|#)/.test(specifier)) return first(underRoots(specifier.replace(/^[@~#]\/?/, "")));
  const [, name = "", inner = ""] = /^(?:@[^/]+\/)?([^/]+)\/?(.*)/.exec(specifier) ?? [];
  const workspace = paths.endingIn(`${name}/package.json`).find((path) => !path.includes("node_modules/"));
  if (workspace) return first(["src", ".", "lib"].map((folder) => join(dirname(workspace), folder, inner)));
  return specifier.includes("/") ? first(underRoots(specifier.replace(/^@/, ""))) : undefined;
}

/** TypeScript is imported by the name that it will have once compiled. */
function spellingsOf(path: string): string[] {
  const stem = path.replace(/\/$/, "");
  return [
    stem,
    ...EXTENSIONS.map((extension) => stem.replace(/\.[cm]?jsx?$/, "") + extension),
    ...EXTENSIONS.map((extension) => join(stem, `index${extension}`)),
  ];
}
