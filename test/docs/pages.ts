import { readdirSync, readFileSync } from "node:fs";
import { marked, type Token } from "marked";

const inFolder = (folder: string, name: RegExp) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => name.test(file))
    .map((file) => `${folder}/${file}`);

export const PAGES = ["README.md", ...inFolder("docs", /\.md$/), ...inFolder("examples", /^[^/]+\/README\.md$/)];

/** The page's Markdown tokens of one type, at any depth. */
export function tokensOf<Type extends string>(page: string, type: Type) {
  const found: Token[] = [];
  void marked.walkTokens(marked.lexer(readFileSync(page, "utf8")), (token) => {
    if (token.type === type) found.push(token);
  });
  return found as Extract<Token, { type: Type }>[];
}

export function blocksOf(page: string, ...languages: string[]) {
  return tokensOf(page, "code")
    .filter(({ lang }) => languages.includes(lang ?? ""))
    .map(({ text }) => text);
}

export const spansOf = (page: string) => tokensOf(page, "codespan").map(({ text }) => text);
