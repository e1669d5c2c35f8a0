import { EventEmitter, once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as pause } from "node:timers/promises";
import type { WorkerEvents } from "graphile-worker";
import { isHalted, readState } from "../canary/state.ts";
import { withLedger } from "../ledger/ledger.ts";
import { stateFolderAround } from "../ledger/location.ts";
import { InputError, messageOf } from "../model/errors.ts";
import { withScratch } from "../process/scratch.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Settings } from "../trial/options.ts";
import { idOf, Job, jobFinished } from "./job.ts";
import { Presence } from "./presence.ts";
import { fleetLedger, type Queue, queueStatus, TASK, withQueue } from "./queue.ts";
import { runJob, type Workshop } from "./run-job.ts";

export interface WorkerOptions extends Pick<Settings, "sandbox"> {
  ledger?: string;
  /** End once nothing is waiting or running, or the canary has stopped. */
  drain?: boolean;
  /** Seconds for which this worker may be silent before others take up its job. */
  silence: number;
  log: (text: string) => void;
}

const LONGEST_BEAT_MS = 5000;

/** Runs queued trials, one at a time. It may be killed at any moment. */
export async function work(options: WorkerOptions): Promise<void> {
  const location = fleetLedger(options.ledger);
  if (options.silence < 1) throw new InputError("--silence must be at least a second.");
  // A machine that cannot confine code must not use up the tries of every job in the queue.
  await openSandbox(options.sandbox);
  const stateDir = await stateFolderAround(".");
  await withLedger(location, (ledger) =>
    withQueue(location, (queue) =>
      withScratch((scratch) =>
        serve(queue, { ledger, location, stateDir, scratch, sandbox: options.sandbox }, options),
      ),
    ),
  );
}

async function serve(queue: Queue, workshop: Workshop, { drain, silence, log }: WorkerOptions): Promise<void> {
  const beatMs = Math.min(LONGEST_BEAT_MS, (silence * 1000) / 4);
  const halted = async (): Promise<boolean> => isHalted(await readState(workshop.ledger));
  let presence: Presence | undefined;
  const events = new EventEmitter() as WorkerEvents;
  events.once("pool:create", ({ workerPool }) => {
    presence = new Presence(queue, workerPool.id, silence);
  });
  const runner = await queue.graphile.run({
    ...queue.options,
    events,
    concurrency: 1,
    noHandleSignals: true,
    parsedCronItems: [],
    pollInterval: Math.min(beatMs, 2000),
    // Asked before every job. When the ledger cannot be read, nothing shows that the canary still runs.
    forbiddenFlags: async () => (presence?.isHeld && !(await halted().catch(() => true)) ? null : [TASK]),
    taskList: { [TASK]: (payload) => take(payload, workshop, log) },
  });
  let ended: unknown;
  void runner.promise.then(
    () => (ended = "it shut down"),
    (error: unknown) => (ended = error),
  );

  // The last job's end is what a draining worker waits for.
  const nextBeat = (): Promise<unknown> =>
    drain ? once(events, "job:complete", { signal: AbortSignal.timeout(beatMs) }).catch(() => {}) : pause(beatMs);

  let said = "";
  const announce = (state: string): void => {
    if (state !== said) log((said = state));
  };
  try {
    for (; ended === undefined; await nextBeat()) {
      try {
        for (const dead of (await presence?.beat()) ?? []) log(`Freed the job of ${dead}, which has died`);
        const isStopped = await halted();
        announce(isStopped ? "The canary has stopped, so jobs wait" : `Taking jobs from ${workshop.ledger.name}`);
        if (drain && (isStopped || (await isEmpty(queue)))) return await runner.stop();
      } catch (error) {
        announce(`Cannot reach the database, and will try again: ${messageOf(error)}`);
      }
    }
    throw new InputError(`The queue stopped this worker (${messageOf(ended)}). Start it again.`);
  } finally {
    presence?.leave();
  }
}

async function isEmpty(queue: Queue): Promise<boolean> {
  const { waiting, running } = await queueStatus(queue);
  return waiting + running === 0;
}

async function take(payload: unknown, workshop: Workshop, log: (text: string) => void): Promise<void> {
  const { data: job } = Job.safeParse(payload);
  if (!job) throw new InputError("Another version of Fixtrial queued this job. Update the workers.");
  const id = idOf(job);
  if (await workshop.ledger.has(jobFinished, id)) return;
  log(`Started ${id}`);
  try {
    const { verdict } = await runJob(job, workshop);
    await workshop.ledger.append([jobFinished.entry({ job: id, worker: hostname() }, { once: id })]);
    log(`Finished ${id}: ${verdict}`);
  } catch (error) {
    log(`Failed ${id}: ${messageOf(error)}`);
    throw error;
  }
}
