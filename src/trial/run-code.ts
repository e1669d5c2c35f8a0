import { join } from "node:path";
import { startChecks } from "../ecosystems/checks.ts";
import type { Fix } from "../model/fix.ts";
import type { Observations } from "../model/observations.ts";
import { withScratch } from "../process/scratch.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Bench } from "./bench.ts";
import { DEFAULT_SEED, type Settings } from "./options.ts";
import { oracleMethodFor } from "./oracle-method.ts";
import { runScanner } from "./scanner.ts";
import type { Submission } from "./submission.ts";

export interface Run {
  observations: Observations;
  /** Null when nothing had to run. */
  isolation: Sandbox["isolation"] | null;
}

/** The second stage: adds to what reading showed all that running both revisions shows. */
export async function runCode(submission: Submission, read: Observations, settings: Settings): Promise<Run> {
  const { fix, alerts } = submission;
  if (!fix || alerts.every((alert) => oracleMethodFor(alert) === "permissions"))
    return { observations: read, isolation: null };
  const sandbox = await openSandbox(settings.sandbox);
  const observations = await withScratch((scratch) =>
    observe({ ...submission, fix }, read, settings, { sandbox, scratch }),
  );
  return { observations, isolation: sandbox.isolation };
}

async function observe(
  { repository, fix, alerts, config }: Submission & { fix: Fix },
  read: Observations,
  { seed = DEFAULT_SEED, progress }: Settings,
  { sandbox, scratch }: Pick<Bench, "sandbox" | "scratch">,
): Promise<Observations> {
  const { observed, ...programs } = startChecks({
    sandbox,
    fix,
    checkout: repository.root,
    stateDir: repository.stateDir,
    scratch: join(scratch, "checks"),
    alertFiles: alerts.map(({ file }) => file),
    commands: config.commands,
    progress,
  });
  const bench: Bench = { fix, sandbox, scratch, seed, progress, ...programs };
  const [checks, rescan] = await Promise.all([
    observed,
    read.rescan ?? (config.scanner ? runScanner(config.scanner, alerts, bench) : null),
  ]);
  return { ...read, checks, rescan };
}
