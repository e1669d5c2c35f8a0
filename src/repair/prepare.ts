import { openRepository, type Repository } from "../git/repository.ts";
import { readConfig } from "../intake/config.ts";
import { selectAlerts } from "../intake/select-alerts.ts";
import { withLedger } from "../ledger/ledger.ts";
import { locateLedger } from "../ledger/location.ts";
import { repositoryName } from "../ledger/repository-name.ts";
import { InputError } from "../model/errors.ts";
import type { Snapshot } from "../model/fix.ts";
import { findFunction } from "../review/rules/pure-function.ts";
import { openSandbox } from "../sandbox/open.ts";
import { admit } from "../trial/account.ts";
import { checkBranchIsFree } from "./branch.ts";
import type { RepairOptions } from "./options.ts";
import type { Task } from "./prompt.ts";

export interface Prepared {
  repository: Repository;
  /** As the ledger knows it. */
  name: string;
  base: Snapshot;
  task: Task;
  ledger: string | undefined;
}

/** A fix for more alerts than this is too large to review. */
const MAX_ALERTS = 10;

/** Everything that can refuse a run does so here, before the agent has cost anything. */
export async function prepare(options: RepairOptions): Promise<Prepared> {
  const repository = await openRepository(options.repo ?? ".", options.stateDir);
  const base = repository.snapshot(await repository.commit(options.base ?? "HEAD"));
  const task = await taskFor(repository, base, options);
  if (options.branch !== undefined) await checkBranchIsFree(repository, options.branch);
  await openSandbox(options.sandbox);

  const name = options.repositoryName ?? (await repositoryName(repository));
  if (options.ledger === false) return { repository, name, base, task, ledger: undefined };
  const ledger = await locateLedger({ ledger: options.ledger, stateDir: repository.stateDir }, "write");
  await withLedger(ledger, (opened) => admit(opened, name, task.alerts));
  return { repository, name, base, task, ledger };
}

async function taskFor(repository: Repository, base: Snapshot, options: RepairOptions): Promise<Task> {
  const { alerts: scan, alert: names, cwe } = options;
  const { alerts } = await selectAlerts({ repository, base, changes: null, scan, names, cwe });
  if (alerts.length > MAX_ALERTS) {
    throw new InputError(
      `One fix can be for at most ${MAX_ALERTS} alerts, and these are ${alerts.length}. Choose with --alert FILE:LINE.`,
    );
  }
  const config = await readConfig(base);
  const pureFunction = options.pureFunction ?? config.pure_function;
  if (pureFunction !== undefined && !(await findFunction(base, pureFunction))) {
    throw new InputError(
      `The pure function ${pureFunction} is not in the base revision, or is there twice. Write FILE:NAME, as in src/access.py:can_read.`,
    );
  }
  return { alerts, forbiddenPaths: config.forbidden_paths, pureFunction };
}
