import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../model/errors.ts";
import type { Snapshot } from "../model/fix.ts";
import type { Finished } from "../process/run.ts";
import { BlobReader } from "./blob-reader.ts";
import { complaintOf, gitLaunch, type GitOptions, runGit } from "./command.ts";
import { snapshotOf } from "./snapshot.ts";
import { makeStateFolder, stateFolderOf } from "./state-folder.ts";

interface Layout {
  root: string;
  prefix: string;
  bare: boolean;
  shallow: boolean;
  objects: string;
  index: string;
}

/** A git repository that is only ever read. Commits made for a trial go into the state folder. */
export class Repository {
  /** The top of the working tree, or the git folder of a bare repository. */
  readonly root: string;
  /** The folder in which it was opened, from the root and with a final slash; empty for the root itself. */
  readonly prefix: string;
  readonly bare: boolean;
  readonly shallow: boolean;
  readonly indexFile: string;
  /** It may not exist yet: see `makeStateFolder`. */
  readonly stateDir: string;
  readonly #objects: string;
  #blobs = this.#newReader();

  constructor(layout: Layout, stateDir: string) {
    this.root = layout.root;
    this.prefix = layout.prefix;
    this.bare = layout.bare;
    this.shallow = layout.shallow;
    this.indexFile = layout.index;
    this.stateDir = stateDir;
    this.#objects = layout.objects;
  }

  /** Runs git, and leaves the exit code to the caller. */
  tryGit(args: string[], options: GitOptions = {}): Promise<Finished> {
    return runGit(this.root, args, { ...options, env: { ...this.#environment(), ...options.env } });
  }

  /** The output of a git command that is expected to succeed. */
  async git(args: string[], options?: GitOptions): Promise<string> {
    const finished = await this.tryGit(args, options);
    if (finished.code !== 0) throw new InputError(`git ${args[0]} failed in ${this.root}: ${complaintOf(finished)}`);
    return finished.stdout.toString();
  }

  blob(id: string): Promise<Buffer> {
    return this.#blobs.read(id);
  }

  /** The full hash of the commit that a revision names, if there is one. */
  async findCommit(revision: string): Promise<string | undefined> {
    const found = await this.tryGit(["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);
    return found.code === 0 ? /^[0-9a-f]+$/m.exec(found.stdout.toString())?.[0] : undefined;
  }

  async commit(revision: string): Promise<string> {
    const commit = await this.findCommit(revision);
    if (commit) return commit;
    const fetched = `origin/${revision}`;
    let remedy = "Check the spelling, or fetch it first.";
    if (await this.findCommit(fetched)) remedy = `Did you mean ${fetched}?`;
    else if (this.shallow) remedy = `This is a shallow clone: ${UNSHALLOW}`;
    else if (revision === "HEAD") remedy = "Commit the code that the alert is about first.";
    throw new InputError(`No revision ${JSON.stringify(revision)} in ${this.root}. ${remedy}`);
  }

  /** The files of a commit, given by its full hash. */
  snapshot(commit: string): Snapshot {
    return snapshotOf(this, commit);
  }

  async submodule(path: string, commit: string): Promise<Snapshot | undefined> {
    const folder = join(this.root, path);
    if (this.bare || !existsSync(join(folder, ".git"))) return undefined;
    const inner = await openRepository(folder, join(this.stateDir, "submodules")).catch(() => undefined);
    return (await inner?.findCommit(commit)) ? inner?.snapshot(commit) : undefined;
  }

  /** Must come before any command that writes objects. */
  usePrivateObjects(): void {
    makeStateFolder(this.stateDir, "objects");
    this.#blobs = this.#newReader();
  }

  #environment(): Record<string, string> {
    const objects = join(this.stateDir, "objects");
    if (!existsSync(objects)) return {};
    // Quoted, because a path may hold the colon that separates alternates.
    return { GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(this.#objects) };
  }

  #newReader(): BlobReader {
    return new BlobReader(() => gitLaunch(this.root, ["cat-file", "--batch"], this.#environment()));
  }
}

export const UNSHALLOW = "run git fetch --unshallow, or set fetch-depth: 0 on actions/checkout.";

/** Opens the repository that holds `dir`. The state folder defaults to `FIXTRIAL_STATE_DIR`, then `.fixtrial/`. */
export async function openRepository(dir: string, stateDir?: string): Promise<Repository> {
  const remedy = "Run Fixtrial inside a clone, or name one with --repo.";
  if (!existsSync(dir) || !statSync(dir).isDirectory()) throw new InputError(`There is no folder ${dir}. ${remedy}`);
  const questions = ["--is-inside-work-tree", "--is-shallow-repository", "--absolute-git-dir", "--show-prefix"];
  const paths = ["--path-format=absolute", "--git-path", "objects", "--git-path", "index", "--show-toplevel"];
  // Without a working tree the last question fails, after the others have been answered.
  const finished = await runGit(dir, ["rev-parse", ...questions, ...paths]);
  const [inWorkTree, shallow, gitDir, prefix = "", objects, index, top] = finished.stdout.toString().split("\n");
  if (!gitDir || !objects || !index) {
    const complaint = complaintOf(finished);
    if (complaint.includes("not a git repository"))
      throw new InputError(`${resolve(dir)} is not a git repository. ${remedy}`);
    throw new InputError(`git refuses to open ${resolve(dir)}: ${complaint}. Run git status there to see the remedy.`);
  }
  const root = resolve(top || gitDir);
  const layout = { root, prefix, bare: inWorkTree !== "true", shallow: shallow === "true", objects, index };
  return new Repository(layout, stateDir === undefined ? stateFolderOf(root) : resolve(stateDir));
}
