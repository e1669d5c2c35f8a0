import { join } from "node:path";
import { WORKSPACE_ROOT } from "../sandbox/workspace.ts";
import type { Command } from "./ecosystem.ts";
import { upwardFrom } from "./files.ts";
import { isAssignment, mapCommands, shell } from "./shell.ts";
import type { Manifest } from "./package-json.ts";

type Scripts = Manifest["scripts"];

/** Scripts can call each other without end. Past this many calls, the rest are left to the package manager. */
const MAX_CALLS = 40;
/** Options of a package manager that choose other packages, which only the manager can follow. */
const SELECTS_PACKAGES = /^(-w|-ws|-r|--workspaces?|--filter|--prefix|--recursive)(=|$)/;

/** The script that builds a package, by name. */
export function buildScriptOf(scripts: Scripts): string | undefined {
  const named = ["build", "compile"].find((name) => scripts[name]);
  return named ?? ["pretest", "prestart", "prepare"].find((name) => /^tsc\b[^&|;]*$/.test(scripts[name] ?? ""));
}

/**
 * A script with its `pre` and `post` scripts, and with those that it calls written out. That saves a start of npm for
 * each, and lets head run base's scripts. The script named `done` has run already and is left out.
 */
export function expand(
  scripts: Scripts,
  name: string,
  done?: string,
  args: string[] = [],
  budget = { calls: MAX_CALLS },
): string {
  if (name === done && args.length === 0) return "true";
  const own = expandCalls(scripts, [scripts[name], ...args].join(" "), done, budget);
  const hook = (prefix: string): string[] => {
    const script =
      scripts[prefix + name] &&
      prefix + name !== done &&
      expandCalls(scripts, scripts[prefix + name] ?? "", done, budget);
    return script && !/^[( ]*true[ )]*$/.test(script) ? [script] : [];
  };
  const parts = [...hook("pre"), own, ...hook("post")];
  return parts.length === 1 ? own : parts.map((part) => `( ${part} )`).join(" && ");
}

export function expandCalls(scripts: Scripts, script: string, done?: string, budget = { calls: MAX_CALLS }): string {
  const expanded = mapCommands(script, (words) => {
    const variables = words.slice(
      0,
      words.findIndex((word) => !isAssignment(word)),
    );
    const [program = "", ...rest] = words.slice(variables.length);
    if (!["npm", "pnpm", "yarn"].includes(program) || budget.calls-- <= 0) return words;
    const given = rest.filter((word) => word !== "-s" && word !== "--silent");
    const isRun = given[0] === "run" || given[0] === "run-script";
    const [name = "", ...args] = isRun ? given.slice(1) : given;
    const isScript =
      Object.hasOwn(scripts, name) && (isRun || program !== "npm" || name === "test" || name === "start");
    if (!isScript || args.some((arg) => SELECTS_PACKAGES.test(arg))) return words;
    // npm keeps for itself the options that come before `--`.
    const passed = args.includes("--")
      ? args.slice(args.indexOf("--") + 1)
      : args.filter((arg) => program !== "npm" || !arg.startsWith("-"));
    const body = expand(scripts, name, done, passed, budget);
    return ["(", ...variables.map((variable) => `export ${variable};`), body, ")"];
  });
  return expanded.replace(/^\( ([^()]*) \)$/, "$1");
}

/** The folders in which a package's scripts find their programs, nearest first. */
export function programPath(directory: string): string {
  return upwardFrom(directory)
    .map((folder) => join(WORKSPACE_ROOT, folder, "node_modules/.bin"))
    .join(":");
}

/** The variables that npm gives a script. */
export function scriptVariables(manifest: Manifest, name: string): Record<string, string> {
  const settings = Object.entries(manifest.config ?? {}).map(([key, value]) => [
    `npm_package_config_${key}`,
    String(value),
  ]);
  return {
    npm_lifecycle_event: name,
    npm_package_name: manifest.name ?? "",
    npm_package_version: manifest.version ?? "",
    ...Object.fromEntries(settings),
  };
}

export function scriptCommand(manifest: Manifest, directory: string, name: string, script: string): Command {
  return {
    argv: shell(script),
    directory,
    env: { PATH: programPath(directory), ...scriptVariables(manifest, name) },
    remedy: {
      when: /digital envelope routines::unsupported/,
      env: { NODE_OPTIONS: "--openssl-legacy-provider" },
      note: "Its bundler uses hashes that OpenSSL 3 refuses, so Node ran with --openssl-legacy-provider.",
    },
    label: `npm run ${name}${directory && ` (in ${directory})`}`,
  };
}
