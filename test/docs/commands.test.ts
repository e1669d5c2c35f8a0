import type { Command } from "commander";
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import { blocksOf, PAGES, spansOf } from "./pages.ts";

const withDescendants = (command: Command): Command[] => [command, ...command.commands.flatMap(withDescendants)];
const PROGRAM = createProgram();
const COMMANDS = withDescendants(PROGRAM);

/** The arguments of each call of `fixtrial` in a script. */
function callsIn(node: SyntaxNode): string[][] {
  const calls: string[][] = [];
  if (node.type === "Command") {
    const words = [node.name, ...node.suffix].flatMap((part) => (part?.type === "Word" ? part.value : []));
    const [name, ...args] = words[0] === "npx" ? words.slice(1) : words;
    if (name === "fixtrial") calls.push(args);
  }
  forEachChild(node, (child) => void calls.push(...callsIn(child)));
  return calls;
}

/** What the real command says of a whole command line, which is parsed and not run. */
function refusalOf(args: string[]) {
  const program = createProgram();
  for (const command of withDescendants(program)) {
    command.configureOutput({ outputError: () => {} });
    if (command.commands.length === 0 || command.registeredArguments.length > 0) command.action(() => {});
  }
  try {
    program.parse(args, { from: "user" });
    return [];
  } catch (error) {
    return [`${args.join(" ")}: ${error.message}`];
  }
}

/** Running text leaves arguments out and writes placeholders, so only its names and listed choices are checked. */
function unknownIn(mention: string) {
  const words = mention.replace(/^fixtrial |[[\]]/g, "").split(/\s+/);
  let command = PROGRAM;
  while (command.commands.length > 0 && /^[a-z]+$/.test(words[0] ?? "")) {
    const name = words.shift();
    const next = command.commands.find((each) => each.name() === name);
    if (!next) return [`${mention}: ${name}`];
    command = next;
  }
  const options = (command === PROGRAM ? COMMANDS : [command]).flatMap((each) => each.options);
  const isKnown = (flag: string, value = "") =>
    options.some(
      ({ long, argChoices }) =>
        long === flag &&
        (!argChoices || !/^[a-z]/.test(value) || value.split(/\\?\|/).every((each) => argChoices.includes(each))),
    );
  return words
    .filter((word, index) => word.startsWith("--") && word !== "--help" && !isKnown(word, words[index + 1]))
    .map((word) => `${mention}: ${word}`);
}

const MENTION = new RegExp(`^((fixtrial|${PROGRAM.commands.map((each) => each.name()).join("|")}) |--[a-z])`);

test.each(PAGES)("the command lines in %s parse", (page) => {
  const prompts = blocksOf(page, "console").flatMap((text) => text.match(/(?<=^\$ ).*/gm) ?? []);
  const calls = [...blocksOf(page, "sh"), ...prompts].flatMap((script) => callsIn(parse(script)));
  expect(calls.flatMap(refusalOf)).toEqual([]);
});

test.each(PAGES)("the commands and options that %s mentions exist", (page) => {
  const mentions = spansOf(page).filter((span) => MENTION.test(span));
  expect(mentions.flatMap(unknownIn)).toEqual([]);
});

test("the examples in the help parse", () => {
  let help = "";
  for (const command of withDescendants(createProgram())) {
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  }
  const calls = (help.match(/^ {2}fixtrial .*/gm) ?? []).flatMap((line) => callsIn(parse(line)));
  expect(calls.length).toBeGreaterThan(10);
  expect(calls.flatMap(refusalOf)).toEqual([]);
});

test("the manual shows every command", () => {
  const shown = PAGES.flatMap((page) => [...spansOf(page), ...blocksOf(page, "sh")]).join("\n");
  const isShown = (command: Command) =>
    new RegExp(`(^|${command.parent?.name()} )${command.name()}\\b`, "m").test(shown);
  // Only the Action calls `action`.
  const missing = COMMANDS.filter((command) => command.name() !== "action" && !isShown(command));
  expect(missing.map((command) => command.name())).toEqual([]);
});

test("a wrong command, option or choice is caught", () => {
  for (const line of ["verfy", "verify --heads fix", "verify --format pdf", "canary widen"]) {
    expect(callsIn(parse(`cd a && fixtrial ${line} # why`)).flatMap(refusalOf), line).toHaveLength(1);
    expect(unknownIn(`fixtrial ${line}`), line).toHaveLength(1);
  }
});
