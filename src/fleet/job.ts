import * as z from "zod";
import { defineEvent } from "../ledger/event.ts";
import { digestOf } from "../model/digest.ts";

const Commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

/** One trial, pinned so that it means the same on every machine. It names no command and no isolation. */
export const Job = z.object({
  version: z.literal(1),
  /** What `git fetch` is given. */
  address: z.string(),
  repositoryName: z.string(),
  base: Commit.optional(),
  head: Commit.optional(),
  /** Documents in the ledger, in base 64, since workers share no files. */
  files: z.object({ patch: z.string().optional(), alerts: z.string().optional(), rescan: z.string().optional() }),
  alert: z.array(z.string()),
  cwe: z.array(z.int()),
  fixer: z.string().optional(),
  tier: z.string().optional(),
  pullRequest: z.string().optional(),
  /** Tells a deliberate second run from the first. */
  again: z.string().optional(),
});
export type Job = z.infer<typeof Job>;

export const jobFinished = defineEvent("job", z.object({ job: z.string(), worker: z.string() }));

export function idOf(job: Job): string {
  return `${job.repositoryName}@${digestOf(job).slice(0, 20)}`;
}
