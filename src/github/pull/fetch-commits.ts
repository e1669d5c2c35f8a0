import { complaintOf } from "../../git/command.ts";
import type { Repository } from "../../git/repository.ts";
import { InputError } from "../../model/errors.ts";
import type { Server } from "../api/server.ts";

const FETCH = "fetch --quiet --no-tags --no-write-fetch-head --no-auto-gc --no-recurse-submodules".split(" ");

/** Brings the commits that the clone lacks into the state folder. The clone gains no ref, object or credential. */
export async function fetchCommits(clone: Repository, server: Server, name: string, commits: string[]): Promise<void> {
  const found = await Promise.all(commits.map((commit) => clone.findCommit(commit)));
  const missing = [...new Set(commits.filter((_, index) => !found[index]))];
  if (missing.length === 0) return;

  // The token travels in git's environment, which unlike its arguments is hidden from other users.
  // The empty value clears a header that actions/checkout has left, since GitHub refuses two.
  const header = `http.${server.web}/.extraheader`;
  const credential = Buffer.from(`x-access-token:${server.token}`).toString("base64");
  const login = server.token ? ["-c", `${header}=`, `--config-env=${header}=FIXTRIAL_GIT_LOGIN`] : [];
  const env = { FIXTRIAL_GIT_LOGIN: `Authorization: Basic ${credential}` };

  clone.usePrivateObjects();
  const fetched = await clone.tryGit([...login, ...FETCH, `${server.web}/${name}.git`, ...missing], { env });
  if (fetched.code !== 0) {
    throw new InputError(
      `Cannot fetch ${missing.map((commit) => commit.slice(0, 10)).join(", ")} from ${name} (${complaintOf(fetched)}). The token needs contents: read; or fetch them into the clone yourself.`,
    );
  }
}
