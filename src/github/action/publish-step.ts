import * as z from "zod";
import { withLedger } from "../../ledger/ledger.ts";
import { locateLedger } from "../../ledger/location.ts";
import { appendTrial } from "../../ledger/trial-entries.ts";
import type { TrialRecord } from "../../record/record.ts";
import type { GitHub } from "../api/client.ts";
import { type Pull, pullPath, readPull, Sha } from "../api/pulls.ts";
import type { Environment } from "../api/server.ts";
import { incomplete, type Outcome } from "../publish/outcome.ts";
import { planPublication, type PublishOptions } from "../publish/publish.ts";
import { fixerOf } from "../pull/verify-pull.ts";
import type { Write, WritePlan } from "../writes.ts";
import { downloadOutcome } from "./artifact.ts";
import { EventRepository, readEvent, reportToJob } from "./job.ts";

const WorkflowRun = z.object({
  id: z.number(),
  event: z.string(),
  path: z.string(),
  conclusion: z.string().nullable(),
  head_sha: Sha,
  head_branch: z.string().nullable(),
  head_repository: EventRepository.nullable(),
});
type WorkflowRun = z.infer<typeof WorkflowRun>;
const WorkflowRunEvent = z.object({ repository: EventRepository, workflow_run: WorkflowRun });

const ListedPull = z.object({ number: z.int(), state: z.string(), head: z.object({ sha: z.string() }) });
const ChangedFile = z.object({ filename: z.string() });

/** The job that may write. It runs from the default branch, and takes the pull request and the commit from GitHub alone. */
export async function publishStep(
  github: GitHub,
  job: Environment,
  options: PublishOptions & { ledger?: string },
): Promise<WritePlan> {
  const { repository, workflow_run: run } = readEvent(job, "workflow_run", WorkflowRunEvent);
  const pull = await pullOf(github, repository.full_name, run);
  if (!pull) return { writes: [], remarks: ["The run belongs to no pull request, so there is nothing to publish."] };

  const given: Outcome = (await mayHaveRewritten(github, pull, run.path))
    ? incomplete(
        `The pull request may change ${run.path}, which ran its trial, so that run shows nothing. Run fixtrial verify --pr yourself.`,
      )
    : await downloadOutcome(github, pull.repository, run.id);
  const interrupted = run.conclusion === "cancelled" || run.conclusion === "action_required";
  const { outcome, writes, remarks } = planPublication(github, pull, given, {
    ...options,
    head: run.head_sha,
    interrupted,
  });
  await reportToJob(job, outcome, run.head_sha);

  // A push that overtakes a trial is routine, and in the ledger it would stop the canary.
  const counts = !("untried" in outcome) && run.head_sha === pull.head.sha && outcome.revisions.head === run.head_sha;
  return { remarks, writes: options.ledger && counts ? [...writes, entry(options.ledger, pull, outcome)] : writes };
}

/** The event lists no pull request when it comes from a fork, so it is found by its branch. */
async function pullOf(github: GitHub, repository: string, run: WorkflowRun): Promise<Pull | undefined> {
  if (run.event !== "pull_request" || !run.head_repository) return undefined;
  const head = `${run.head_repository.full_name.split("/")[0]}:${run.head_branch}`;
  const pulls = await github.list(`/repos/${repository}/pulls`, ListedPull, { head, state: "all" });
  const tried = pulls.filter((pull) => pull.head.sha === run.head_sha);
  const candidates = tried.length > 0 ? tried : pulls;
  const found = candidates.find(({ state }) => state === "open") ?? candidates[0];
  return found && readPull(github, { repository, number: found.number });
}

/** On `pull_request` the workflow comes from the pull request, which could make it upload any record. */
async function mayHaveRewritten(github: GitHub, pull: Pull, workflow: string): Promise<boolean> {
  const files = await github.list(`${pullPath(pull)}/files`, ChangedFile);
  // GitHub lists 3,000 files at most. It may give a workflow's path with its ref, as `FILE@main`.
  return files.length < pull.changed_files || files.some(({ filename }) => `${workflow}@`.startsWith(`${filename}@`));
}

function entry(ledger: string, pull: Pull, record: TrialRecord): Write {
  const context = { repository: pull.repository, pull_request: String(pull.number), fixer: fixerOf(pull) };
  return {
    what: "Append the trial to the ledger",
    run: async () => withLedger(await locateLedger({ ledger }, "write"), (open) => appendTrial(open, record, context)),
  };
}
