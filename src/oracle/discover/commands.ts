import { posix } from "node:path";
import type { Run, Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { succeeded } from "../../model/trace.ts";
import { type Exchange, isShown, type Input, inputOf } from "../inputs/input.ts";
import type { Target } from "../plan.ts";
import { codeBlocks, shellWords } from "./documented.ts";
import { variablesRead } from "./environment.ts";
import { sampleNamed, unpacksArchives } from "./arguments.ts";
import type { Explorer } from "../search/explorer.ts";
import { reaches } from "../search/progress.ts";
import { guessesFor, sameName } from "../search/guesses.ts";
import type { Project } from "./project.ts";
import { usageOf } from "./usage.ts";

const MAX = { documented: 8, guesses: 3 };
/** Runs a script of the project's, and not an installer, a test runner or a server. */
const INTERPRETER = /^(node|python3?|tsx)$/;
const NOT_THE_PROJECT = /^(pip|venv|pytest|unittest|flask|uvicorn|gunicorn|http\.server|--test|manage\.py|setup\.py)$/;

/** Runs a project that is a command: as its docs show, as it starts, and with a guessed argument. */
export async function runCommands(explorer: Explorer, target: Target): Promise<void> {
  const { program, environment } = explorer.harness.config;
  const read = variablesRead(explorer.plan.project.sources).map(({ name }) => name);
  const settings = Object.fromEntries(Object.entries(environment).filter(([name]) => read.includes(name)));
  const [start] = program.startCommands;
  const run = (argv: Value[], fixed: number, env: Record<string, string> = {}): Run => ({
    kind: "run",
    argv,
    fixed,
    env: { ...start?.env, ...env, ...settings },
  });
  const { project } = explorer.plan;
  const documented = documentedCommands(project).flatMap(({ name, rest, env }): Run[] => {
    if (INTERPRETER.test(name) && rest.length > 0) return [run([name, ...rest], rest[0] === "-m" ? 3 : 2, env)];
    const isOwn = isNamedLikeSource(name, project) || start?.origin.includes(name);
    const given = name === "npm" && rest[0] === "start" ? rest.slice(2) : isOwn ? rest : undefined;
    return start && given ? [run([...start.argv, ...given], start.argv.length, env)] : [];
  });

  const shown = documented.slice(0, MAX.documented).map((action) => inputOf(action, "shown in the docs", "plausible"));
  const guesses = guessesFor("", target, explorer.groups)
    .filter((guess) => typeof guess === "string")
    .slice(0, MAX.guesses);
  const started = start
    ? [[], ...guesses.map((guess) => [guess])].map((given) =>
        inputOf(
          run([...start.argv, ...given], start.argv.length),
          "run as a command",
          given.length === 0 ? "established" : "guessed",
        ),
      )
    : [];
  // A later example may work on what an earlier one made.
  const setup: Exchange[] = [];
  for (const input of [...shown, ...shown.flatMap((example) => withOwnFiles(example, target, explorer)), ...started]) {
    const { trace } = await explorer.try({ ...input, setup: isShown(input) ? [...setup] : [] });
    if (shown.includes(input) && succeeded(trace) && !reaches(trace, target)) {
      setup.push(input);
      await explorer.harness.alreadyPlayed(input);
    }
    // One that does not end is a server or a watcher, and each further run would cost a deadline.
    if (trace.ending === "stalled" || (!isShown(input) && reaches(trace, target))) return;
  }
  if (!start || explorer.reaching(target).length > 0) return;
  const inputFor = (words: Value[]): Input =>
    inputOf(run([...start.argv, ...words], start.argv.length), "run as its help says");
  const given = documented.map(({ argv, fixed }) => argv.slice(fixed));
  for (const words of await usageOf(inputFor, given, target, explorer))
    if ((await explorer.try(inputFor(words))).trace.ending === "stalled") return;
}

/** What the docs give to a command that is called like the project's own code. */
export function documentedArguments(project: Project): string[][] {
  const own = documentedCommands(project).filter(({ name }) => isNamedLikeSource(name, project));
  return own.slice(0, MAX.documented).map(({ rest }) => rest);
}

function documentedCommands({ docs }: Project): { name: string; rest: string[]; env: Record<string, string> }[] {
  return codeBlocks(docs)
    .flatMap((block) => block.split("\n"))
    .flatMap((line) => {
      const words = shellWords(line.replace(/^\s*\$ |<[^>]*>|\s#.*/g, ""));
      const start = words.findIndex((word) => !/^[A-Z_\d]+=/.test(word));
      const [name, ...rest] = words.slice(start).filter((word) => word !== "npx");
      const env = Object.fromEntries(words.slice(0, start).map((word) => word.split(/=(.*)/s).slice(0, 2)));
      const isOther = rest.some((word) => NOT_THE_PROJECT.test(word) || /^[|>&]/.test(word));
      return start >= 0 && name && !isOther ? { name, rest, env } : [];
    });
}

function isNamedLikeSource(name: string, { sources }: Project): boolean {
  const parts = [...sources.keys()].flatMap((file) => file.replace(/\.\w+$/, "").split("/"));
  return /^[\w-]+$/.test(name) && parts.some((part) => sameName(part, name));
}

/** The example with an archive or a document whose parts the search can change, in place of the one that it names. */
function withOwnFiles({ action }: Input, target: Target, { plan, harness }: Explorer): Input[] {
  if (action.kind !== "run") return [];
  const ownFile = (word: string): Value | undefined => {
    const content = parseJson(plan.project.data.get(posix.join(harness.config.program.directory, word)) ?? "");
    if (content) return { $fixtrial: "file", name: posix.basename(word), content };
    return unpacksArchives(target) ? sampleNamed(word, target) : undefined;
  };
  const argv = action.argv.map((word) => (typeof word === "string" ? (ownFile(word) ?? word) : word));
  return argv.some((word) => typeof word !== "string") ? [inputOf({ ...action, argv }, "run as a command")] : [];
}
