import { join } from "node:path";
import { startChecks } from "../ecosystems/checks.ts";
import type { Alert, Place } from "../model/alert.ts";
import type { Checks } from "../model/checks.ts";
import { messageOf } from "../model/errors.ts";
import type { Fix } from "../model/fix.ts";
import type { Rescan } from "../model/observations.ts";
import { blankObservation, type OracleObservation } from "../model/oracle.ts";
import { planOracle } from "../oracle/plan.ts";
import { runOracle } from "../oracle/run.ts";
import { withScratch } from "../process/scratch.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { runScanner } from "./scanner.ts";
import type { Submission } from "./submission.ts";

/** What stays the same for every run of one trial. */
export interface Bench extends Pick<Submission, "repository" | "config" | "alerts"> {
  fix: Fix;
  sandbox: Sandbox;
  seed: number;
  hasTime: () => boolean;
  progress?: (text: string) => void;
}

export interface Target {
  alert: Alert;
  siblings: Place[];
}

interface Results {
  checks: Checks;
  /** One for each target. */
  oracles: (OracleObservation | null)[];
  rescan: Rescan | null;
}

/** Installs and builds each revision once. The tests, the search and the scanner then work on them side by side. */
export function runRevisions(bench: Bench, targets: Target[], scanner?: string): Promise<Results> {
  const { repository, config, alerts, fix, sandbox, seed, hasTime, progress } = bench;
  return withScratch(async (scratch) => {
    const plan = await planOracle({ fix, targets, scratch: join(scratch, "oracle"), seed });
    progress?.("Preparing both revisions");
    const { observed, ...programs } = startChecks({
      sandbox,
      fix,
      checkout: repository.root,
      stateDir: repository.stateDir,
      scratch: join(scratch, "checks"),
      alertFiles: targets.map(({ alert }) => alert.file),
      recording: plan.recording,
      commands: config.commands,
      progress,
    });
    const stages = [
      observed,
      runOracle(plan, { sandbox, ...programs, hasTime, progress }).catch((error) => targets.map(() => crashed(error))),
      scanner === undefined
        ? Promise.resolve(null)
        : runScanner(scanner, { fix, alerts, sandbox, scratch, progress, ...programs }),
    ] as const;
    // Even after a fault, the workspaces must outlast whatever still runs in them.
    await Promise.allSettled(stages);
    const [checks, oracles, rescan] = await Promise.all(stages);
    return { checks, oracles, rescan };
  });
}

/** A fault in the search must not hide what the diff and the tests show. */
function crashed(error: unknown): OracleObservation {
  const reason = `The search stopped on an error in Fixtrial: ${messageOf(error)}`;
  return {
    ...blankObservation("search"),
    gaps: [{ kind: "broken", reason, next_step: "Report it, with this record." }],
  };
}
