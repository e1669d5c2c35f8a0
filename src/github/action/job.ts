import { appendFile } from "node:fs/promises";
import * as z from "zod";
import { InputError } from "../../model/errors.ts";
import { readInputFile } from "../../process/input-file.ts";
import type { Environment } from "../api/server.ts";
import { LIMITS, messageFor } from "../publish/message.ts";
import { type Outcome, verdictOf } from "../publish/outcome.ts";

export const EventRepository = z.object({ full_name: z.string() });

/** The payload of the event that started the job, which has to be the one named. */
export function readEvent<T>(job: Environment, name: string, schema: z.ZodType<T>): T {
  const { GITHUB_EVENT_NAME: actual, GITHUB_EVENT_PATH: file } = job;
  if (actual !== name || !file) {
    throw new InputError(
      `This step runs only in a workflow on ${name}, not on ${actual || "a plain shell"}, which keeps the fix's code away from write tokens. fixtrial init --github writes such workflows.`,
    );
  }
  const parsed = schema.safeParse(JSON.parse(readInputFile(file, "event", 32).toString()));
  if (!parsed.success) throw new InputError(`${file} is not a ${name} event. Leave GITHUB_EVENT_PATH to the runner.`);
  return parsed.data;
}

/** Writes the job summary and the step's `verdict` output. */
export async function reportToJob(job: Environment, outcome: Outcome, commit: string): Promise<void> {
  const { GITHUB_STEP_SUMMARY: summary, GITHUB_OUTPUT: outputs } = job;
  if (summary) await appendFile(summary, messageFor(outcome, commit, LIMITS.summary));
  if (outputs) await appendFile(outputs, `verdict=${verdictOf(outcome)}\n`);
}
