import { randomUUID } from "node:crypto";
import { readState, refuseIfHalted } from "../canary/state.ts";
import { withLedger } from "../ledger/ledger.ts";
import { readBacklog } from "./backlog.ts";
import { idOf, jobFinished } from "./job.ts";
import { fleetLedger, TASK, withQueue } from "./queue.ts";

/** The library waits longer after each: about a minute and a half in all. */
const TRIES = 5;

export interface Enqueued {
  queued: number;
  /** Left out, because a worker has finished them. */
  finished: number;
}

/** All of the backlog or none of it. Enqueueing it again adds no second job, and gives failed jobs new tries. */
export async function enqueue(file: string, options: { ledger?: string; again?: boolean } = {}): Promise<Enqueued> {
  const location = fleetLedger(options.ledger);
  return withLedger(location, async (ledger) => {
    refuseIfHalted(await readState(ledger), "no trials are queued");
    const backlog = await readBacklog(file);
    const again = options.again ? randomUUID() : undefined;
    const jobs = new Map(backlog.jobs.map((job) => [idOf({ ...job, again }), { ...job, again }]));
    const finished = new Set((await ledger.read(jobFinished)).map(({ body }) => body.job));
    const specs = [...jobs]
      .filter(([id]) => !finished.has(id))
      .map(([jobKey, payload]) => ({ identifier: TASK, payload, jobKey, maxAttempts: TRIES, flags: [TASK] }));

    await ledger.append([], backlog.documents);
    await withQueue(location, async ({ graphile, options }) => {
      const utilities = await graphile.makeWorkerUtils(options);
      try {
        if (specs.length > 0) await utilities.addJobs(specs);
      } finally {
        await utilities.release();
      }
    });
    return { queued: specs.length, finished: jobs.size - specs.length };
  });
}
