import { posix } from "node:path";
import type { Place } from "../../model/alert.ts";
import type { Snapshot } from "../../model/fix.ts";
import { isWorkflow } from "../../model/paths.ts";
import { actionFilesIn, calledFile, type Job, localPath, readComposite, readWorkflow, type Step } from "./documents.ts";

export function isWorkflowFile(file: string): boolean {
  return /(^|\/)\.github\/workflows\/[^/]+\.ya?ml$/.test(file);
}

/** The alert's workflow and the local workflows that it calls, at any depth. Empty for an alert elsewhere. */
export async function workflowsInScope(snapshot: Snapshot, alert: Pick<Place, "file">): Promise<string[]> {
  const files = new Set(isWorkflowFile(alert.file) ? [alert.file] : []);
  for (const file of files) for (const called of await calledBy(snapshot, file)) files.add(called);
  return [...files];
}

/** What a fix for these alerts may change: their workflows or actions, and the local ones that those call. */
export async function ciFilesInScope(snapshot: Snapshot, alerts: Pick<Place, "file">[]): Promise<Set<string>> {
  const files = new Set(alerts.map(({ file }) => file).filter(isWorkflow));
  for (const file of files) {
    const folders = (await stepsIn(snapshot, file)).flatMap(({ uses }) => localPath(uses) ?? []);
    for (const called of [...(await calledBy(snapshot, file)), ...folders.flatMap(actionFilesIn)]) files.add(called);
  }
  return files;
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
  return (await jobsIn(snapshot, file)).flatMap((job) => calledFile(job) ?? []);
}

async function stepsIn(snapshot: Snapshot, file: string): Promise<Step[]> {
  if (isWorkflowFile(file)) return (await jobsIn(snapshot, file)).flatMap(({ steps }) => steps);
  return (await readComposite(snapshot, posix.dirname(file)))?.steps ?? [];
}

async function jobsIn(snapshot: Snapshot, file: string): Promise<Job[]> {
  const workflow = await readWorkflow(snapshot, file);
  return workflow && "jobs" in workflow ? workflow.jobs : [];
}
