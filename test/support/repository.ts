import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { openRepository } from "../../src/git/repository.ts";
import { fixBetween } from "../../src/git/resolve-fix.ts";

/** Text by path; null deletes the file. */
export type Files = Record<string, string | Uint8Array | null>;

const folders: string[] = [];
afterAll(() => folders.splice(0).forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** An empty folder that is removed when the test file ends. */
export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "fixtrial-test-")));
  folders.push(folder);
  return folder;
}

export function writeFiles(folder: string, files: Files) {
  for (const [file, content] of Object.entries(files)) {
    const path = join(folder, file);
    mkdirSync(dirname(path), { recursive: true });
    if (content === null) rmSync(path);
    else writeFileSync(path, content);
  }
}

/** A real repository with `files` committed on `main`. */
export function makeRepository(files: Files) {
  const dir = temporaryFolder();
  const stateDir = temporaryFolder();
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trim();
  const write = (changes: Files) => writeFiles(dir, changes);
  const open = () => openRepository(dir, stateDir);

  /** Commits on the current branch and returns the hash. */
  const commit = (changes: Files, message = "Change") => {
    write(changes);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", message);
    return git("rev-parse", "HEAD");
  };

  /** Commits on a new branch from `main`, returns to `main`, and returns the hash. */
  const branch = (name: string, changes: Files, message = "Fix the alert") => {
    git("checkout", "--quiet", "-B", name, "main");
    const head = commit(changes, message);
    git("checkout", "--quiet", "main");
    return head;
  };

  /** The Fix that these changes make to `main`. They are left on the branch `fix`. */
  const fix = async (changes: Files, message?: string) => {
    const head = branch("fix", changes, message);
    return fixBetween(await open(), git("rev-parse", "main"), head);
  };

  git("init", "--quiet", "--template=", "--initial-branch=main");
  return { dir, stateDir, base: commit(files, "Start"), git, write, commit, branch, open, fix };
}

/** The Fix that `changes` make to `files`. */
export function makeFix(files: Files, changes: Files, message?: string) {
  return makeRepository(files).fix(changes, message);
}
