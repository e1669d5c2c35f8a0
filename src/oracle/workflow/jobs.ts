// Reads, for each job of the alert's file, the steps that the fix changes.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Alert } from "../../model/alert.ts";
import { messageOf } from "../../model/errors.ts";
import type { Snapshot } from "../../model/fix.ts";
import { at } from "../../model/wording.ts";
import { isWorkflowFile } from "../../review/workflows/calls.ts";
import { readComposite, readWorkflow, type Step, type Unreadable } from "../../review/workflows/documents.ts";
import { expressionsIn, referencesIn, referencesOf } from "../../review/workflows/evaluate.ts";
import { changedKeys, changedSettings, isSameStep } from "../../review/workflows/other-changes.ts";
import { isCheckoutAction } from "../../review/workflows/pull-requests.ts";

type Variables = Record<string, string>;

export interface StepJob {
  id: string;
  event: string;
  /** The workflow's variables and the job's. */
  env: Variables;
  /** `shell` and `working-directory`. */
  defaults: Variables;
  hasCheckout: boolean;
  mayRunOnWindows: boolean;
  steps: Step[];
}

export interface StepFile {
  data: { jobs: Record<string, object> };
  jobs: StepJob[];
}

/** A job on both revisions, with only the scripts that differ and the alert's own. */
export interface JobChange {
  base: StepJob;
  head: StepJob;
  flagged: Step | undefined;
}

const WINDOWS_SHELLS = ["pwsh", "powershell", "cmd"];

export function isGithubScript({ uses = "" }: Step): boolean {
  return uses.toLowerCase().startsWith("actions/github-script@");
}

export function scriptOf(step: Step): string | undefined {
  return isGithubScript(step) ? step.with.script : step.run;
}

/** Undefined for a shell that cannot be run here. */
export function shellOf(step: Step, { defaults, mayRunOnWindows }: StepJob): string | undefined {
  if (isGithubScript(step)) return "github-script {0}";
  const shell = step.shell ?? defaults.shell ?? (mayRunOnWindows ? "pwsh" : "bash -e {0}");
  return WINDOWS_SHELLS.includes(shell.split(" ")[0] ?? "") ? undefined : shell;
}

/** A workflow, or a composite action as one job. */
export async function readSteps(snapshot: Snapshot, file: string): Promise<StepFile | Unreadable | undefined> {
  if (!isWorkflowFile(file)) {
    const action = await readComposite(snapshot, posix.dirname(file));
    if (!action)
      return (await snapshot.read(file)) === undefined ? undefined : { file, fault: "it is no composite action" };
    const { runs, ...rest } = action.data;
    const job = { id: "action", event: "push", env: {}, defaults: {}, hasCheckout: true, mayRunOnWindows: false };
    return checked(
      file,
      { data: { ...rest, jobs: { action: runs } }, jobs: [{ ...job, steps: action.steps }] },
      {},
      [],
    );
  }
  const workflow = await readWorkflow(snapshot, file);
  if (!workflow || "fault" in workflow) return workflow;
  const jobs = workflow.jobs.map(({ id, env, defaults, steps }) => ({
    id,
    event: workflow.events[0] ?? "push",
    env: { ...workflow.env, ...env },
    defaults: { ...workflow.defaults.run, ...defaults.run },
    hasCheckout: steps.some(isCheckoutAction),
    mayRunOnWindows: /windows/i.test(JSON.stringify({ ...workflow.data.jobs[id], steps: null, name: null })),
    steps,
  }));
  return checked(
    file,
    { data: workflow.data, jobs },
    workflow.env,
    workflow.jobs.map(({ env }) => env),
  );
}

/** GitHub refuses a file with an expression that does not parse, or that reads a context which is not there yet. */
function checked(file: string, read: StepFile, topEnv: Variables, jobEnvs: Variables[]): StepFile | Unreadable {
  try {
    for (const text of Object.values(topEnv)) expressionsIn(text, "workflowEnv");
    for (const text of jobEnvs.flatMap((env) => Object.values(env))) expressionsIn(text, "jobEnv");
    for (const text of read.jobs.flatMap(textsOf)) expressionsIn(text);
    return read;
  } catch (error) {
    return { file, fault: messageOf(error) };
  }
}

/** Every text of a job whose expressions are evaluated to run its steps. */
export function textsOf({ env, defaults, steps }: StepJob): string[] {
  const ofStep = (step: Step): string[] => [
    scriptOf(step) ?? "",
    step["working-directory"] ?? "",
    ...Object.values(step.env),
  ];
  return [...Object.values(env), ...Object.values(defaults), ...steps.flatMap(ofStep)];
}

