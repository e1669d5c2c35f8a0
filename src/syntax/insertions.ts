import { kindOf, lastLineOf, lineOf, type SyntaxNode } from "./parse.ts";

export interface Insertion {
  at: number;
  text: string;
  /** Orders those at one place: what closes an expression, then statements, then what opens one, outermost first. */
  rank?: number;
}

const LONGEST = 2 ** 30;

export function inserted(text: string, insertions: Insertion[]): string {
  let done = 0;
  const parts = insertions
    .toSorted((a, b) => a.at - b.at || (a.rank ?? 0) - (b.rank ?? 0))
    // A space keeps an insertion apart from a keyword, but at the start of a statement it would change the indentation.
    .map(({ at, text: added }) => text.slice(done, (done = at)) + (text[at - 1]?.trim() ? added : added.trimStart()));
  return parts.join("") + text.slice(done);
}

/** Text before and after a node, with the insertions that lie within it. */
export function around(node: SyntaxNode, open: string, close: string, within: Insertion[] = []): Insertion[] {
  const { start, end } = node.range();
  const rank = LONGEST - (end.index - start.index);
  return [{ at: start.index, text: open, rank }, ...within, { at: end.index, text: close, rank: -rank }];
}

/** The same, outside whatever else wraps this very node. */
export function aroundAll(node: SyntaxNode, open: string, close: string): Insertion[] {
  const rank = LONGEST - (node.range().end.index - node.range().start.index) - 0.5;
  return [
    { at: node.range().start.index, text: open, rank },
    { at: endOfCode(node), text: close, rank: -rank },
  ];
}

/** A statement without a semicolon holds the comment after it. */
function endOfCode(node: SyntaxNode): number {
  const last = node.children().findLast((child) => kindOf(child) !== "comment");
  return last && /_(statement|clause)$/.test(kindOf(node)) ? endOfCode(last) : node.range().end.index;
}

export function partsOf(node: SyntaxNode): SyntaxNode[] {
  return node.children().filter((child) => child.isNamed() && !kindOf(child).endsWith("comment"));
}

export function holdsLine(node: SyntaxNode, line: number): boolean {
  return lineOf(node) <= line && line <= lastLineOf(node);
}

export function linesOf(node: SyntaxNode): { line: number; lastLine: number } {
  return { line: lineOf(node), lastLine: lastLineOf(node) };
}

export function allOf(root: SyntaxNode, ...kinds: string[]): SyntaxNode[] {
  return root.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
}

/** Names each `try` by its function and its place there, which a fix seldom changes. */
export function namedTries(root: SyntaxNode, functionOf: (node: SyntaxNode) => string): [SyntaxNode, string][] {
  const counts = new Map<string, number>();
  return allOf(root, "try_statement").map((node) => {
    const owner = functionOf(node);
    counts.set(owner, (counts.get(owner) ?? 0) + 1);
    return [node, `try ${counts.get(owner)} in ${owner}`];
  });
}

/** The name under which an input replaces a text of a test: its place, and the key or parameter that it is given as. */
export function nameOfLiteral(literal: SyntaxNode): string {
  const { line, column } = literal.range().start;
  const key = (literal.parent()?.field("key") ?? literal.parent()?.field("name"))?.text().replace(/\W/g, "");
  return `test line ${line + 1}:${column + 1}${key ? `.${key}` : ""}`;
}
