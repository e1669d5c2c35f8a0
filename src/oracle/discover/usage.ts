// A command tells how it is used: its help names the subcommands, the operands and the options that take a value.
import type { Value } from "../../model/action.ts";
import { distinct, textOf } from "../../weaknesses/grammar/text.ts";
import type { Target } from "../plan.ts";
import type { Explorer } from "../search/explorer.ts";
import { guessesFor, plainestOf, sameName } from "../search/guesses.ts";
import { type Input } from "../inputs/input.ts";

const MAX = { subcommands: 4, options: 6, examples: 3 };
const USAGE = /^usage:(.*(?:\n {4,}\S.*)*|\s*\n.*)/im;
/** The list under a heading, or argparse's choices in braces. */
const SUBCOMMANDS = /^[\w ]*commands:\n((?: +\S.*\n?)+)|\{([\w,-]+)\}\s+\.\.\./im;
const OPTION_WITH_VALUE = /(--[a-z][\w-]*)(?:=\S| (?:<|[A-Z][A-Z_]+\b))/g;

/**
 * The arguments that the help allows, likeliest first. `inputFor` makes the input that gives the command some arguments,
 * and `documented` are those that the docs give it.
 */
export async function usageOf(
  inputFor: (words: Value[]) => Input,
  documented: Value[][],
  target: Target,
  explorer: Explorer,
): Promise<Value[][]> {
  const help = async (words: string[]): Promise<string> => {
    const { replies, output } = await explorer.play(inputFor([...words, "--help"]));
    return `${replies[0]?.text ?? ""}\n${output}`;
  };
  const { flow, scene } = target;
  const near = distinct([
    ...flow.functions.flatMap(({ name, words }) => (flow.distances.has(name) ? [name, ...words] : [])),
    ...(scene.code.match(/\w+/g) ?? []),
  ]);
  const nearest = (names: string[], most: number): string[] => {
    const isNear = (name: string): boolean => near.some((word) => sameName(word, name));
    const ordered = distinct([...names.filter(isNear), ...names]);
    return explorer.coverageOf(target).atMost(ordered, most, "search", (name) => `the command's ${name}`);
  };
  const valueFor = (name: string): Value =>
    /^\{([\w-]+)/.exec(name)?.[1] ??
    `${plainestOf(guessesFor(name.replace(/^\W+|\W+$/g, "").toLowerCase(), target, explorer.groups)) as string}`;

  const general = await help([]);
  if (!USAGE.test(general)) return [];
  const [, listed = "", braced = ""] = SUBCOMMANDS.exec(general) ?? [];
  const names = [...(listed.match(/(?<=^ {1,4})[a-z][\w:-]*/gm) ?? []), ...(braced.match(/[\w-]+/g) ?? [])];
  const subcommands = nearest(
    names.filter((name) => name !== "help"),
    MAX.subcommands,
  );
  const given = documented.slice(0, MAX.examples);
  const examples = distinct([...given, ...given.map((words) => words.filter((word) => !textOf(word).startsWith("-")))]);
  // An example may leave out the subcommand that it is for.
  const lines = subcommands.flatMap((name) => examples.map((example): Value[] => [name, ...example]));
  for (const start of subcommands.length > 0 ? subcommands.map((name) => [name]) : [[]]) {
    const text = start.length > 0 ? await help(start) : general;
    const required = requiredIn(USAGE.exec(text)?.[1] ?? "", start[0]).map((word) =>
      word.startsWith("-") ? word : valueFor(word),
    );
    const operands = required.length > 0 ? required : [valueFor("")];
    const named = [...text.matchAll(OPTION_WITH_VALUE)].map(([, name = ""]) => name);
    const options = nearest(named, MAX.options);
    lines.push([...start, ...required], ...options.map((name) => [...start, name, valueFor(name), ...operands]));
  }
  return lines;
}

/** The words of a usage line that stand after the command's name, and outside square brackets. */
function requiredIn(usage: string, subcommand: string | undefined): string[] {
  let bare = usage;
  while (/\[[^[\]]*\]/.test(bare)) bare = bare.replace(/\[[^[\]]*\]/g, " ");
  const words: string[] = bare.match(/<[^>]*>|[^\s.]\S*/g) ?? [];
  const program = words[1] === "-m" ? 3 : 1;
  return words.slice(subcommand && words.includes(subcommand) ? words.indexOf(subcommand) + 1 : program);
}
