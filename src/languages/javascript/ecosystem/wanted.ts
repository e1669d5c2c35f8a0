import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import type { Snapshot } from "../../../model/fix.ts";
import { inRepository, parsed, textOf, upwardFrom } from "../../../ecosystems/files.ts";
import { type Manifest, parseManifest } from "../../../ecosystems/package-json.ts";
import { requiredBy } from "./packages.ts";

/** The fields of a manifest that say what to install. They are the only ones that a fetch takes from the fix. */
const DEPENDENCY_FIELDS = `dependencies devDependencies optionalDependencies peerDependencies peerDependenciesMeta
  overrides resolutions`.split(/\s+/);

export const PNPM_WORKSPACE = "pnpm-workspace.yaml";
/** The same for pnpm's workspace file. */
const CATALOG_FIELDS = ["catalog", "catalogs", "overrides"];

/** What one revision asks to have installed in one root. */
export interface Wanted {
  root: string;
  members: { folder: string; manifest: Manifest; fields: Record<string, unknown>; overrides: unknown }[];
  /** The versions that pnpm's workspace file sets for all members. */
  catalogs: Record<string, unknown>;
  /** Empty when there is none. */
  lockfile: string;
}

export async function wantedBy(
  source: Pick<Snapshot, "read">,
  folders: string[],
  lockfileName: string,
): Promise<Wanted> {
  const [root = ""] = folders;
  const members = folders.map(async (folder) => {
    const text = await textOf(source, folder, "package.json");
    const raw = parsed<Record<string, unknown> & { pnpm?: { overrides?: unknown } }>(text) ?? {};
    const fields = Object.fromEntries(DEPENDENCY_FIELDS.map((field) => [field, raw[field]]));
    return { folder, manifest: parseManifest(text), fields, overrides: raw.pnpm?.overrides };
  });
  const lockfile = (await textOf(source, root, lockfileName)).replaceAll("\r\n", "\n");
  const workspace = await textOf(source, root, PNPM_WORKSPACE);
  const settings = workspace ? parsed<Record<string, unknown>>(workspace, (await import("yaml")).parse) : undefined;
  const catalogs = Object.fromEntries(CATALOG_FIELDS.map((field) => [field, settings?.[field]]));
  return { root, members: await Promise.all(members), catalogs, lockfile };
}

/** Equal for two revisions when one install serves both. */
export function fingerprintOf({ members, catalogs, lockfile }: Wanted): string {
  // Members of a workspace find each other by name and version.
  const identity = ({ name, version }: Manifest): unknown => (members.length > 1 ? [name, version] : null);
  return JSON.stringify([
    members.map((m) => [m.folder, identity(m.manifest), m.fields, m.overrides]),
    catalogs,
    lockfile,
  ]);
}

export function wantsNothing({ members }: Wanted): boolean {
  const [only, ...others] = members;
  if (!only || others.length > 0) return false;
  return Object.keys({ ...requiredBy(only.manifest), ...only.manifest.optionalDependencies }).length === 0;
}

/** The version at a path such as `node_modules/a`; empty for a link, and undefined when nothing is there. */
export type VersionAt = (path: string) => string | undefined | Promise<string | undefined>;

/** The first direct dependency that is missing or outside its range. */
export async function firstUnmet({ members }: Wanted, versionAt: VersionAt): Promise<string | undefined> {
  const overridden = JSON.stringify(
    members.map(({ fields, overrides }) => [fields.overrides, fields.resolutions, overrides]),
  );
  for (const { folder, manifest } of members) {
    for (const [name, range] of Object.entries(requiredBy(manifest))) {
      let version: string | undefined;
      for (const above of upwardFrom(folder)) version ??= await versionAt(inRepository(above, "node_modules", name));
      const comparable = version && validRange(range) && !overridden.includes(`${name}"`);
      const outside = comparable && !satisfies(version ?? "", range, { includePrerelease: true, loose: true });
      if (version === undefined || outside) return `${name}@${range}`;
    }
  }
  return undefined;
}

export interface LockedPackage {
  version?: string;
  resolved?: string;
  link?: boolean;
  optional?: boolean;
  dependencies?: Record<string, string>;
}

/** The entries of an npm lockfile by their path from the repository's root; undefined for other formats. */
export function lockedPackages({ root, lockfile }: Wanted): Map<string, LockedPackage> | undefined {
  const packages = parsed<{ packages?: Record<string, LockedPackage | null> }>(lockfile)?.packages;
  const entries = Object.entries(packages ?? {}).filter(([path]) => path.includes("node_modules/"));
  return packages && new Map(entries.map(([path, entry]) => [inRepository(root, path), entry ?? {}]));
}

/** A dependency that npm's lockfile does not hold. Other managers are left to say so themselves. */
export async function firstUnlocked(wanted: Wanted): Promise<string | undefined> {
  const locked = lockedPackages(wanted);
  return locked && firstUnmet(wanted, (path) => (locked.has(path) ? (locked.get(path)?.version ?? "") : undefined));
}
