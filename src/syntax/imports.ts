import { basename, dirname, join } from "node:path/posix";
import { type Language, languageOf } from "../model/language.ts";
import { indexPaths, type PathIndex } from "./path-index.ts";

type Resolver = (file: string, text: string, paths: PathIndex) => (string | undefined)[];

const RESOLVERS: Record<Language, Resolver> = {
  javascript: javascriptImports,
  python: pythonImports,
  java: javaImports,
  go: goImports,
};

/**
 * The repository's files that a file imports directly, or in Java and Go sees in its own package.
 * It reads text, not trees, to be quick on every file of a scan, so an import inside a comment may count.
 */
export function importsOf(file: string, text: string, allFiles: readonly string[]): string[] {
  const language = languageOf(file);
  const found = language ? RESOLVERS[language](file, text, indexPaths(allFiles)) : [];
  return [...new Set(found)].filter((path): path is string => path !== undefined && path !== file);
}

const SPECIFIER = /(?:\b(?:from|import)\s*|\b(?:require|import)\s*\(\s*)(["'`])([^"'`\n]+)\1/g;
const EXTENSIONS = [".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json"];

function javascriptImports(file: string, text: string, paths: PathIndex): (string | undefined)[] {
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

const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]*(\([^()]*\)|(?:\\\r?\n|[^\n;#])*)/gm;

function pythonImports(file: string, text: string, paths: PathIndex): (string | undefined)[] {
  return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, dots = "", from, list = ""]) => {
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

function javaImports(file: string, text: string, paths: PathIndex): (string | undefined)[] {
  const mentioned = new Set(text.match(/\b[A-Z]\w*/g));
  const imports = Array.from(
    text.matchAll(/^[ \t]*import\s+(?:static\s+)?([\w.]+)(\*)?/gm),
    ([, name = "", wildcard]) => ({ name, wildcard }),
  );
  const packages = [
    /^[ \t]*package\s+([\w.]+)/m.exec(text)?.[1],
    ...imports.filter(({ wildcard }) => wildcard).map(({ name }) => name),
  ];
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

/** The first names of the standard library's nested packages, which would pass for a module's name. */
const GO_STANDARD =
  /^(archive|compress|container|crypto|database|debug|encoding|go|hash|html|image|io|log|math|mime|net|os|path|runtime|sync|testing|text|unicode)\//;

function goImports(file: string, text: string, paths: PathIndex): string[] {
  const root = foldersAbove(file).find((folder) => paths.has(join(folder, "go.mod"))) ?? ".";
  const sourcesIn = (folder: string): string[] => paths.inFolder(folder).filter((path) => /(?<!_test)\.go$/.test(path));
  const packages = (text.match(/^import\s*(\([^()]*\)|.*)/gm) ?? []).flatMap(
    (block) => block.match(/(?<=["`])[\w./~-]+(?=["`])/g) ?? [],
  );
  const imported = packages
    .filter((name) => !GO_STANDARD.test(name))
    .flatMap((name) => {
      // The module's own name comes first, and has any number of parts.
      const parts = name.split("/").slice(1);
      return (
        parts.map((_, from) => sourcesIn(join(root, ...parts.slice(from)))).find((sources) => sources.length > 0) ?? []
      );
    });
  return [...imported, ...sourcesIn(dirname(file))];
}

/** From the file's own folder up to the root, `.`. */
function foldersAbove(file: string): string[] {
  const folder = dirname(file);
  return folder === dirname(folder) ? [folder] : [folder, ...foldersAbove(folder)];
}
