import { join } from "node:path";
import { complaintOf, type GitOptions, runGit } from "../git/command.ts";
import type { Repository } from "../git/repository.ts";
import { InputError } from "../model/errors.ts";
import { withScratch } from "../process/scratch.ts";

/** No person wrote these commits, so they carry no person's name. */
export const COMMITTER = {
  GIT_AUTHOR_NAME: "Fixtrial",
  GIT_AUTHOR_EMAIL: "fixtrial@localhost",
  GIT_COMMITTER_NAME: "Fixtrial",
  GIT_COMMITTER_EMAIL: "fixtrial@localhost",
};

export async function checkBranchIsFree(repository: Repository, name: string): Promise<void> {
  if (name.startsWith("-") || (await repository.tryGit(["check-ref-format", `refs/heads/${name}`])).code !== 0)
    throw new InputError(`${JSON.stringify(name)} cannot be a branch's name. Give one such as fix/path-traversal.`);
  if (await repository.findCommit(`refs/heads/${name}`))
    throw new InputError(`The branch ${name} exists already. Give a new name.`);
}

interface Change {
  base: string;
  patchFile: string;
  message: string;
}

/** Adds one commit and one new branch. The working tree, the index and every other branch stay as they are. */
export function createBranch({ root }: Repository, name: string, { base, patchFile, message }: Change): Promise<void> {
  return withScratch(async (scratch) => {
    // Not through the `Repository`, which would keep the commit among Fixtrial's private objects.
    const git = async (args: string[], { input }: GitOptions = {}): Promise<string> => {
      const finished = await runGit(root, args, {
        input,
        env: { ...COMMITTER, GIT_INDEX_FILE: join(scratch, "index") },
      });
      if (finished.code === 0) return finished.stdout.toString().trim();
      throw new InputError(`Cannot make the branch ${name} (${complaintOf(finished)}). The fix is in ${patchFile}.`);
    };
    await git(["read-tree", base]);
    await git(["apply", "--cached", "--whitespace=nowarn", patchFile]);
    const commit = await git(["commit-tree", "--no-gpg-sign", "-p", base, await git(["write-tree"])], {
      input: message,
    });
    await git(["branch", "--no-track", name, commit]);
  });
}
