import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { blocksOf, PAGES, spansOf, tokensOf } from "./pages.ts";

/** Paths that the manual gives in a reader's repository, though they start like ours. */
const READERS_OWN = /^(src\/([\w.-]+\.\w+|api\/)|test\/|scripts\/)$/;
const OUR_PATH = /(?<![\w./-])(src|sensors|scripts|test|bench|docs|examples|schemas)\/[\w./-]*/g;

/** As GitHub names them. */
const anchorsOf = (page: string) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function leadsSomewhere(page: string, href: string) {
  const [path, anchor] = href.split("#");
  const file = path ? join(dirname(page), path) : page;
  return existsSync(file) && (anchor === undefined || anchorsOf(file).includes(anchor));
}

test.each([...PAGES, "CHANGELOG.md"])("every link and anchor in %s leads somewhere", (page) => {
  const links = [...tokensOf(page, "link"), ...tokensOf(page, "image")].map(({ href }) => href);
  expect(links.filter((href) => !/^https?:/.test(href) && !leadsSomewhere(page, href))).toEqual([]);
});

test.each(PAGES.filter((page) => !page.startsWith("examples/")))("every path of ours in %s exists", (page) => {
  const paths = [...spansOf(page), ...blocksOf(page, "sh")].flatMap((text) => text.match(OUR_PATH) ?? []);
  // `NAME` stands for a file that the reader adds, so only its folder has to be there.
  const missing = paths.filter((path) => !READERS_OWN.test(path) && !existsSync(path.replace(/NAME.*/, "")));
  expect(missing).toEqual([]);
});

test("the README links to every page", () => {
  const linked = tokensOf("README.md", "link").map(({ href }) => href.split("#")[0]);
  expect(PAGES.filter((page) => page.startsWith("docs/") && !linked.includes(page))).toEqual([]);
});

test("the architecture page lists the folders in the order that is enforced", () => {
  const [, order] = /LAYERS =\s*`([^`]*)`/.exec(readFileSync("scripts/check-imports.mjs", "utf8"));
  const [folders] = tokensOf("docs/architecture.md", "table");
  expect(folders.rows.flatMap(([names]) => names.text.match(/\w+/g))).toEqual(
    order
      .replace(/:file-type/, "languages")
      .split(/\s+/)
      .filter((name) => !name.startsWith(":")),
  );
});

test("the architecture page lists a language's facets in the order that is enforced", () => {
  const [, order] = /LAYERS =\s*`([^`]*)`/.exec(readFileSync("scripts/check-imports.mjs", "utf8"));
  const [, facets] = tokensOf("docs/architecture.md", "table");
  const listed = facets.rows.map(([name]) => /[\w-]+/.exec(name.text)[0]).filter((name) => name !== "ecosystem");
  expect(listed).toEqual(order.match(/(?<=:)\S+/g));
});
