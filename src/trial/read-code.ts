import type { Alert } from "../model/alert.ts";
import { digestOf } from "../model/digest.ts";
import type { Fix } from "../model/fix.ts";
import type { AlertObservations, Observations } from "../model/observations.ts";
import { reviewAlert } from "../review/alert.ts";
import { reviewDiff } from "../review/diff.ts";
import { oracleMethodFor } from "./oracle-method.ts";
import type { Submission } from "./submission.ts";

/** The first stage of every trial: all that can be seen without running project code. */
export async function readCode(submission: Submission, depth: Observations["depth"]): Promise<Observations> {
  const { base, fix, obstacle, alerts, config, rescan, pureFunction } = submission;
  const [fix_digest, diff, seen] = await Promise.all([
    digestOfFix(submission),
    fix && reviewDiff(fix, alerts, { forbiddenPaths: config.forbidden_paths, pureFunction }),
    Promise.all(
      alerts.map(async (alert) => (fix ? readAlert(fix, alert, submission) : { alert, review: null, oracle: null })),
    ),
  ]);
  return { depth, base_revision: base.revision, fix_digest, obstacle, diff, checks: null, rescan, alerts: seen };
}

async function readAlert(fix: Fix, alert: Alert, { config }: Submission): Promise<AlertObservations> {
  const review = await reviewAlert(fix, alert);
  const method = oracleMethodFor(alert, config);
  if (method === "checkouts") {
    const { analyseCheckouts } = await import("../review/workflows/checkouts.ts");
    return { alert, review, oracle: await analyseCheckouts(fix, alert, config.action_scopes) };
  }
  if (method !== "permissions") return { alert, review, oracle: null };
  const { analysePermissions } = await import("../review/workflows/permissions.ts");
  return { alert, review, oracle: await analysePermissions(fix, alert, config.action_scopes) };
}

/** Head's tree, which is the same whether the fix came as a commit, a patch or the working tree. */
async function digestOfFix({ repository, fix, head, refusedPatch }: Submission): Promise<string> {
  if (!fix) return digestOf([head, refusedPatch]);
  return (await repository.git(["rev-parse", `${fix.head.revision}^{tree}`])).trim();
}
