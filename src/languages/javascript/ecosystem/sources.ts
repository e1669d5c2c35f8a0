import { parsed } from "../../../ecosystems/files.ts";
import type { Wanted } from "./wanted.ts";

const DEFAULT_REGISTRIES = /^https:\/\/registry\.(npmjs\.org|yarnpkg\.com)$/;
/** A range, a tag, or a name for another registry package or for a member of the workspace. */
const FROM_REGISTRY =
  /^(?:npm:(?:@[\w.-]+\/)?[\w.-]+@?|(?:npm|workspace|catalog):)?(?!\.)[\w\s.^~<>=|*+$-]*$|^\$@?[\w./-]+$/;
const ARCHIVE = /\.(tgz|tar(\.gz)?)$/;
const GIT = /^git|\.git(#|$)|github|gitlab|bitbucket|^[\w.-]+\/[\w.-]+(#|$)/;
/** Keys of the three lockfile formats whose values say where a package comes from. */
const LOCATION_KEYS = new Set(["resolved", "resolution", "version", "tarball", "repo", "directory"]);
/** Yarn patches some registry packages with code of its own. */
const BUILT_IN_PATCH = /^patch:[^#]+@npm%3A[\w.^~-]+#(optional!|~)?builtin<[\w/]+>(::[\w=&.-]+)?$/;

/** Everywhere but a registry that a revision takes dependencies from. A registry's address counts as its origin. */
export async function sourcesOf(wanted: Wanted): Promise<Set<string>> {
  const declared = stringsIn(
    [wanted.catalogs, wanted.members.map(({ fields, overrides }) => [fields, overrides])],
    () => true,
  );
  const members = new Set(wanted.members.map(({ folder }) => folder.slice(wanted.root ? wanted.root.length + 1 : 0)));
  const locked = (await lockedLocations(wanted.lockfile))
    .map((location) => location.replace(/^(@[\w.-]+\/)?[\w.-]+@(?=\w+:)/, "").replace(/\(.*\)$/, ""))
    .filter(
      (location) => !members.has(location) && !/^(workspace|link):/.test(location) && !BUILT_IN_PATCH.test(location),
    )
    .map((location) => /^(https?:\/\/[^/]+)\/.*\/-\/.*\.tgz(#\w+)?$/.exec(location)?.[1] ?? location)
    .filter((location) => !DEFAULT_REGISTRIES.test(location));
  return new Set([...declared, ...locked].filter((source) => !FROM_REGISTRY.test(source) || ARCHIVE.test(source)));
}

export function usesGit(sources: Set<string>): boolean {
  return [...sources].some((source) => GIT.test(source));
}

async function lockedLocations(lockfile: string): Promise<string[]> {
  const { parse } = await import("yaml");
  const isClassicYarn = /^# yarn lockfile v1/m.test(lockfile) && !lockfile.includes("__metadata");
  const tree =
    parsed(lockfile) ?? (isClassicYarn ? undefined : parsed(lockfile, (text) => parse(text, { uniqueKeys: false })));
  if (tree) return [...stringsIn(tree, (key) => LOCATION_KEYS.has(key)), ...inBunLockfile(tree)];
  // Classic Yarn fetches by a dependency's range as well as by `resolved`, so every value counts.
  const values = lockfile.matchAll(/^ +(?!"?(?:integrity|uid)\b)\S+ +"?([^"\n]+)/gm);
  return [...values].map(([, value = ""]) => value);
}

/** Bun lists each package as its name and version or address, then its registry if that is not the default one. */
function inBunLockfile({ packages }: { packages?: Record<string, unknown> }): string[] {
  return Object.values(packages ?? {})
    .flatMap((entry) => (Array.isArray(entry) ? [`${entry[0]}`.replace(/^@?[^@]+@/, ""), entry[1]] : []))
    .filter((location) => typeof location === "string");
}

function stringsIn(value: unknown, isWanted: (key: string) => boolean, key = ""): string[] {
  if (typeof value === "string") return isWanted(key) ? [value] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) => stringsIn(inner, isWanted, name));
}
