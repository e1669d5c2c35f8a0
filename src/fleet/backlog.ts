import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { complaintOf, runGit } from "../git/command.ts";
import { openRepository } from "../git/repository.ts";
import { MAX_SCAN_MEGABYTES, readScan } from "../intake/read-scan.ts";
import { Cells } from "../ledger/import/cells.ts";
import { readRows } from "../ledger/import/rows.ts";
import { describeLocation } from "../ledger/location.ts";
import { nameInAddress, repositoryName } from "../ledger/repository-name.ts";
import { sha256 } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import { readInputFile } from "../process/input-file.ts";
import type { Job } from "./job.ts";

export interface Backlog {
  jobs: Job[];
  documents: string[];
}

interface Source {
  address: string;
  name: string;
  commit(revision: string): Promise<string>;
}

/** Reads a list of fixes, and pins each to commits and to the content of its files. Paths start at the list. */
export async function readBacklog(file: string): Promise<Backlog> {
  const rows = await readRows(file, { items: "fixes", keyColumn: "repo" });
  if (rows.length === 0) throw new InputError(`${file} lists no fixes. Check that it is the right file.`);
  const folder = dirname(file);
  const sourceFor = once((repo) => sourceOf(repo, folder));
  const documents: string[] = [];
  const store = once((path) => {
    const content = readInputFile(path, "file", MAX_SCAN_MEGABYTES).toString("base64");
    documents.push(content);
    return sha256(content);
  });
  // A scan that cannot be read is refused here, not on every worker in turn.
  const storeScan = once((path) => readScan(path) && store(path));

  const jobs: Job[] = [];
  for (const row of rows) {
    const cells = new Cells(row);
    const stored = (column: string, keep: (path: string) => string): string | undefined => {
      const path = cells.text(column);
      return path && keep(resolve(folder, path));
    };
    try {
      const files = {
        patch: stored("patch", store),
        alerts: stored("alerts", storeScan),
        rescan: stored("rescan", storeScan),
      };
      jobs.push(await jobIn(cells, await sourceFor(cells.required("repo")), files));
    } catch (error) {
      if (!(error instanceof InputError) || error.message.startsWith(row.where)) throw error;
      throw new InputError(`${row.where}: ${error.message}`);
    }
  }
  return { jobs, documents };
}

async function jobIn(cells: Cells, source: Source, files: Job["files"]): Promise<Job> {
  const head = cells.text("head");
  const base = cells.text("base") ?? (head ? undefined : "HEAD");
  const alert = cells.list("alert");
  const cwe = cells.list("cwe").map((text) => Number(text.replace(/^cwe-?/i, "")));
  if (Boolean(head) === Boolean(files.patch)) throw cells.refuse("the fix must be given as either head or patch");
  if (!files.alerts && alert.length === 0) throw cells.refuse("there is no scan under alerts, and no alert");
  if (!cwe.every(Number.isSafeInteger)) throw cells.refuse("cwe must be a number, such as 22");
  return {
    version: 1,
    address: source.address,
    repositoryName: cells.text("repository_name") ?? source.name,
    base: base && (await source.commit(base)),
    head: head && (await source.commit(head)),
    files,
    alert,
    cwe,
    fixer: cells.text("fixer"),
    tier: cells.text("tier"),
    pullRequest: cells.identifier("pull_request"),
  };
}

async function sourceOf(repo: string, folder: string): Promise<Source> {
  if (existsSync(resolve(folder, repo)) || !repo.includes(":")) {
    const repository = await openRepository(resolve(folder, repo));
    return {
      address: repository.root,
      name: await repositoryName(repository),
      commit: (rev) => repository.commit(rev),
    };
  }
  if (/^https?:\/\/[^/]*@/i.test(repo)) {
    throw new InputError(
      "The address holds a credential, which the queue would store. Give workers a git credential helper.",
    );
  }
  const listing = await runGit(folder, ["ls-remote", "--", repo]);
  if (listing.code !== 0) throw new InputError(`Cannot read ${describeLocation(repo)}: ${complaintOf(listing)}`);
  const refs = new Map(
    Array.from(listing.stdout.toString().matchAll(/^(\w+)\t(.+)$/gm), ([, hash, ref]) => [ref, hash]),
  );
  const commit = async (revision: string): Promise<string> => {
    const names = ["", "refs/", "refs/heads/", "refs/tags/"].map((prefix) => prefix + revision);
    const found = names.map((name) => refs.get(`${name}^{}`) ?? refs.get(name)).find(Boolean);
    if (found ?? /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(revision)) return found ?? revision;
    throw new InputError(`${describeLocation(repo)} has no ref ${revision}. Give a branch, a tag or a full hash.`);
  };
  return { address: repo, name: nameInAddress(repo), commit };
}

function once<T>(make: (key: string) => T): (key: string) => T {
  const made = new Map<string, T>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as T;
  };
}
