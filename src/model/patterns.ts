/** The source of a regular expression that matches just this text. `RegExp.escape` does this from Node 24. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** As in .gitignore: a folder's name covers what is in it, and a pattern with no slash before its end applies at any depth. */
export function ignoreGlobsOf(written: string): string[] {
  const path = written.replaceAll("\\", "/").replace(/\/$/, "");
  const glob = path.includes("/") ? path.replace(/^\.?\//, "") : `**/${path}`;
  return [glob, `${glob}/**`];
}
