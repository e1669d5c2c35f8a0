import { lineOf, type SyntaxNode } from "../syntax/parse.ts";
import { around, holdsLine, type Insertion } from "../syntax/insertions.ts";

/**
 * Puts text around the values that a line handles: those on it, and those of a call or a list that opens on it.
 * `valuesOf` says which children of a node are values.
 */
export function wrapValues(
  node: SyntaxNode,
  line: number,
  open: string,
  close: string,
  valuesOf: (node: SyntaxNode) => SyntaxNode[],
): Insertion[] {
  if (!holdsLine(node, line)) return [];
  const values = valuesOf(node).filter((value) => lineOf(value) === line || lineOf(node) === line);
  return node.children().flatMap((child) => {
    const within = wrapValues(child, line, open, close, valuesOf);
    return values.some((value) => value.id() === child.id()) ? around(child, open, close, within) : within;
  });
}
