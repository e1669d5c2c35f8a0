import { resumption, rollback } from "../ledger/events.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { stanceOf, type Tracked } from "../ledger/tracked.ts";
import { InputError } from "../model/errors.ts";
import { readEvidence } from "./report/members.ts";
import { isHalted, readState } from "./state.ts";

interface Signature {
  by: string;
  reason: string;
}

export interface RolledBack {
  /** Open candidates, which can no longer be approved. */
  frozen: Tracked[];
  /** For a person to review. Nothing is reverted. */
  merged: Tracked[];
  /** The ledger's head, which pins the evidence as it stands. */
  head: string;
}

/** Covers every attempt on the cohort since the plan, whoever made it. Rolling back again brings the lists up to date. */
export async function rollBack(ledger: Ledger, signature: Signature): Promise<RolledBack> {
  const { canary, attempts } = await readEvidence(ledger);
  if (!canary) throw new InputError("There is no canary to roll back. fixtrial canary plan starts one.");
  const candidates = attempts.filter(
    ({ seq, alert, attempt }) =>
      seq > canary.seq && canary.cohort.has(alert) && attempt.outcome.generated && !attempt.provisional,
  );
  const merged = candidates.filter(({ merge }) => merge);
  const frozen = candidates.filter((tracked) => !tracked.merge && stanceOf(tracked) !== "rejected");
  const alerts = [...canary.cohort.keys()];
  await ledger.append([rollback.entry({ ...signature, alerts, frozen: idsOf(frozen), merged: idsOf(merged) })]);
  return { frozen, merged, head: (await ledger.tip()).head };
}

/** Lifts the stop. A class that has failed a gate stays stopped for the rest of its canary. */
export async function resume(ledger: Ledger, signature: Signature): Promise<void> {
  if (!isHalted(await readState(ledger)))
    throw new InputError("The canary is not stopped, so there is nothing to resume.");
  await ledger.append([resumption.entry(signature)]);
}

function idsOf(attempts: Tracked[]): string[] {
  return attempts.map(({ attempt }) => attempt.attempt_id);
}
