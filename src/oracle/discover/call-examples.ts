import { extname } from "node:path";
import { GRAMMARS } from "../../languages/grammars.ts";
import type { Value } from "../../model/action.ts";
import { grouped } from "../../model/groups.ts";
import { languageOf } from "../../model/language.ts";
import { all } from "../../syntax/outline.ts";
import { kindOf } from "../../syntax/parse.ts";
import { sourceOf } from "../../syntax/source.ts";
import type { Standing } from "../inputs/input.ts";
import { codeBlocks } from "./documented.ts";
import { literalValue } from "../../syntax/literals.ts";
import type { Project } from "./project.ts";

/** A call as docs or tests show it. An argument that is not written out is undefined. */
export interface CallExample {
  /** The function's name; an empty string for the package itself. */
  name: string;
  values: (Value | undefined)[];
  origin: string;
  standing: Standing;
}

type Provenance = Pick<CallExample, "origin" | "standing">;

const IN_DOCS: Provenance = { origin: "shown in the docs", standing: "plausible" };
const IN_TESTS: Provenance = { origin: "written in the tests", standing: "established" };

const IMPORTED_WHOLE = /(?:const|let|var)\s+([\w$]+)\s*=\s*require\([^)]*\)(?![.(])|import\s+([\w$]+)[\s,]/g;

/** `like` is a source file whose language the examples are in. */
export function callExamples({ docs, tests }: Project, like: string): CallExample[] {
  const language = languageOf(like);
  const extension = (language && GRAMMARS[language].exampleExtension) ?? extname(like);
  const blocks = codeBlocks(docs).map((block) => block.replace(/^\s*(>>>|\.\.\.|>) /gm, ""));
  const wholeInDocs = importedWhole(blocks.join("\n"));
  return [
    ...blocks.flatMap((block) => examplesIn(`example${extension}`, block, wholeInDocs, IN_DOCS)),
    ...[...tests].flatMap(([file, text]) => examplesIn(file, text, importedWhole(text), IN_TESTS)),
  ];
}

function importedWhole(text: string): Set<string | undefined> {
  return new Set([...text.matchAll(IMPORTED_WHOLE)].map((match) => match[1] ?? match[2]));
}

function examplesIn(file: string, text: string, whole: Set<string | undefined>, source: Provenance): CallExample[] {
  const code = sourceOf(file, text);
  const bindings = grouped(all(code, "bindings"), ({ target }) => target.text());
  const byName = new Map(bindings.map((same) => [same[0]?.target.text(), same]));
  return all(code, "calls").flatMap(({ callee, name, arguments: given, start }) => {
    const named = (variable: string): Value | undefined => {
      const node = byName.get(variable)?.findLast((binding) => binding.start < start)?.value;
      return node && literalValue(node, () => undefined);
    };
    const values = given.filter((node) => kindOf(node) !== "keyword_argument").map((node) => literalValue(node, named));
    const isWhole = whole.has(callee) || /^require\(.*\)$/.test(callee);
    const names = values.length === 0 ? [] : [...(name ? [name] : []), ...(isWhole ? [""] : [])];
    return names.map((each) => ({ name: each, values, ...source }));
  });
}
