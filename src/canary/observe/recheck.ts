import { followLine } from "../../git/follow-line.ts";
import type { Repository } from "../../git/repository.ts";
import { fixBetween } from "../../git/resolve-fix.ts";
import { compareScans } from "../../intake/rescan.ts";
import type { Scan } from "../../intake/scan.ts";
import type { Alert } from "../../model/alert.ts";
import type { TrialRecord } from "../../record/record.ts";
import type { Settings } from "../../trial/options.ts";
import { readSubmission } from "../../trial/submission.ts";
import { runTrial } from "../../trial/verify.ts";

export interface Recheck {
  /** The oracle's new record, with the default branch as its fix. */
  replayed: TrialRecord | undefined;
  /** Whether the scan of the default branch reports the alert. Undefined when that is not known. */
  isReported(alert: Alert): boolean | undefined;
}

export interface RecheckOptions extends Pick<Settings, "sandbox" | "progress"> {
  scan: Scan | undefined;
  replay: boolean;
}

/**
 * Tries a recorded trial's alerts again with the default branch as the fix. At the recorded seed the search sends the
 * stored counterexamples again, and it confirms on the old base that they still work there.
 */
export async function recheck(
  repository: Repository,
  record: TrialRecord,
  tip: string,
  { scan, replay, sandbox, progress }: RecheckOptions,
): Promise<Recheck> {
  const fix = await fixBetween(repository, record.revisions.base, tip, "");
  const alerts = record.attempts.map(({ alert }) => alert);
  const exposed = record.attempts.filter(({ baseline_exposed }) => baseline_exposed).map(({ alert }) => alert);
  const trial =
    replay && exposed.length > 0
      ? await runTrial(await readSubmission({ repository, fix, alerts: exposed }), {
          seed: record.seed,
          sandbox,
          progress,
        })
      : undefined;
  const rescan = scan && (await compareScans({ fix, alerts, source: "file", before: null, after: scan }));
  return {
    replayed: trial?.record,
    isReported: (alert) => {
      if (rescan?.alerts[alert.id]?.status === "open") return true;
      return rescan && followLine(fix, alert) ? false : undefined;
    },
  };
}
