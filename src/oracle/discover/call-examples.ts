import type { Value } from "../../model/action.ts";
import { languageOf } from "../../model/language.ts";
import { kindOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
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

type Source = Pick<CallExample, "origin" | "standing">;

const IN_DOCS: Source = { origin: "shown in the docs", standing: "plausible" };
const IN_TESTS: Source = { origin: "written in the tests", standing: "established" };

const IMPORTED_WHOLE = /(?:const|let|var)\s+([\w$]+)\s*=\s*require\([^)]*\)(?![.(])|import\s+([\w$]+)[\s,]/g;

/** `like` is a source file whose language the examples are in. */
export function callExamples({ docs, tests }: Project, like: string): CallExample[] {
  const extension = languageOf(like) === "javascript" ? ".ts" : like.slice(like.lastIndexOf("."));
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

function examplesIn(file: string, text: string, whole: Set<string | undefined>, source: Source): CallExample[] {
  const python = languageOf(file) === "python";
  const root = python || languageOf(file) === "javascript" ? parse(file, text) : undefined;
  const kinds = python ? ["call", "assignment"] : ["call_expression", "new_expression", "variable_declarator"];
  const variables = new Map<string, SyntaxNode>();
  const named = (name: string): Value | undefined => {
    const node = variables.get(name);
    return node && literalValue(node, () => undefined);
  };
  return (root?.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } }) ?? []).flatMap((node) => {
    const assigned = node.field("value") ?? node.field("right");
    if (assigned) variables.set((node.field("name") ?? node.field("left"))?.text() ?? "", assigned);
    const callee = (node.field("function") ?? node.field("constructor"))?.text() ?? "";
    const given = node
      .field("arguments")
      ?.children()
      .filter((child) => child.isNamed() && !/^(comment|keyword_argument)$/.test(kindOf(child)));
    if (!given || given.length === 0) return [];
    const values = given.map((argument) => literalValue(argument, named));
    const last = /[\w$]+$/.exec(callee)?.[0] ?? "";
    return [...(last ? [last] : []), ...(whole.has(callee) || /^require\(.*\)$/.test(callee) ? [""] : [])].map(
      (name) => ({ name, values, ...source }),
    );
  });
}
