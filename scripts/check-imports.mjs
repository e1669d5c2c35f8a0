// Holds three rules of docs/architecture.md: data moves one way, no import closes a cycle, and only languages/ names a language.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "@ast-grep/napi";

/** A file imports only from its own place and those before it. `:name` is a facet of languages/. */
const LAYERS =
  `:file-type model process http :grammar syntax :syntax git :sink weaknesses intake :vocabulary review sandbox
  ecosystems :runtime :probes :dialect matrix oracle judge record report ledger trial canary memory repair github fleet
  dashboard mcp cli`.split(/\s+/);

const LANGUAGES = readdirSync("src/languages", { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

const IMPORT = { any: [{ kind: "import_statement" }, { kind: "export_statement" }, { pattern: "import($MODULE)" }] };
const NAME = {
  regex: `(?i)${LANGUAGES.join("|")}`,
  any: ["identifier", "property_identifier", "shorthand_property_identifier", "type_identifier", "string_fragment"].map(
    (kind) => ({ kind }),
  ),
};

/** In languages/, a file belongs to the facet that its name starts with, in the singular or the plural, or else to the runtime. */
function placeOf(file) {
  const inLanguages = /^src\/languages\/(?:[^/]+\/)?([^/]+)/.exec(file)?.[1];
  if (!inLanguages) return LAYERS.indexOf(/^src\/([^/]+)\//.exec(file)?.[1]);
  if (inLanguages.startsWith("ecosystem")) return LAYERS.indexOf("ecosystems");
  const facet = LAYERS.find((name) => `:${inLanguages}`.replace("ies.", "y.").startsWith(name));
  return LAYERS.indexOf(facet ?? ":runtime");
}

function importsIn(file, tree) {
  return tree.findAll({ rule: IMPORT }).flatMap((node) => {
    const name = (node.field("source") ?? node.getMatch("MODULE"))?.text().slice(1, -1);
    const typeOnly = /^(import|export) type /.test(node.text());
    return name ? [{ file, target: name.startsWith(".") ? join(dirname(file), name) : name, typeOnly }] : [];
  });
}

function wrongDirection({ file, target, typeOnly }) {
  if (file.startsWith("sensors/")) return target.startsWith("src/") && !typeOnly && "sensors take only types";
  if (target === "node:child_process") return !typeOnly && !file.startsWith("src/process/") && "only process/ may";
  if (file === "src/index.ts") return false;
  return placeOf(file) < 0
    ? "its folder has no place in the order"
    : placeOf(target) > placeOf(file) && "a later place";
}

/** One cycle for each import that leads back to a file which is still being followed. */
function cyclesIn(imports) {
  const targets = new Map();
  for (const { file, target } of imports) targets.set(file, new Set(targets.get(file)).add(target));
  const [cycles, done] = [[], new Set()];
  const follow = (file, path) => {
    if (path.includes(file)) return cycles.push([...path.slice(path.indexOf(file)), file]);
    if (done.has(file)) return;
    for (const target of targets.get(file) ?? []) follow(target, [...path, file]);
    done.add(file);
  };
  for (const file of targets.keys()) follow(file, []);
  return cycles;
}

/** A word of an identifier, a text that is nothing but the name, or a path into a language's folder. Prose is free. */
function languageNamesIn(tree) {
  return tree.findAll({ rule: NAME }).filter((node) => {
    const text = node.text();
    const isText = node.kind() === "string_fragment";
    const words = isText ? [text, /(?:^|\/)languages\/([^/]+)\//.exec(text)?.[1]] : wordsOf(text);
    return words.some((word) => LANGUAGES.includes(word));
  });
}

function wordsOf(identifier) {
  return identifier.split(/_|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
}

const mayNameLanguages = (file) => ["sensors/", "src/languages/"].some((start) => file.startsWith(start));

const trees = ["src", "sensors"]
  .flatMap((top) => readdirSync(top, { recursive: true }).map((file) => join(top, file)))
  .filter((file) => /\.(c?ts|tsx)$/.test(file))
  .map((file) => ({ file, tree: parse(file.endsWith("x") ? "Tsx" : "TypeScript", readFileSync(file, "utf8")).root() }));
const imports = trees.flatMap(({ file, tree }) => importsIn(file, tree));

const problems = [
  ...imports.filter(wrongDirection).map((found) => `${found.file} -> ${found.target}: ${wrongDirection(found)}`),
  ...cyclesIn(imports).map((cycle) => `${cycle.join(" -> ")}: an import cycle`),
  ...trees
    .filter(({ file }) => !mayNameLanguages(file))
    .flatMap(({ file, tree }) =>
      languageNamesIn(tree).map(
        (node) => `${file}:${node.range().start.line + 1}: ${node.text()} names a language outside languages/`,
      ),
    ),
];
if (imports.length === 0) problems.push("no import was read");

console.log(problems.join("\n") || `${imports.length} imports: one direction, no cycle, no language out of place`);
process.exitCode = problems.length > 0 ? 1 : 0;
