import { lstatSync, mkdirSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "../model/paths.ts";
import type { Layer, Workspace } from "./sandbox.ts";

/** Deep enough that a path which climbs out of the project still lands in a private folder. */
export const WORKSPACE_ROOT = "/sandbox/srv/apps/project";

export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

/** Entries of a layer that tools write to. Where a layer is read-only they are left out, to be made afresh. */
export const TOOL_CACHE = /^\.(cache|tmp|astro|vite.*)$/;

export function workspaceAt(folder: string): Workspace {
  return { folder, root: WORKSPACE_ROOT, layers: [], toolchains: [], env: {} };
}

/** Makes a real folder below `top`. Whatever else is in the way goes: project code may have left a link that leads out. */
export function makeFolderWithin(top: string, path: string): string {
  let folder = top;
  for (const name of path.split("/")) {
    if (name === "..") throw new Error(`${path} leaves ${top}`);
    folder = join(folder, name);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(folder, { force: true });
    mkdirSync(folder);
  }
  return folder;
}

/** Makes a place in the workspace's folder for each layer that belongs inside it. */
export function placeLayers({ folder, root, layers }: Workspace): { layer: Layer; place: string }[] {
  return layers
    .filter((layer) => isWithin(layer.target, root))
    .map((layer) => ({ layer, place: makeFolderWithin(folder, relative(root, layer.target)) }));
}

/** The whole environment of a job: nothing comes from the caller's. */
export function environmentOf(
  home: string,
  temporary: string,
  ...additions: (Record<string, string> | undefined)[]
): Record<string, string> {
  const plain = { PATH: SYSTEM_PATH, HOME: home, TMPDIR: temporary, USER: "sandbox", LANG: "C.UTF-8", TZ: "UTC" };
  return Object.assign(plain, ...additions) as Record<string, string>;
}
