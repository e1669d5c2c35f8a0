import { lstat, readFile, readlink } from "node:fs/promises";
import { join } from "node:path";
import type { Layer } from "../../../sandbox/sandbox.ts";
import { WORKSPACE_ROOT } from "../../../sandbox/workspace.ts";
import { checkoutFiles, installedFolder } from "../../../ecosystems/checkout.ts";
import type { Project } from "../../../ecosystems/ecosystem.ts";
import { inRepository, parsed } from "../../../ecosystems/files.ts";
import { fingerprintOf, firstUnmet, lockedPackages, type VersionAt, type Wanted, wantedBy } from "./wanted.ts";

/** The checkout's `node_modules` folders, if they were installed for the same manifests and hold what those ask for. */
export async function reusableLayers(project: Project, wanted: Wanted, lockfile: string): Promise<Layer[] | undefined> {
  const folders = wanted.members.map(({ folder }) => folder);
  const onDisk = await wantedBy(checkoutFiles(project), folders, lockfile);
  // A project that commits no lockfile often has one lying in the checkout.
  if (fingerprintOf({ ...onDisk, lockfile: wanted.lockfile && onDisk.lockfile }) !== fingerprintOf(wanted))
    return undefined;

  const layers: Layer[] = [];
  for (const path of folders.map((folder) => inRepository(folder, "node_modules"))) {
    const source = await installedFolder(project, path);
    if (source) layers.push({ source, target: join(WORKSPACE_ROOT, path) });
  }
  const versionAt = async (path: string): Promise<string | undefined> => {
    const folder = join(project.checkout, path);
    if (!layers.some(({ source }) => folder.startsWith(`${source}/`))) return undefined;
    // A package linked by its absolute path, as `npm link` does, is not there in the sandbox.
    if ((await readlink(folder).catch(() => "")).startsWith("/")) return undefined;
    const text = await readFile(join(folder, "package.json"), "utf8").catch(() => undefined);
    return text && (parsed<{ version?: string }>(text)?.version ?? "");
  };
  if (layers.length === 0 || (await firstUnmet(wanted, versionAt))) return undefined;
  return (await matchesLockfile(project, wanted, versionAt)) ? layers : undefined;
}

/** The lockfile may have changed since the user last installed, as when a fix raises a transitive dependency. */
async function matchesLockfile(project: Project, wanted: Wanted, versionAt: VersionAt): Promise<boolean> {
  if (!wanted.lockfile) return true;
  const locked = lockedPackages(wanted);
  if (locked) {
    const required = [...locked].filter(([, entry]) => !entry.optional && !entry.link);
    const present = await Promise.all(required.map(async ([path, entry]) => (await versionAt(path)) === entry.version));
    return present.every(Boolean);
  }
  const modified = (path: string): Promise<number> =>
    lstat(join(project.checkout, wanted.root, path)).then(
      ({ mtimeMs }) => mtimeMs,
      () => 0,
    );
  const newest = async (paths: string[]): Promise<number> => Math.max(...(await Promise.all(paths.map(modified))));
  const receipts = [".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".package-lock.json"];
  const installedAt = await newest(receipts.map((name) => `node_modules/${name}`));
  // An install writes its receipt and the lockfile at about the same time, in either order.
  return installedAt + 2000 >= (await newest(["pnpm-lock.yaml", "yarn.lock", "bun.lock", "package-lock.json"]));
}
