import { createRequire } from "node:module";
import type * as AstGrep from "@ast-grep/napi";
import { languageOf } from "../model/language.ts";

export type SyntaxNode = AstGrep.SgNode;

const load = createRequire(import.meta.url);
let library: typeof AstGrep | undefined;

/** Loaded on first use, so that commands which parse nothing start sooner. */
function astGrep(): typeof AstGrep {
  if (library) return library;
  library = load("@ast-grep/napi") as typeof AstGrep;
  // Only the first registration counts, so it names every language.
  library.registerDynamicLanguage({
    python: load("@ast-grep/lang-python"),
    java: load("@ast-grep/lang-java"),
    go: load("@ast-grep/lang-go"),
  });
  return library;
}

export function grammarOf(file: string): string | undefined {
  const language = languageOf(file);
  if (language !== "javascript") return language;
  if (file.endsWith(".tsx")) return "Tsx";
  return /\.[cm]?ts$/.test(file) ? "TypeScript" : "JavaScript";
}

/** The syntax tree of a source file, or undefined for a language that has no grammar here. */
export function parse(file: string, text: string): SyntaxNode | undefined {
  const grammar = grammarOf(file);
  return grammar ? astGrep().parse(grammar, text).root() : undefined;
}

/** The line on which a node starts, from 1. */
export function lineOf(node: SyntaxNode): number {
  return node.range().start.line + 1;
}

export function lastLineOf(node: SyntaxNode): number {
  return node.range().end.line + 1;
}

export function kindOf(node: SyntaxNode): string {
  return String(node.kind());
}
