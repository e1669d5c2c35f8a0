import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../model/errors.ts";
import type { Snapshot } from "../model/fix.ts";
import { decodeText } from "../process/input-file.ts";
import type { Finished } from "../process/run.ts";
import { complaintOf, type GitOptions } from "./command.ts";

/** The part of a repository that reading needs. */
export interface ObjectStore {
  git(args: string[], options?: GitOptions): Promise<string>;
  tryGit(args: string[], options?: GitOptions): Promise<Finished>;
  blob(id: string): Promise<Buffer>;
  /** The files of the submodule at a path, if the clone has that commit of it. */
  submodule(path: string, commit: string): Promise<Snapshot | undefined>;
}

interface Entry {
  path: string;
  mode: string;
  id: string;
}

export const SYMLINK = "120000";
export const SUBMODULE = "160000";
const EXECUTABLE = "100755";
const BLOBS_AT_ONCE = 256;
const UNSAFE_PATH = /(^|[/\\])(\.\.?|\.git|)([/\\]|$)/i;

/** Git's own test, without the attributes that would let a fix declare its code binary. */
export function isBinary(content: Buffer): boolean {
  return content.subarray(0, 8000).includes(0);
}

export function snapshotOf(store: ObjectStore, revision: string): Snapshot {
  let listing: Promise<Entry[]> | undefined;
  let regular: Promise<Map<string, string>> | undefined;
  const texts = new Map<string, Promise<string>>();

  const entries = (): Promise<Entry[]> => (listing ??= listTree(store, revision));
  const blobIds = (): Promise<Map<string, string>> =>
    (regular ??= entries().then((all) => new Map(all.filter(isRegular).map(({ path, id }) => [path, id]))));
  const submodules = async (): Promise<{ path: string; files: Snapshot | undefined }[]> => {
    const links = (await entries()).filter(({ mode, path }) => mode === SUBMODULE && !UNSAFE_PATH.test(path));
    return Promise.all(links.map(async ({ path, id }) => ({ path, files: await store.submodule(path, id) })));
  };

  return {
    revision,
    files: async () => [...(await blobIds()).keys()],
    async read(file) {
      const id = (await blobIds()).get(file);
      if (id === undefined) return undefined;
      if (!texts.has(id)) texts.set(id, store.blob(id).then(decodeText));
      return texts.get(id);
    },
    async grep(needles) {
      if (needles.length === 0) return [];
      const [found, ids] = await Promise.all([grepTree(store, revision, needles), blobIds()]);
      const isText = async (id: string | undefined): Promise<boolean> => !!id && !isBinary(await store.blob(id));
      const text = await Promise.all(found.map((file) => isText(ids.get(file))));
      return found.filter((_, index) => text[index]);
    },
    async exportTo(folder, partly = false) {
      await writeTree(store, await entries(), folder, partly);
      for (const { path, files } of await submodules()) await files?.exportTo(join(folder, path), partly);
    },
    emptySubmodules: async () => (await submodules()).filter(({ files }) => !files).map(({ path }) => path),
    date: async () =>
      new Date(1000 * Number(await store.git(["log", "-1", "--no-show-signature", "--format=%ct", revision]))),
  };
}

function isRegular({ mode }: Entry): boolean {
  return mode !== SYMLINK && mode !== SUBMODULE;
}

async function listTree(store: ObjectStore, revision: string): Promise<Entry[]> {
  const listing = await store.git(["ls-tree", "-r", "-z", "--full-tree", revision]);
  return Array.from(listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g), ([, mode = "", id = "", path = ""]) => ({
    path,
    mode,
    id,
  }));
}

async function grepTree(store: ObjectStore, revision: string, needles: string[]): Promise<string[]> {
  const options = ["-l", "-z", "-F", "--text", "--no-color", "--no-textconv", "--no-recurse-submodules"];
  const finished = await store.tryGit([
    "grep",
    ...options,
    ...needles.flatMap((needle) => ["-e", needle]),
    revision,
    "--",
  ]);
  if (finished.code !== 0 && finished.code !== 1) throw new InputError(`git grep failed: ${complaintOf(finished)}`);
  const found = finished.stdout.toString().split("\0").slice(0, -1);
  return found.map((name) => name.slice(revision.length + 1));
}

/** Every folder is made first and every link last, so nothing is ever written through a link. */
async function writeTree(store: ObjectStore, entries: Entry[], folder: string, partly: boolean): Promise<void> {
  const folders = new Set([".", ...entries.map(({ path, mode }) => (mode === SUBMODULE ? path : dirname(path)))]);
  // Nothing but a submodule's own files may lie in its folder, or they could be written through a link.
  const roots = entries.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => `${path}/`);
  const unsafe = entries.find(
    ({ path, mode }) =>
      UNSAFE_PATH.test(path) ||
      (mode !== SUBMODULE && folders.has(path)) ||
      roots.some((root) => path.startsWith(root)),
  );
  if (unsafe)
    throw new InputError(
      `The revision holds the path ${JSON.stringify(unsafe.path)}, which git itself refuses to check out. Remove it.`,
    );
  const names = new Set<string>();
  // Bytes that are not UTF-8 all read as the same character, so two names can become one.
  const twin = entries.find(({ path }) => names.has(path) || !names.add(path));
  if (twin)
    throw new InputError(
      `The revision holds two files whose names are not UTF-8 and both read as ${JSON.stringify(twin.path)}. Rename them with git mv.`,
    );
  for (const inner of folders) mkdirSync(join(folder, inner), { recursive: true });

  const ordered = [...entries.filter(isRegular), ...entries.filter(({ mode }) => mode === SYMLINK)];
  for (let from = 0; from < ordered.length; from += BLOBS_AT_ONCE) {
    const batch = ordered.slice(from, from + BLOBS_AT_ONCE).map(async (entry) => ({
      ...entry,
      content: await (partly ? store.blob(entry.id).catch(() => undefined) : store.blob(entry.id)),
    }));
    for (const { path, mode, content } of await Promise.all(batch)) {
      if (content === undefined) continue;
      if (mode === SYMLINK) symlinkSync(content, join(folder, path));
      else writeFileSync(join(folder, path), content, { flag: "wx", mode: mode === EXECUTABLE ? 0o755 : 0o644 });
    }
  }
}
