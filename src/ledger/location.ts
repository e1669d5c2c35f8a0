import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { openRepository } from "../git/repository.ts";
import { makeStateFolder, stateFolderOf } from "../git/state-folder.ts";
import { InputError } from "../model/errors.ts";

export interface LedgerOptions {
  /** A SQLite file or a PostgreSQL URL. Defaults to `FIXTRIAL_LEDGER`, then to `ledger.db` in the state folder. */
  ledger?: string;
  repo?: string;
  stateDir?: string;
}

const SCHEME = /^([a-z][\w+.-]+):\/\//i;

export function isPostgres(location: string): boolean {
  return /^postgres(ql)?:\/\//i.test(location);
}

/** Where the ledger is. For reading, one that does not exist yet is an empty one, and nothing is created. */
export async function locateLedger(options: LedgerOptions, use: "read" | "write"): Promise<string> {
  const named = options.ledger || process.env.FIXTRIAL_LEDGER;
  if (named) return checked(named, use);
  const stateDir = options.stateDir ?? (await stateFolderAround(options.repo ?? "."));
  const file = resolve(stateDir, "ledger.db");
  if (existsSync(file)) return file;
  return use === "read" ? ":memory:" : join(makeStateFolder(resolve(stateDir)), "ledger.db");
}

function checked(named: string, use: "read" | "write"): string {
  if (isPostgres(named)) return named;
  const scheme = SCHEME.exec(named)?.[1];
  if (scheme) throw new InputError(`A ledger cannot be at a ${scheme}:// address. Give a file or a postgres:// URL.`);
  if (use === "read" && !existsSync(named)) throw new InputError(`There is no ledger ${named}. Check the path.`);
  return resolve(named);
}

/** A ledger can be kept outside any repository, as for a whole organisation. */
export async function stateFolderAround(dir: string): Promise<string> {
  try {
    return (await openRepository(dir)).stateDir;
  } catch (error) {
    if (!existsSync(dir)) throw error;
    return stateFolderOf(dir);
  }
}

/** An address without the user, password and query, any of which may be secret. */
export function describeLocation(location: string): string {
  return SCHEME.test(location) ? location.replace(/\/\/.*@/s, "//").replace(/\?.*/s, "") : location;
}
