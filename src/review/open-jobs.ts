import { isMap, isScalar, LineCounter, parseDocument } from "yaml";
import type { Alert, Place } from "../model/alert.ts";
import type { Fix, Snapshot } from "../model/fix.ts";

interface OpenJob extends Place {
  name: string;
  first: number;
  last: number;
}

/** The other jobs that run with the default token on base and still on head, each at the line that CodeQL gives it. */
export async function openJobsBeside(fix: Fix, alert: Alert): Promise<Place[]> {
  const workflows = (await fix.base.files()).filter((file) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(file));
  const open = await Promise.all(
    workflows.map(async (file) => {
      const [before, after] = await Promise.all([openJobsIn(fix.base, file), openJobsIn(fix.head, file)]);
      return before.filter((job) => after.some(({ name }) => name === job.name));
    }),
  );
  return open
    .flat()
    .filter(({ file, first, last }) => file !== alert.file || alert.line < first || alert.line > last)
    .map(({ file, line }) => ({ file, line }));
}

async function openJobsIn(snapshot: Snapshot, file: string): Promise<OpenJob[]> {
  const lineCounter = new LineCounter();
  const workflow = parseDocument((await snapshot.read(file)) ?? "", { lineCounter }).contents;
  if (!isMap(workflow) || workflow.has("permissions")) return [];
  const [jobs, triggers] = [workflow.get("jobs", true), workflow.get("on", true)];
  // A workflow that is only ever called takes its caller's permissions.
  const events = isMap(triggers) ? triggers.items.map(({ key }) => String(key)) : [String(triggers)];
  if (!isMap(jobs) || events.every((event) => event === "workflow_call")) return [];
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  return jobs.items.flatMap(({ key, value }) =>
    isScalar(key) && isMap(value) && !value.has("permissions")
      ? {
          file,
          name: String(key),
          line: lineAt(value.range?.[0]),
          first: lineAt(key.range?.[0]),
          last: lineAt((value.range?.[1] ?? 1) - 1),
        }
      : [],
  );
}
