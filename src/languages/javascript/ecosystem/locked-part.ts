import { posix } from "node:path";
import type { LockedPackage } from "./wanted.ts";

const PUBLIC_REGISTRY = "https://registry.npmjs.org/";

/**
 * The entries of a lockfile that these packages need, with which npm asks the registry for no versions. Undefined where
 * one is missing or comes from elsewhere. `locked` has paths from the folder that the packages are for.
 */
export function lockedPart(
  locked: Map<string, LockedPackage>,
  names: string[],
): Record<string, LockedPackage> | undefined {
  const needed = new Set(names.map((name) => `node_modules/${name}`));
  const part: Record<string, LockedPackage> = {};
  for (const path of needed) {
    const entry = locked.get(path);
    if (!entry?.resolved?.startsWith(PUBLIC_REGISTRY) || posix.normalize(path) !== path) return undefined;
    part[path] = entry;
    for (const name of Object.keys(entry.dependencies ?? {})) needed.add(placeOf(name, path, locked));
  }
  return part;
}

/** Node looks in the package's own folder first, and then in each above it. */
function placeOf(name: string, user: string, locked: Map<string, LockedPackage>): string {
  const own = posix.join(user, "node_modules", name);
  return user === "" || locked.has(own)
    ? own
    : placeOf(name, user.slice(0, Math.max(0, user.lastIndexOf("/node_modules/"))), locked);
}
