import { judge } from "../judge/judge.ts";
import { policyWith } from "../judge/policy.ts";
import { repositoryName } from "../ledger/repository-name.ts";
import type { Attempt, Verdict } from "../model/attempt.ts";
import { digestOf } from "../model/digest.ts";
import { maskValue } from "../record/mask.ts";
import { RECORD_VERSION, sealRecord, type TrialRecord } from "../record/record.ts";
import { FIXED_SEED, type Settings } from "./options.ts";
import { recordFix } from "./recorded-fix.ts";
import type { Submission } from "./submission.ts";

export interface Trial {
  verdict: Verdict;
  attempts: Attempt[];
  record: TrialRecord;
}

type Evidence = Pick<TrialRecord, "observations" | "environment" | "introductions">;

/** Secrets are masked before the judge reads anything, so no reason can quote one and judging the record again agrees. */
export async function conclude(submission: Submission, evidence: Evidence, settings: Settings): Promise<Trial> {
  const { observations, environment, introductions } = maskValue(evidence);
  const policy = policyWith(settings.repairRates);
  const { verdict, attempts } = judge(observations, policy);
  const record = sealRecord({
    version: RECORD_VERSION,
    created_at: new Date().toISOString(),
    verdict,
    attempts,
    repository: await repositoryName(submission.repository),
    revisions: { base: submission.base.revision, head: submission.head },
    fix: await recordFix(submission),
    introductions,
    notes: submission.notes,
    environment,
    seed: settings.seed ?? FIXED_SEED,
    held_out: settings.holdOut,
    pure_function: submission.pureFunction,
    budget_seconds: settings.budget ?? null,
    configuration_digest: digestOf(submission.config),
    policy,
    observations,
  });
  return { verdict, attempts, record };
}
