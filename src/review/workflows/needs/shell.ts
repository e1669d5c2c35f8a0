import { posix } from "node:path";
import picomatch from "picomatch";
import { type Case, type Command, forEachChild, type If, parse, type SyntaxNode } from "unbash";
import { API_URL, REPOSITORY, UNKNOWN } from "./expressions.ts";
import { affords, atMost, type Context, type Need, required } from "./need.ts";

export interface Script {
  text: string;
  /** Its path, when it is a file of the repository. */
  file?: string;
  args: string[];
}

/** Says what one command needs. `input` is the text of its here-documents and of what is piped into it. */
export type CommandReader = (argv: string[], context: Context, input: string) => Promise<Need[]>;

/** The state of a shell that is followed, not run. */
interface Shell {
  context: Context;
  script: Script;
  functions: Map<string, SyntaxNode>;
  readCommand: CommandReader;
  inLoop: boolean;
  piped: string;
}

const RUNNER_VARIABLES: Record<string, string> = {
  GITHUB_API_URL: API_URL,
  GITHUB_GRAPHQL_URL: `${API_URL}/graphql`,
  GITHUB_REPOSITORY: REPOSITORY,
  GITHUB_WORKSPACE: ".",
};

/** What a script's commands need, following its variables, its functions and the branches that its arguments choose. */
export function shellNeeds(script: Script, context: Context, readCommand: CommandReader): Promise<Need[]> {
  const own = { ...context, env: { ...context.env } };
  return visit(parse(script.text.replaceAll("\r\n", "\n")), {
    context: own,
    script,
    functions: new Map(),
    readCommand,
    inLoop: false,
    piped: "",
  });
}

async function visit(node: SyntaxNode, shell: Shell): Promise<Need[]> {
  switch (node.type) {
    case "Function":
      shell.functions.set(node.name.value, node.body);
      return [];
    case "SimpleExpansion":
    case "ParameterExpansion":
      if (node.text.includes("ACTIONS_ID_TOKEN_REQUEST_URL")) return required("id-token: write");
      return visitAll(childrenOf(node), shell);
    case "Command":
      return [...(await visitAll(childrenOf(node), shell)), ...(await visitCommand(node, shell))];
    case "Pipeline":
      return visitAll(node.commands, { ...shell, piped: expand(shell.script.text.slice(node.pos, node.end), shell) });
    case "If":
      return visitIf(node, shell);
    case "Case":
      return visitCase(node, shell);
    case "For":
      shell.context.env[node.name.value] = UNKNOWN;
      return visitAll(childrenOf(node), { ...shell, inLoop: true });
    case "While":
      return visitAll(childrenOf(node), { ...shell, inLoop: true });
    case "Subshell":
    case "CommandExpansion":
      return visitAll(childrenOf(node), forked(shell));
    default:
      return visitAll(childrenOf(node), shell);
  }
}

async function visitAll(nodes: readonly SyntaxNode[], shell: Shell): Promise<Need[]> {
  const needs: Need[] = [];
  for (const node of nodes) needs.push(...(await visit(node, shell)));
  return needs;
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => void children.push(child));
  return children;
}

function forked(shell: Shell): Shell {
  return { ...shell, context: { ...shell.context, env: { ...shell.context.env } } };
}

/** This reading of a shell is rough, so a branch that it rules out still counts as conceivable. */
async function visitBranch(nodes: SyntaxNode[], ruledOut: boolean, shell: Shell): Promise<Need[]> {
  return ruledOut ? atMost("conceivable", await visitAll(nodes, forked(shell))) : visitAll(nodes, shell);
}

async function visitIf(node: If, shell: Shell): Promise<Need[]> {
  const truth = shell.inLoop ? undefined : truthOf(shell.script.text.slice(node.clause.pos, node.clause.end), shell);
  return [
    ...(await visit(node.clause, shell)),
    ...(await visitBranch([node.then], truth === false, shell)),
    ...(await visitBranch([...node.elif, ...(node.else ? [node.else] : [])], truth === true, shell)),
  ];
}

