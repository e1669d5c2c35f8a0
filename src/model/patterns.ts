/** The source of a regular expression that matches just this text. `RegExp.escape` does this from Node 24. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
