import type { PathIndex } from "../model/path-index.ts";

type Construct = "calls" | "routines" | "bindings" | "conditions" | "returns" | "comments" | "literals" | "lists";

/** How the source of one language is read. */
export interface Grammar {
  /** The name that ast-grep knows this file's grammar by. */
  nameFor(file: string): string;
  /** The extension under which any example in the docs parses, where its files have several. */
  exampleExtension?: string;
  /** The package that holds the grammar, unless ast-grep has it built in. It is registered under the language's name. */
  package?: string;
  /** The kinds of node that make each construct, with spaces between them. */
  kinds: Record<Construct, string>;
  /** The repository's files that a file imports. Undefined stands for an import from outside it. */
  imports(file: string, text: string, paths: PathIndex): (string | undefined)[];
}
