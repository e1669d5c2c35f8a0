import type { Workspace } from "../sandbox/sandbox.ts";
import { SYSTEM_PATH, workspaceAt } from "../sandbox/workspace.ts";
import type { Provision } from "./ecosystem.ts";

type Environment = Record<string, string>;

const LIST_SEPARATORS = new Map([
  ["PATH", ":"],
  ["PYTHONPATH", ":"],
  ["NODE_OPTIONS", " "],
  ["JAVA_TOOL_OPTIONS", " "],
]);

/** A later value replaces an earlier one, except in lists such as `PATH` and `NODE_OPTIONS`, where it goes first. */
export function mergeEnv(...environments: (Environment | undefined)[]): Environment {
  const merged: Environment = {};
  for (const [name, value] of environments.flatMap((env) => Object.entries(env ?? {}))) {
    const separator = LIST_SEPARATORS.get(name);
    merged[name] = separator && merged[name] ? value + separator + merged[name] : value;
  }
  return merged;
}

export function combine(...provisions: Provision[]): Provision & Required<Omit<Provision, "version" | "isTooNew">> {
  return {
    layers: provisions.flatMap((provision) => provision.layers ?? []),
    toolchains: provisions.flatMap((provision) => provision.toolchains ?? []),
    env: mergeEnv(...provisions.map((provision) => provision.env)),
    notes: provisions.flatMap((provision) => provision.notes ?? []),
    version: provisions.findLast((provision) => provision.version)?.version,
    isTooNew: provisions.some((provision) => provision.isTooNew),
  };
}

export function workspaceWith(folder: string, ...provisions: Provision[]): Workspace {
  const { layers, toolchains, env } = combine({ env: { PATH: SYSTEM_PATH } }, ...provisions);
  return { ...workspaceAt(folder), layers, toolchains, env };
}
