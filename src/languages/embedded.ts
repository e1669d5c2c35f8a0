// A script inside a page or a template is tried as a file of its own, with the same line numbers.
import type { Place } from "../model/alert.ts";
import type { Fix, Snapshot } from "../model/fix.ts";

const PAGE = /\.(html?|ejs|hbs|handlebars|njk|jinja2?|j2|twig|erb|php|cshtml|jsp|vue|svelte)$/;
const SCRIPT = /<script(?=[\s>])(?![^>]*\btype=["']?(?!module|\w+\/javascript)\w)[^>]*>(.*?)<\/script>/gis;
const PRINTS = /\{\{.*?\}\}|<%[=-].*?%>|<\?=.*?\?>/gs;
const LOGIC = /\{%.*?%\}|\{#.*?#\}|<%.*?%>|<\?php.*?\?>/gs;
/** Where a Vue template puts a value into the page as markup or as an address. */
const BINDS = /(v-html|:href|:src)="/;
const SUFFIX = ".script.ts";

/** The page that a script's file was made from. */
export function pageOfScript(file: string): string | undefined {
  return file.endsWith(SUFFIX) ? file.slice(0, -SUFFIX.length) : undefined;
}

/** The scripts of a page, each on its own lines, with a number in place of each value that the template prints. */
function scriptsOf(page: string): string {
  const blank = (text: string): string => text.replace(/[^\n]/g, "");
  const filled = (script: string): string => script.replace(PRINTS, (tag) => `1${blank(tag)}`).replace(LOGIC, blank);
  const code = page
    .split(SCRIPT)
    .map((part, index) => (index % 2 === 0 ? `;${blank(part)}` : filled(part)))
    .join("")
    .split("\n");
  // The caller hands a bound value to the function on its line, which a sensor can watch.
  const bound = (line: number): string => `;(globalThis as any).__bound${line} = (value: unknown) => value;`;
  const written = page.split("\n");
  return code.map((text, at) => (BINDS.test(written[at] ?? "") && !/\w/.test(text) ? bound(at + 1) : text)).join("\n");
}

/** The place in the script's own file, where the line is a script's and the template prints nothing into it. */
export async function inScript({ file, line }: Place, base: Snapshot): Promise<Place | undefined> {
  const page = PAGE.test(file) ? await base.read(file) : undefined;
  const [written, code] = [page, page && scriptsOf(page)].map((text) => text?.split("\n")[line - 1] ?? "");
  return /\w/.test(code ?? "") && (!written?.match(PRINTS) || BINDS.test(written))
    ? { file: file + SUFFIX, line }
    : undefined;
}

/** The fix, as it would be if these scripts were files. */
export function withScripts(fix: Fix, scripts: string[]): Fix {
  if (scripts.length === 0) return fix;
  const extended = (snapshot: Snapshot): Snapshot => ({
    ...snapshot,
    files: async () => [...(await snapshot.files()), ...scripts],
    read: async (file) =>
      scripts.includes(file) ? scriptsOf((await snapshot.read(pageOfScript(file) ?? "")) ?? "") : snapshot.read(file),
  });
  const changes = fix.changes.map((change) => {
    const script = `${change.basePath}${SUFFIX}`;
    return scripts.includes(script) ? { ...change, basePath: script, headPath: script } : change;
  });
  return { ...fix, base: extended(fix.base), head: extended(fix.head), changes };
}
