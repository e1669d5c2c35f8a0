import type { Place } from "../../model/alert.ts";
import type { Snapshot } from "../../model/fix.ts";
import { calledFile, readWorkflow } from "./documents.ts";

export function isWorkflowFile(file: string): boolean {
  return /(^|\/)\.github\/workflows\/[^/]+\.ya?ml$/.test(file);
}

/** The alert's workflow and the local workflows that it calls, at any depth. Empty for an alert elsewhere. */
export async function workflowsInScope(snapshot: Snapshot, alert: Pick<Place, "file">): Promise<string[]> {
  const files = new Set(isWorkflowFile(alert.file) ? [alert.file] : []);
  for (const file of files) for (const called of await calledBy(snapshot, file)) files.add(called);
  return [...files];
}

/** These workflows and all that call them, at any depth. A block in a called file binds each of its callers. */
export async function withCallers(snapshot: Snapshot, called: string[]): Promise<string[]> {
  const files = new Set(called);
  const candidates = (await snapshot.files()).filter(isWorkflowFile);
  for (const file of files) {
    for (const caller of candidates) {
      if (files.has(caller) || !(await snapshot.read(caller))?.includes(file)) continue;
      if ((await calledBy(snapshot, caller)).includes(file)) files.add(caller);
    }
  }
  return [...files];
}

async function calledBy(snapshot: Snapshot, file: string): Promise<string[]> {
  const workflow = await readWorkflow(snapshot, file);
  return workflow && "jobs" in workflow ? workflow.jobs.flatMap((job) => calledFile(job) ?? []) : [];
}