/** The jobs to run, and the changes to the file that running them does not show. */
export function compareJobs(base: StepFile, head: StepFile, alert: Alert): { changes: JobChange[]; others: string[] } {
  const flagged = base.jobs.flatMap(({ steps }) => steps).findLast(({ line }) => line <= alert.line);
  const others = changedSettings(base.data, head.data, { top: ["env"], inJob: () => ["env", "steps"] });
  const changes = base.jobs.flatMap((before): JobChange[] => {
    const after = head.jobs.find(({ id }) => id === before.id) ?? { ...before, steps: [] };
    const tried = (job: StepJob, other: StepJob): Step[] =>
      job.steps.filter(
        (step) =>
          (flagged && isSameStep(step, flagged) && before.steps.includes(flagged)) ||
          !other.steps.some((each) => isSameStep(step, each)),
      );
    const change = {
      base: { ...before, steps: tried(before, after) },
      head: { ...after, steps: tried(after, before) },
    };
    others.push(
      ...unseenChanges(change),
      ...(isInOrder(before, after, change) ? [] : [`the order of job ${before.id}`]),
    );
    const scripts = (job: StepJob): StepJob => ({
      ...job,
      steps: job.steps.filter((step) => scriptOf(step) !== undefined),
    });
    if (change.base.steps.length + change.head.steps.length === 0) return [];
    return [
      {
        base: scripts(change.base),
        head: scripts(change.head),
        flagged: change.base.steps.find((step) => step === flagged),
      },
    ];
  });
  return { changes, others };
}

/** Whether the untouched steps are the same, and each changed one stays between the same two of them. */
function isInOrder(before: StepJob, after: StepJob, { base, head }: Omit<JobChange, "flagged">): boolean {
  const kept = (steps: Step[], { steps: tried }: StepJob): Step[] => steps.filter((step) => !tried.includes(step));
  const places = ({ steps }: StepJob, tried: StepJob): number[] =>
    tried.steps.map((step) => kept(steps.slice(0, steps.indexOf(step)), tried).length);
  const [old, now] = [kept(before.steps, base), kept(after.steps, head)];
  return (
    old.length === now.length &&
    old.every((step, index) => isSameStep(step, now[index] as Step)) &&
    (head.steps.length === 0 || places(before, base).every((place) => places(after, head).includes(place)))
  );
}

/** Conditions, other actions and credentials decide nothing in the sandbox, so they have to stay as they are. */
function unseenChanges({ base, head }: Omit<JobChange, "flagged">): string[] {
  const settings = ({ steps }: StepJob): object[] =>
    steps.flatMap((step) => {
      const inputs = Object.entries(step.with).filter(([key]) => !(isGithubScript(step) && key === "script"));
      const keys = changedKeys(step, {}, ["file", "line", "id", "run", "shell", "working-directory", "env", "with"]);
      const rest = [...Object.entries(step).filter(([key]) => keys.includes(key)), ...inputs];
      return rest.length > 0 ? [Object.fromEntries(rest)] : [];
    });
  const variables = ({ env, steps }: StepJob): string[] =>
    [env, ...steps.map((step) => step.env)].flatMap((each) => Object.entries(each).map((entry) => entry.join("=")));
  const secrets = (job: StepJob): string[] =>
    textsOf(job)
      .flatMap(referencesIn)
      .filter((path) => path.startsWith("secrets") || path === "github.token");
  // A job's variable reaches every step, so a new one may only hold a value that the scripts read.
  const inScripts = base.steps
    .flatMap((step) => expressionsIn(scriptOf(step) ?? ""))
    .map(({ expression }) => referencesOf(expression).join());
  const isMoved = (name: string): boolean => inScripts.includes(referencesIn(head.env[name] ?? "").join());
  const dropped = head.steps.length > 0 ? variables(base).filter((entry) => !variables(head).includes(entry)) : [];
  return [
    ...(isDeepStrictEqual(settings(base), settings(head))
      ? []
      : [`a step's action or settings near ${at(head.steps[0] ?? (base.steps[0] as Step))}`]),
    ...dropped.map((entry) => `the variable ${entry.split("=")[0]}`),
    ...changedKeys(base.env, head.env)
      .filter((name) => name in base.env || (base.steps.length > 0 && !isMoved(name)))
      .map((name) => `the variable ${name}`),
    ...secrets(head)
      .filter((path) => !secrets(base).includes(path))
      .map((path) => `the use of ${path}`),
  ];
}
