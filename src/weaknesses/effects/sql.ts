/** The number that probes compare with itself. */
export const SQL_MARK = "7301";

const COMPARISON = /^(=|<|>|-|<>|!=|like|is|in)$/i;

function tokensOf(statement: string, backslashes: boolean, brackets: boolean): string[] {
  const quoted = (quote: string): string =>
    `${quote}(?:${backslashes && quote !== "`" ? `\\\\[^]|[^${quote}\\\\]` : `[^${quote}]`}|${quote}${quote})*(?:${quote}|$)`;
  const parts = [
    ...["'", '"', "`"].map(quoted),
    ...(brackets ? ["\\[(?:[^\\]]|\\]\\])*(?:\\]|$)"] : []),
    "--[^\\n]*|/\\*[^]*?(?:\\*/|$)|\\w+|<>|!=|\\S",
  ];
  return (statement.match(new RegExp(parts.join("|"), "g")) ?? []).filter((token) => !/^(--|\/\*)/.test(token));
}

/** Whether the probe's comparison is part of the statement's structure, instead of the inside of one literal. */
export function comparisonEscapes(statement: string, driver: string): boolean {
  const postgres = /pg|postgres/.test(driver);
  const backslashModes = /mysql|maria/.test(driver) ? [true] : driver ? [false] : [true, false];
  const isMark = (token: string | undefined): boolean => token?.replace(/^['"]|%?['"]$/g, "") === SQL_MARK;
  // Where the dialect is unknown, the comparison has to escape under each reading.
  return backslashModes.every((backslashes) => {
    const tokens = tokensOf(statement, backslashes, !postgres);
    return tokens.some((token, at) => isMark(token) && COMPARISON.test(tokens[at + 1] ?? "") && isMark(tokens[at + 2]));
  });
}
