import type { Alert, Place } from "../../model/alert.ts";
import type { Fix, Snapshot } from "../../model/fix.ts";
import { isWorkflowFile } from "./calls.ts";
import { type Job, readWorkflow } from "./documents.ts";

/** The other jobs that run with the default token on base and still on head. */
export async function openJobsBeside(fix: Fix, alert: Alert): Promise<Place[]> {
  const files = (await fix.base.files()).filter((file) => file.startsWith(".github/") && isWorkflowFile(file));
  const open = await Promise.all(
    files.map(async (file) => {
      const before = await jobsWithoutDefaultBlock(fix.base, file);
      const after = fix.changes.some(({ basePath }) => basePath === file)
        ? await jobsWithoutDefaultBlock(fix.head, file)
        : before;
      const own = file === alert.file && before.findLast(({ line }) => line <= alert.line);
      return before
        .filter((job) => job !== own && !job.block && after.some(({ id, block }) => id === job.id && !block))
        .map(({ bodyLine }) => ({ file, line: bodyLine }));
    }),
  );
  return open.flat();
}

/** The jobs of a workflow that has no block of its own. One that is only ever called takes its caller's. */
async function jobsWithoutDefaultBlock(snapshot: Snapshot, file: string): Promise<Job[]> {
  // Most have one, and long workflows are slow to parse.
  if (/^permissions:/m.test((await snapshot.read(file)) ?? "")) return [];
  const workflow = await readWorkflow(snapshot, file);
  if (!workflow || "fault" in workflow || workflow.block) return [];
  return workflow.events.every((event) => event === "workflow_call") ? [] : workflow.jobs;
}
