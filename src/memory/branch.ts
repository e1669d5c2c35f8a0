import { openRepository, type Repository } from "../git/repository.ts";
import { type Config, readConfig } from "../intake/config.ts";
import type { Snapshot } from "../model/fix.ts";
import { Codebase } from "../review/flow/codebase.ts";
import type { NamedFix, Settings } from "../trial/options.ts";
import { type Recollection, recollect } from "./recollection.ts";

export interface MemoryOptions extends Pick<NamedFix, "repo" | "stateDir">, Pick<Settings, "sandbox" | "progress"> {
  /** The revision that facts are tested against. Defaults to `HEAD`. */
  rev?: string;
  /** A SQLite file or a PostgreSQL URL. Defaults to `FIXTRIAL_LEDGER`, then to the state folder. */
  ledger?: string;
}

/** One revision of a repository, with all that the memory commands know of it. */
export interface Branch {
  repository: Repository;
  snapshot: Snapshot;
  codebase: Codebase;
  config: Config;
  recollection: Recollection;
  options: MemoryOptions;
}

export async function openBranch(options: MemoryOptions): Promise<Branch> {
  const repository = await openRepository(options.repo ?? ".", options.stateDir);
  const snapshot = repository.snapshot(await repository.commit(options.rev ?? "HEAD"));
  const [codebase, config, recollection] = await Promise.all([
    Codebase.whole(snapshot),
    readConfig(snapshot),
    recollect(repository, options.ledger),
  ]);
  return { repository, snapshot, codebase, config, recollection, options };
}
