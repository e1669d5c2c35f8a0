import * as z from "zod";
import { Policy } from "../judge/policy.ts";
import { Attempt, Verdict } from "../model/attempt.ts";
import { digestOf } from "../model/digest.ts";
import { Observations } from "../model/observations.ts";

export const RECORD_VERSION = 1;

/** A record's revisions are passed to git, so they can be nothing but hashes. */
const Commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

/** The commit that last wrote an alert's line. The weakness has been in the history at least since then. */
export const Introduction = z.object({ alert_id: z.string(), commit: Commit, date: z.string(), subject: z.string() });
export type Introduction = z.infer<typeof Introduction>;

export const RecordedFix = z.object({
  patch: z.string().describe("The fix as a patch against base, with secrets masked."),
  patch_is_exact: z
    .boolean()
    .describe(
      "False when the patch was masked, left out for its size or is not UTF-8, so that it cannot rebuild the fix.",
    ),
  description: z.string(),
});
export type RecordedFix = z.infer<typeof RecordedFix>;

export const TrialRecord = z
  .object({
    version: z.literal(RECORD_VERSION),
    created_at: z.iso.datetime(),
    verdict: Verdict.describe("The worst of the attempts' verdicts."),
    attempts: z.array(Attempt).min(1).describe("One for each alert."),
    repository: z.string().optional().describe("`owner/name` from the clone's origin, or else its folder's name."),
    revisions: z
      .object({ base: Commit, head: Commit.nullable() })
      .describe("`head` is null when the fix is not a commit of the repository."),
    fix: RecordedFix,
    introductions: z
      .array(Introduction)
      .describe("The commit that last wrote each alert's line. A fix does not undo what was disclosed since."),
    notes: z.array(z.string()).describe("What the reader should know of how the fix and its alerts were chosen."),
    environment: z.object({
      isolation: z.enum(["bubblewrap", "none"]).nullable().describe("Null when no project code ran."),
      platform: z.string(),
      tools: z.record(z.string(), z.string()),
      mounts: z
        .object({ offline: z.array(z.string()), online: z.array(z.string()) })
        .optional()
        .describe(
          "What the sandbox showed of the machine: to project code, and to the downloads, which alone have the network.",
        ),
    }),
    seed: z
      .int()
      .nonnegative()
      .describe("Chooses the markers. It is random unless given, so that no fix can single them out."),
    held_out: z.boolean().optional().describe("True for a draft, which met only part of the variants."),
    pure_function: z.string().optional().describe("The one function that the fix was allowed to change."),
    budget_seconds: z.number().nonnegative().nullable(),
    configuration_digest: z.string(),
    policy: Policy.describe("The repair rates that routed the alerts."),
    observations: Observations.describe(
      "All that the judge saw: findings, steps, test cases, the rescan, coverage, and each counterexample with both outputs.",
    ),
    digest: z
      .string()
      .describe(
        "SHA-256 of the rest, with keys sorted. It shows an edit; only a signature shows who wrote the record.",
      ),
  })
  .meta({ title: "Fixtrial record" });
export type TrialRecord = z.infer<typeof TrialRecord>;

export function sealRecord(content: Omit<TrialRecord, "digest">): TrialRecord {
  return { ...content, digest: digestOf(content) };
}

export function isSealed({ digest, ...content }: { digest: string }): boolean {
  return digest === digestOf(content);
}

export function recordSchema(): object {
  return z.toJSONSchema(TrialRecord);
}