/** The outcome of a lone string test; undefined when it depends on the run. */
function truthOf(clause: string, shell: Shell): boolean | undefined {
  const test = /^\[\[? +(?:(\S+) +)?(==?|!=|-n|-z) +(\S+) +\]\]?;?$/.exec(clause.trim());
  if (!test) return undefined;
  const [left = "", right = ""] = [test[1], test[3]].map((word = "") => expand(word.replace(/["']/g, ""), shell));
  if (/__\w+__|[*?$]/.test(left + right)) return undefined;
  return (left === right) === ["=", "==", "-z"].includes(test[2] ?? "");
}

async function visitCase(node: Case, shell: Shell): Promise<Need[]> {
  const word = expand(node.word.value, shell);
  // A loop around a `case` takes the script's arguments in turn.
  const subjects = shell.inLoop && /^\$\{?(1|arg)/i.test(node.word.value) ? shell.script.args : [word];
  const needs: Need[] = [];
  let unmatched = subjects;
  for (const item of node.items) {
    const patterns = item.pattern.map(({ value }) => value);
    const fits = (subject: string): boolean =>
      patterns.some(
        (pattern) => pattern === "*" || pattern === subject || (pattern && picomatch.isMatch(subject, pattern)),
      );
    const ruledOut = !unmatched.some((subject) => subject.includes(UNKNOWN) || fits(subject));
    unmatched = unmatched.filter((subject) => !fits(subject));
    needs.push(...(await visitBranch([item.body], ruledOut, shell)));
  }
  return needs;
}

async function visitCommand(node: Command, shell: Shell): Promise<Need[]> {
  const { context } = shell;
  if (!affords(context)) return [{ unknown: shell.script.file ?? "the script" }];
  const words = [...(node.name ? [node.name] : []), ...node.args];
  const argv = words.flatMap((word) => {
    const text = word.type === "Word" ? word.value : word.text.replace(/["']/g, "");
    if (/^\$\{?[@*]\}?$/.test(text)) return shell.script.args;
    // An unquoted variable may hold several words, as in `$GIT_PUSH origin`.
    return /^\$\{?\w+\}?$/.test(word.text) ? expand(text, shell).split(/\s+/).filter(Boolean) : [expand(text, shell)];
  });
  const prefix = node.prefix.flatMap((item) =>
    item.type === "Assignment"
      ? [`${item.name}=${item.value.type === "Word" ? expand(item.value.value, shell) : UNKNOWN}`]
      : [],
  );
  const [program, ...args] = argv;

  if (program === undefined) return assign(prefix, context.env);
  if (/^(export|declare|local|readonly)$/.test(program)) return assign(args, context.env);
  if (program === "read")
    return assign(
      args.map((name) => `${name}=${UNKNOWN}`),
      context.env,
    );
  if (node.redirects.some((redirect) => redirect.type === "Redirect" && redirect.target?.text.includes("GITHUB_ENV"))) {
    return assign(args, context.job.env);
  }
  if (program === "shift") shell.script.args = shell.script.args.slice(1);
  if (program === "cd" || program === "pushd") context.folder = posix.join(context.folder, args[0] ?? "");

  const body = shell.functions.get(program);
  if (body) {
    const functions = new Map([...shell.functions].filter(([name]) => name !== program));
    return visit(body, { ...shell, functions, script: { ...shell.script, args } });
  }
  if (program === "source" || program === ".") return visitSourced(args[0] ?? "", shell);

  const env = { ...context.env };
  assign(prefix, env);
  const documents = node.redirects.map((redirect) =>
    redirect.type === "HereDoc" ? redirect.body.text : redirect.type === "HereString" ? redirect.target?.value : "",
  );
  return shell.readCommand(argv, { ...context, env }, shell.piped + expand(documents.join("\n"), shell));
}

async function visitSourced(path: string, shell: Shell): Promise<Need[]> {
  const found = await findFile(path, shell.context);
  if (!found || shell.context.trail.includes(found.file)) return [];
  const context = { ...shell.context, trail: [...shell.context.trail, found.file] };
  return visit(parse(found.text), { ...shell, context, script: { ...shell.script, text: found.text } });
}

/** The repository's file that a command names. A folder that is computed during the run is taken to be the script's. */
export async function findFile(path: string, context: Context): Promise<{ file: string; text: string } | undefined> {
  const tail = path.split(UNKNOWN).at(-1) ?? "";
  const beside = posix.dirname(context.trail.at(-1) ?? ".");
  for (const folder of [context.folder, ...(tail === path ? [] : [beside]), "."]) {
    const file = posix.join(folder, tail.replaceAll("\\", "/"));
    const text = file.startsWith("..") ? undefined : await context.snapshot.read(file);
    if (text !== undefined) return { file, text };
  }
  return undefined;
}

/** Applies the `NAME=value` words. An assignment needs nothing. */
export function assign(words: string[], env: Record<string, string>): Need[] {
  for (const word of words) {
    const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (name) env[name] = value.slice(0, 10_000);
  }
  return [];
}

function expand(text: string, { context, script }: Shell): string {
  const valueOf = (name: string): string | undefined => {
    if (/^\d$/.test(name)) return name === "0" ? script.file : (script.args[Number(name) - 1] ?? "");
    const preset = /^(CI$|HOME$|PWD$|GITHUB_(?!TOKEN)|RUNNER_|BASH_)/.test(name) ? UNKNOWN : "";
    return context.env[name] ?? RUNNER_VARIABLES[name] ?? preset;
  };
  return text
    .replace(/\$(?:\{(?:env:)?(\w+)(?:(:?[-=?])([^}]*)|([^}]+))?\}|(?:env:)?(\w+))/g, (...match: string[]) => {
      const [, braced, operator, fallback = "", transform, bare] = match;
      if (transform) return UNKNOWN;
      const value = valueOf(braced ?? bare ?? "") ?? UNKNOWN;
      if (value !== "" || !operator || operator.endsWith("?")) return value;
      return fallback.replace(/\$\{?(\w+)/g, (_, name: string) => valueOf(name) ?? UNKNOWN);
    })
    .replace(/\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`/g, UNKNOWN);
}
