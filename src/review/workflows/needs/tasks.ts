import { posix } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import { operands, optionValues } from "./arguments.ts";
import { UNKNOWN } from "./expressions.ts";
import type { Context } from "./need.ts";
import { projectFiles } from "./registries.ts";

/** A shell script that a task runner will run. */
export interface Task {
  name: string;
  folder: string;
  text: string;
}

const Manifest = z.object({ scripts: z.record(z.string(), z.string()) });

/** The scripts that a package manager's own commands run. */
const LIFECYCLES: [RegExp, string[]][] = [
  [/^(ci|install|i|)$/, ["preinstall", "install", "postinstall", "prepare"]],
  [/^publish$/, ["prepublishOnly", "prepack", "prepare", "postpack", "publish", "postpublish"]],
  [/^pack$/, ["prepack", "prepare", "postpack"]],
];

const FOLDER_OPTIONS = ["--prefix", "-C", "--dir", "--cwd", "-w", "--workspace"];

/** The scripts of package.json that a command runs; undefined when it names none. */
export async function packageTasks(program: string, args: string[], context: Context): Promise<Task[] | undefined> {
  const runsMany = /^(npm-run-all|run-[sp])$/.test(program);
  if (!runsMany && !/^(npm|pnpm|yarn|bun)$/.test(program)) return undefined;
  const folder = posix.join(context.folder, optionValues(args, ...FOLDER_OPTIONS)[0] ?? ".");
  const scripts = scriptsIn(await context.snapshot.read(posix.join(folder, "package.json")));

  const words = operands(args, ...FOLDER_OPTIONS, "--filter");
  const [command = "", next = ""] = words;
  const lifecycle = LIFECYCLES.find(([pattern]) => pattern.test(command))?.[1];
  if (lifecycle && args.includes("--ignore-scripts")) return [];
  const named = runsMany
    ? Object.keys(scripts).filter((name) => picomatch.isMatch(name, words.filter(Boolean)))
    : [/^run(-script)?$/.test(command) ? next : command];
  const passed = args.slice(args.findIndex((arg) => named.includes(arg)) + 1).filter((arg) => arg !== "--");

  const tasks = (lifecycle ?? named.flatMap((name) => [`pre${name}`, name, `post${name}`]))
    .filter((name) => Object.hasOwn(scripts, name))
    .map((name) => ({
      name: posix.join(folder, `package.json#${name}`),
      folder,
      text: [
        scripts[name],
        ...(named.includes(name) && !runsMany ? passed.map((arg) => JSON.stringify(arg)) : []),
      ].join(" "),
    }));
  return tasks.length > 0 ? tasks : undefined;
}

function scriptsIn(manifest = ""): Record<string, string> {
  try {
    return Manifest.parse(JSON.parse(manifest)).scripts;
  } catch {
    return {};
  }
}

/** Task runners whose files are not followed. */
const TASK_FILES = new Map([
  ["just", ["justfile", "Justfile"]],
  ["task", ["Taskfile.yml", "Taskfile.yaml"]],
  ["rake", ["Rakefile"]],
  ["tox", ["tox.ini"]],
  ["nox", ["noxfile.py"]],
  ["invoke", ["tasks.py"]],
  ["composer", ["composer.json"]],
  ["make", ["Makefile", "makefile", "GNUmakefile"]],
]);

/** Whether some task of this runner, not necessarily the one called, pushes or talks to GitHub. */
export async function tasksMayWrite(program: string, context: Context): Promise<boolean> {
  return /\bgit\W+push\b|\bgh\W+(release|pr|issue|api)\b|gh-deploy/.test(
    await projectFiles(TASK_FILES.get(program) ?? [], context),
  );
}

/** The recipes that `make` runs, prerequisites first; undefined when a goal has no rule that can be read. */
export async function makeTasks(args: string[], context: Context): Promise<Task[] | undefined> {
  const folder = posix.join(context.folder, optionValues(args, "-C", "--directory")[0] ?? ".");
  const file = posix.join(folder, optionValues(args, "-f", "--file")[0] ?? "Makefile");
  const text = (await context.snapshot.read(file))?.replace(/\\\r?\n\s*/g, " ") ?? "";
  const words = operands(args, "-C", "--directory", "-f", "--file").filter((word) => !/^\d+$/.test(word));

  const variables = new Map([["MAKE", "make"], ...Object.entries(context.env)]);
  for (const [, name = "", value = ""] of [text, ...words]
    .join("\n")
    .matchAll(/^(?:export +)?(\w+) *[:?]*= *(.*)$/gm)) {
    if (!Object.hasOwn(context.env, name)) variables.set(name, value);
  }
  const expand = (line: string, depth = 0): string =>
    line.replace(/\$\$|\$[({]([^(){}]*)[)}]/g, (_, name?: string) => {
      if (name === undefined) return "$";
      return depth < 3 ? expand(variables.get(name) ?? UNKNOWN, depth + 1) : UNKNOWN;
    });

  const rules = [...text.matchAll(/^([^\s#:=][^\n:=]*)::?(?!=)([^\n;#]*);?(.*(?:\r?\n(?:\t.*|#.*|(?=\r?\n)))*)/gm)].map(
    ([, targets = "", prerequisites = "", recipe = ""]) => ({
      targets: expand(targets).trim().split(/\s+/),
      prerequisites: expand(prerequisites).trim().split(/\s+/),
      recipe: expand(recipe.replace(/^\t[@+-]*/gm, "")),
    }),
  );
  const asked = words.filter((word) => !word.includes("="));
  const first =
    variables.get("DEFAULT_GOAL") ?? rules.flatMap(({ targets }) => targets).find((name) => !name.startsWith("."));
  const goals = new Set(asked.length > 0 ? asked : [first ?? ""]);
  if (![...goals].every((goal) => rules.some(({ targets }) => targets.includes(goal)))) return undefined;

  const tasks: Task[] = [];
  for (const goal of goals) {
    for (const rule of rules.filter(({ targets }) => targets.includes(goal))) {
      for (const prerequisite of rule.prerequisites) goals.add(prerequisite);
      tasks.unshift({ name: `${file}#${goal}`, folder, text: rule.recipe });
    }
  }
  return tasks;
}
