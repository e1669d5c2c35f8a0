import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { complaintOf, runGit } from "../git/command.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { sha256 } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import type { Settings } from "../trial/options.ts";
import { type Verification, verify } from "../trial/verify.ts";
import { idOf, type Job } from "./job.ts";

/** What a worker brings to each of its jobs. */
export interface Workshop extends Pick<Settings, "sandbox"> {
  ledger: Ledger;
  location: string;
  stateDir: string;
  /** This worker's alone. */
  scratch: string;
}

/** Every run of a job appends under the same keys, so however many workers finish it, it is recorded once. */
export async function runJob(
  job: Job,
  { ledger, location, stateDir, scratch, sandbox }: Workshop,
): Promise<Verification> {
  const { base, head, alert, cwe, repositoryName, fixer, tier, pullRequest } = job;
  const unpack = async (kind: keyof Job["files"]): Promise<string | undefined> => {
    const name = job.files[kind];
    if (name === undefined) return undefined;
    const content = await ledger.document(name);
    if (content === undefined) throw new InputError(`The ledger lacks the job's ${kind}. Enqueue it again.`);
    await writeFile(join(scratch, kind), content, "base64");
    return join(scratch, kind);
  };
  const files = { patch: await unpack("patch"), alerts: await unpack("alerts"), rescan: await unpack("rescan") };
  const repo = await fetchInto(join(scratch, "clone"), job);
  const account = { ledger: location, run: idOf(job), repositoryName, fixer, tier, pullRequest };
  return verify({ repo, stateDir, base, head, alert, cwe, sandbox, ...files, ...account });
}

/** Keeps only the latest repository: a backlog's jobs come by repository, and an organisation would fill the disk. */
async function fetchInto(clones: string, { address, base, head }: Job): Promise<string> {
  const folder = join(clones, sha256(address).slice(0, 16));
  if (!existsSync(folder)) {
    await rm(clones, { recursive: true, force: true });
    await mkdir(folder, { recursive: true });
    const format = (head ?? base)?.length === 64 ? ["--object-format=sha256"] : [];
    await runGit(folder, ["init", "--quiet", "--bare", "--template=", "--initial-branch=main", ...format]);
  }
  const wanted = [`+${base ?? "HEAD"}:refs/heads/main`, ...(head ? [`+${head}:refs/heads/fix`] : [])];
  const fetched = await runGit(folder, ["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--", address, ...wanted]);
  if (fetched.code === 0) return folder;
  throw new InputError(`Cannot fetch ${address}: ${complaintOf(fetched)}. Check that this worker can read it.`);
}
