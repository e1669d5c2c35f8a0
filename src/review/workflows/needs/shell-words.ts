import { posix } from "node:path";
import { API_URL, REPOSITORY, UNKNOWN } from "./expressions.ts";
import type { Context } from "./need.ts";

export interface Script {
  text: string;
  /** Its path, when it is a file of the repository. */
  file?: string;
  args: string[];
}

const RUNNER_VARIABLES: Record<string, string> = {
  GITHUB_API_URL: API_URL,
  GITHUB_GRAPHQL_URL: `${API_URL}/graphql`,
  GITHUB_REPOSITORY: REPOSITORY,
  GITHUB_WORKSPACE: ".",
};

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

/** Applies the `NAME=value` words. */
export function assign(words: string[], env: Record<string, string>): void {
  for (const word of words) {
    const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (name) env[name] = value.slice(0, 10_000);
  }
}

/** Leaves the value of every variable that the text names to the run. */
export function forget(text: string, env: Record<string, string>): void {
  for (const name of text.match(/[A-Za-z_]\w*/g) ?? []) env[name] = UNKNOWN;
}

/** The text with its variables filled in, and a stand-in for whatever a command would print. */
export function expand(text: string, { context, script }: { context: Context; script: Script }): string {
  const valueOf = (name: string, hasFallback = false): string | undefined => {
    if (/^\d$/.test(name)) return name === "0" ? script.file : (script.args[Number(name) - 1] ?? "");
    // A step would not read a variable that nothing sets, so an earlier action does. A script may serve other callers.
    const isSet = script.file === undefined || /^(CI$|HOME$|PWD$|GITHUB_(?!TOKEN)|RUNNER_|BASH_)/.test(name);
    const preset = isSet && !hasFallback ? UNKNOWN : "";
    return context.env[name] ?? RUNNER_VARIABLES[name] ?? preset;
  };
  return text
    .replace(/\$(?:\{(?:env:)?(\w+)(?:(:?[-=?])([^}]*)|([^}]+))?\}|(?:env:)?(\w+))/g, (...match: string[]) => {
      const [, braced, operator, fallback = "", transform, bare] = match;
      if (transform) return UNKNOWN;
      const value = valueOf(braced ?? bare ?? "", fallback.includes("$")) ?? UNKNOWN;
      if (value !== "" || !operator || operator.endsWith("?")) return value;
      return fallback.replace(/\$\{?(\w+)/g, (_, name: string) => valueOf(name) ?? UNKNOWN);
    })
    .replace(/\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`/g, UNKNOWN);
}
