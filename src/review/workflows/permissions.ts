import { isDeepStrictEqual } from "node:util";
import type { Alert } from "../../model/alert.ts";
import type { Fix } from "../../model/fix.ts";
import { blankObservation, type OracleObservation } from "../../model/oracle.ts";
import { withCallers, workflowsInScope } from "./calls.ts";
import type { Workflow } from "./documents.ts";
import { checkCoverage, checkExcess, doubt, type JobChange } from "./job-checks.ts";
import { rightBlocks } from "./right-block.ts";
import { type JobRun, type Runs, runsOf } from "./runs.ts";
import { type DeclaredScopes, isWrite } from "./scopes.ts";

/** The oracle for workflow permissions: sets each job's token against what its steps need, before and after the fix. */
export async function analysePermissions(
  fix: Fix,
  alert: Alert,
  declaredScopes: DeclaredScopes,
): Promise<OracleObservation> {
  const observation = { ...blankObservation("permissions"), evidence: ["token scopes derived from the steps"] };
  const [base, head] = await Promise.all([readRuns("base"), readRuns("head")]);

  async function readRuns(side: "base" | "head"): Promise<Runs> {
    const inScope = await workflowsInScope(fix[side], alert);
    const changed = inScope.filter(
      (file) => file === alert.file || fix.changes.some(({ headPath }) => headPath === file),
    );
    const callers = await withCallers(fix[side], changed);
    const files = await Promise.all(callers.map((file) => workflowsInScope(fix[side], { file })));
    return runsOf(fix[side], [...new Set(files.flat())], declaredScopes);
  }

  const flagged = flaggedJobs(base, alert);
  if (flagged.length === 0) {
    const reason = base.unreadable.find(({ file }) => file === alert.file)?.fault ?? "it is not a workflow with jobs";
    observation.gaps.push({
      kind: "unsupported",
      reason: `${alert.file} cannot be analysed on the base revision: ${reason}.`,
      next_step: "Check that the alert belongs to the base revision.",
    });
    return observation;
  }
  observation.entry = `job ${[...new Set(flagged.map(({ job }) => job.id))].join(", ")} of ${alert.file}`;
  observation.baseline_exposed = flagged.some(({ grant }) => [...grant].some(isWrite));

  const known = new Set(loadFaults(base));
  observation.load_failure =
    loadFaults(head)
      .filter((fault) => !known.has(fault))
      .join("\n") || null;
  if (observation.load_failure) return observation;
  for (const fault of loadFaults(head))
    doubt(observation, `GitHub refuses ${fault}, as it did before the fix.`, "Repair the file.");
  if (!observation.baseline_exposed) {
    observation.gaps.push({
      kind: "unexposed",
      reason: `The ${observation.entry} had no write scope before the fix.`,
      next_step: "Check that the alert belongs to the base revision.",
    });
  }

  const changes = head.jobs
    .map(
      (run): JobChange => ({
        head: run,
        base: base.jobs.find(({ key }) => key === run.key),
        flagged: flagged.some(({ key }) => key === run.key),
      }),
    )
    .filter(isAffected);
  for (const change of changes) {
    checkCoverage(change, observation);
    checkExcess(
      change,
      head.jobs.filter(({ job }) => job === change.head.job),
      observation,
    );
  }
  checkFiles(base, head, observation);
  observation.notes.push(...notesOn(changes, head, alert));
  return observation;
}

/** The job at the alert's line. An alert above the jobs is about all that rely on the workflow's own block. */
function flaggedJobs({ jobs }: Runs, alert: Alert): JobRun[] {
  const inFile = jobs.filter(({ workflow }) => workflow.file === alert.file);
  const atLine = inFile[0]?.workflow.jobs.findLast(({ line }) => line <= alert.line);
  return inFile.filter(({ job }) => (atLine ? job === atLine : !job.block));
}

function isAffected({ head, base, flagged }: JobChange): boolean {
  const blocks = (run: JobRun): unknown => [run.block?.text, run.workflow.block?.text, run.called.map(blocks)];
  const own = (run: JobRun): unknown => [run.block?.text, run.called.map(blocks)];
  return flagged || !base || !isDeepStrictEqual(own(head), own(base));
}

function workflowsOf({ jobs }: Runs): Workflow[] {
  return [...new Set(jobs.map(({ workflow }) => workflow))];
}

function loadFaults(runs: Runs): string[] {
  return [
    ...runs.unreadable.map(({ file, fault }) => `${file}: ${fault}`),
    ...workflowsOf(runs).flatMap((workflow) =>
      [workflow, ...workflow.jobs]
        .flatMap(({ block }) => block?.faults ?? [])
        .map((fault) => `${workflow.file}: ${fault}`),
    ),
  ];
}

/** Scopes prove nothing about a workflow that no longer does the same work. */
function checkFiles(base: Runs, head: Runs, observation: OracleObservation): void {
  const work = (part: object): object => ({ ...part, permissions: null, name: null, jobs: null });
  for (const before of workflowsOf(base)) {
    const after = workflowsOf(head).find(({ file }) => file === before.file);
    const ids = new Set([before, after].flatMap((workflow) => Object.keys(workflow?.data.jobs ?? {})));
    const changed = [
      ...(isDeepStrictEqual(work(before.data), work(after?.data ?? {})) ? [] : ["the triggers or settings"]),
      ...[...ids]
        .filter((id) => !isDeepStrictEqual(work(before.data.jobs[id] ?? {}), work(after?.data.jobs[id] ?? {})))
        .map((id) => `job ${id}`),
    ];
    if (changed.length > 0) {
      const what = after ? `changes ${changed.join(" and ")} in` : "removes";
      doubt(
        observation,
        `Beyond permissions, the fix ${what} ${before.file}.`,
        "Review that change, or move it to a pull request of its own.",
      );
    }
    for (const scope of after ? [after, ...after.jobs].flatMap(({ block }) => block?.unfamiliar ?? []) : []) {
      doubt(
        observation,
        `${before.file} names "${scope}", which is not a known scope.`,
        "Check the name against GitHub's list: it refuses a workflow with a wrong one.",
      );
    }
  }
}

function notesOn(changes: JobChange[], head: Runs, alert: Alert): string[] {
  const files = new Set(changes.map((change) => change.head.workflow.file));
  const notes = [...files].map((file) =>
    rightBlocks(
      file,
      head.jobs.filter((run) => run.workflow.file === file && changes.some((change) => change.head.job === run.job)),
    ),
  );
  const starter = (run: JobRun): Workflow => (run.caller ? starter(run.caller) : run.workflow);
  const events = head.jobs.filter(({ workflow }) => workflow.file === alert.file).flatMap((run) => starter(run).events);
  if (events.length > 0 && !events.includes("pull_request")) {
    const how = events.includes("pull_request_target")
      ? "runs on pull requests only as the default branch has it"
      : "never runs on pull requests";
    notes.push(`${alert.file} ${how}, so green checks on this fix say nothing about its permissions.`);
  }
  return notes;
}
