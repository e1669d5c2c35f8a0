import { readFileSync } from "node:fs";
import type { Command, Option } from "commander";
import { parse } from "yaml";
import * as z from "zod";
import { createProgram } from "../../../src/cli/program.ts";
import { conventionsTool } from "../../../src/mcp/conventions-tool.ts";
import { triageTool, verifyTool } from "../../../src/mcp/trial-tools.ts";
import { code, codes, page, plain, table } from "./markdown.ts";

/** Only the Action calls `action`, so the help hides it too. */
const shownBelow = (parent: Command): Command[] =>
  parent.commands
    .filter((command) => command.name() !== "action")
    .flatMap((command) => [command, ...shownBelow(command)]);

const nameOf = (command: Command): string =>
  command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

function itemOf({ flags, description, argChoices, defaultValue, mandatory }: Option) {
  const choices = argChoices ? `: ${codes(argChoices)}` : "";
  const usual = defaultValue === undefined ? "" : ` (default: ${defaultValue})`;
  return `- ${code(flags)}: ${plain(description)}${choices}${mandatory ? " (required)" : usual}`;
}

const listOf = (options: Option[]) => options.map(itemOf).join("\n");

function commandSections() {
  const commands = shownBelow(createProgram()).filter(
    (each) => each.options.length + each.registeredArguments.length > 0,
  );
  const uses = commands.flatMap(({ options }) => options);
  // Of the options with one name, only the commonest is shared, so that a name alone says which is meant.
  const shared = new Map<string, Option>();
  const count = (option: Option) => uses.filter((other) => itemOf(other) === itemOf(option)).length;
  for (const option of uses.toSorted((a, b) => count(b) - count(a))) {
    if (count(option) > 1 && !shared.has(option.long)) shared.set(option.long, option);
  }
  const isShared = (option: Option) => shared.has(option.long) && itemOf(shared.get(option.long)) === itemOf(option);

  const sections = commands.flatMap((command) => {
    const operands = command.registeredArguments.map((each) => {
      const name = each.argChoices?.join("|") ?? each.name();
      return each.required ? `<${name}>` : `[${name}]`;
    });
    const common = command.options.filter(isShared).map(({ long }) => long);
    const own = command.options.filter((option) => !isShared(option));
    return [
      `### ${nameOf(command)}`,
      `${code(["fixtrial", nameOf(command), ...operands].join(" "))}: ${plain(command.description())}.`,
      common.length > 0 ? `Shared options: ${codes(common)}.` : [],
      own.length > 0 ? listOf(own) : [],
    ].flat();
  });
  const inOrder = new Set(uses.filter(isShared).map(({ long }) => shared.get(long)));
  return ["## Shared options", listOf([...inOrder]), "## Commands", ...sections];
}

function actionSection() {
  const { inputs, outputs } = parse(readFileSync("action.yml", "utf8"));
  const entries = (map: object) => Object.entries<{ description: string; default?: string }>(map as never);
  return [
    "## The GitHub Action",
    table(
      ["Input", "Meaning", "Default"],
      entries(inputs).map(([name, input]) => [code(name), input.description, input.default ? code(input.default) : ""]),
    ),
    table(
      ["Output", "Meaning"],
      entries(outputs).map(([name, { description }]) => [code(name), description]),
    ),
  ];
}

function toolSection() {
  const rows = [triageTool, verifyTool, conventionsTool].map(({ name, input, runsProjectCode }) => [
    code(name),
    runsProjectCode ? "Yes" : "No",
    codes(Object.keys(z.toJSONSchema(input).properties)),
  ]);
  return ["## MCP tools", table(["Tool", "Runs project code", "Arguments"], rows)];
}

export const commandsPage = () =>
  page("Command line, Action and MCP", ...commandSections(), ...actionSection(), ...toolSection());
