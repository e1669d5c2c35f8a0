import * as z from "zod";
import { InputError } from "../../model/errors.ts";
import type { GitHub } from "../api/client.ts";
import { Sha } from "../api/pulls.ts";
import type { Environment } from "../api/server.ts";
import { incomplete, type Outcome } from "../publish/outcome.ts";
import { NoClaim } from "../pull/claimed-alerts.ts";
import { type PullOptions, verifyPull } from "../pull/verify-pull.ts";
import { saveOutcome } from "./artifact.ts";
import { EventRepository, readEvent, reportToJob } from "./job.ts";

const PullRequestEvent = z.object({
  repository: EventRepository,
  pull_request: z.object({ number: z.int(), head: z.object({ sha: Sha }) }),
});

/** The job that runs the fix's code. It writes nothing to GitHub, and leaves an outcome in `folder` however it ends. */
export async function verifyStep(
  github: GitHub,
  job: Environment,
  options: PullOptions & { folder: string },
): Promise<Outcome> {
  const { repository, pull_request } = readEvent(job, "pull_request", PullRequestEvent);
  const address = { repository: repository.full_name, number: pull_request.number };
  const head = pull_request.head.sha;
  const outcome = await verifyPull(github, address, { ...options, head, published: true, ledger: false }).then(
    ({ record }) => record,
    (error: unknown): Outcome => {
      if (!(error instanceof InputError)) throw error;
      return error instanceof NoClaim ? { untried: "no_claim", reason: error.message } : incomplete(error.message);
    },
  );
  await saveOutcome(outcome, options.folder);
  await reportToJob(job, outcome, head);
  return outcome;
}
