import { posix } from "node:path";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import * as z from "zod";
import { messageOf } from "../../model/errors.ts";
import type { Snapshot } from "../../model/fix.ts";
import { belongsToBlock, type Block, readBlock } from "./scopes.ts";

const Text = z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => String(value ?? ""));
/** An expression may stand for a whole mapping; its keys are then not known. */
const Values = z.record(z.string(), Text).catch({});
const Inputs = z.record(z.string(), z.object({ default: Text.default("") }).catch({ default: "" })).catch({});
const Defaults = z.object({ run: Values }).catch({ run: {} });

const StepFields = z.object({
  id: Text.optional(),
  name: Text.optional(),
  if: Text.optional(),
  uses: z.string().optional(),
  run: Text.optional(),
  shell: z.string().optional(),
  "working-directory": Text.optional(),
  with: Values,
  env: Values,
});

/** A step as it is written. It may be a group of steps, or wait for or cancel an earlier one. */
type WrittenStep = z.infer<typeof StepFields> & { parallel?: WrittenStep[] };
const WrittenStep: z.ZodType<WrittenStep> = StepFields.loose().extend({
  parallel: z.array(z.lazy(() => WrittenStep)).optional(),
});
const CONTROL_KEYS = ["wait", "wait-all", "cancel"];

const JobFields = z.object({
  if: Text.optional(),
  uses: z.string().optional(),
  permissions: z.unknown().optional(),
  with: Values,
  secrets: Values,
  env: Values,
  defaults: Defaults,
  container: z.unknown().optional(),
  services: z.unknown().optional(),
  steps: z.array(WrittenStep).default([]),
});

const WorkflowFields = z.object({
  on: z.union([z.string(), z.array(z.string()), z.record(z.string(), z.unknown())]),
  permissions: z.unknown().optional(),
  env: Values,
  defaults: Defaults,
  jobs: z.record(z.string(), JobFields),
});

const CallTrigger = z.object({ workflow_call: z.object({ inputs: Inputs }) });
const PushTrigger = z.object({ push: z.record(z.string(), z.unknown()) });
const CompositeFields = z.object({ inputs: Inputs, runs: z.object({ steps: z.array(WrittenStep) }) });

export type Step = z.infer<typeof StepFields> & { file: string; line: number };
export type InputDefaults = z.infer<typeof Inputs>;

export interface Job extends Omit<z.infer<typeof JobFields>, "steps" | "permissions"> {
  id: string;
  line: number;
  /** The line of its first setting, which is where CodeQL places a job. */
  bodyLine: number;
  block: Block | undefined;
  steps: Step[];
}

export interface Workflow extends Pick<z.infer<typeof WorkflowFields>, "env" | "defaults"> {
  file: string;
  events: string[];
  /** Whether pushing a tag can start it. */
  onTags: boolean;
  inputs: InputDefaults;
  block: Block | undefined;
  jobs: Job[];
  /** The whole document, with aliases resolved. */
  data: { on: unknown; jobs: Record<string, { steps?: RawStep[] }> };
}

interface RawStep {
  parallel?: RawStep[];
}

/** A file that GitHub would refuse to load. */
export interface Unreadable {
  file: string;
  fault: string;
}

export async function readWorkflow(snapshot: Snapshot, file: string): Promise<Workflow | Unreadable | undefined> {
  const text = await snapshot.read(file);
  if (text === undefined) return undefined;
  const parsed = parseYaml(text, WorkflowFields);
  if ("fault" in parsed) return { file, fault: parsed.fault };

  const data = parsed.data as Workflow["data"];
  const [stray] = strayKeys(data);
  if (stray) return { file, fault: `the key "${stray}" is not allowed where it stands` };

  const { on, permissions, env, defaults, jobs } = parsed.fields;
  const events = typeof on === "string" || Array.isArray(on) ? [on].flat() : Object.keys(on);
  const filters = Object.keys(PushTrigger.safeParse(on).data?.push ?? {});
  const filtersOn = (kind: string): boolean => filters.some((filter) => filter.startsWith(kind));
  return {
    file,
    events,
    onTags: events.includes("push") && (filtersOn("tags") || !filtersOn("branches")),
    inputs: CallTrigger.safeParse(on).data?.workflow_call.inputs ?? {},
    block: permissions === undefined ? undefined : readBlock(permissions),
    env,
    defaults,
    data,
    jobs: Object.entries(jobs).map(([id, { permissions: own, ...job }]) => ({
      ...job,
      id,
      line: parsed.lineOf("jobs", id),
      bodyLine: parsed.lineOf("jobs", id, Object.keys(data.jobs[id] ?? {})[0] ?? ""),
      block: own === undefined ? undefined : readBlock(own),
      steps: workingSteps(job.steps, file, (...path) => parsed.lineOf("jobs", id, "steps", ...path)),
    })),
  };
}

/** The steps that do work, with parallel groups opened up. */
function workingSteps(steps: WrittenStep[], file: string, lineOf: (...path: Path) => number): Step[] {
  return steps.flatMap(({ parallel, ...step }, index) => {
    if (parallel) return workingSteps(parallel, file, (...path) => lineOf(index, "parallel", ...path));
    const controls = step.run === undefined && step.uses === undefined && CONTROL_KEYS.some((key) => key in step);
    return controls ? [] : [{ ...step, file, line: lineOf(index) }];
  });
}

/** A misspelt `permissions`, a scope that is not indented, a block on a step: GitHub refuses keys that it does not expect. */
function strayKeys(workflow: Workflow["data"]): string[] {
  const jobs = Object.values(workflow.jobs);
  const keysOf = (step: RawStep): string[] => [...Object.keys(step), ...(step.parallel ?? []).flatMap(keysOf)];
  return [
    ...[workflow, ...jobs].flatMap(Object.keys).filter((key) => key !== "permissions"),
    ...jobs.flatMap(({ steps = [] }) => steps).flatMap(keysOf),
  ].filter(belongsToBlock);
}

/** The steps of a local composite action; undefined for any other kind of action. */
export async function readComposite(
  snapshot: Snapshot,
  folder: string,
): Promise<{ inputs: InputDefaults; steps: Step[]; data: { runs: object } } | undefined> {
  for (const file of actionFilesIn(folder)) {
    const parsed = parseYaml((await snapshot.read(file)) ?? "", CompositeFields);
    if ("fault" in parsed) continue;
    const { inputs, runs } = parsed.fields;
    return {
      inputs,
      data: parsed.data as { runs: object },
      steps: workingSteps(runs.steps, file, (...path) => parsed.lineOf("runs", "steps", ...path)),
    };
  }
  return undefined;
}

/** The names that an action's definition may have. */
export function actionFilesIn(folder: string): string[] {
  return ["action.yml", "action.yaml"].map((name) => posix.join(folder, name));
}

/** The file that a job calls, when it is in this repository. */
export function calledFile(job: Job): string | undefined {
  return localPath(job.uses);
}

/** The path that a `uses` names in this repository: `./` from the checkout, or `$/` from the running commit. */
export function localPath(uses = ""): string | undefined {
  return /^[.$]\//.test(uses) ? posix.normalize(`.${uses.slice(1)}`) : undefined;
}

type Path = (string | number)[];

function parseYaml<Fields>(
  text: string,
  schema: z.ZodType<Fields>,
): { fields: Fields; data: unknown; lineOf: (...path: Path) => number } | { fault: string } {
  const lineCounter = new LineCounter();
  // YAML takes a lone carriage return for a line break, and this parser does not.
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), {
    lineCounter,
    prettyErrors: false,
    logLevel: "error",
  });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const [error] = document.errors;
  if (error) return { fault: `line ${lineAt(error.pos[0])} is not valid YAML: ${error.message}` };

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: 1000 });
  } catch (thrown) {
    return { fault: `not valid YAML: ${messageOf(thrown)}` };
  }
  const result = schema.safeParse(data);
  if (result.success) return { fields: result.data, data, lineOf: (...path) => lineAt(offsetOf(document, path)) };
  return {
    fault: result.error.issues.map(({ path, message }) => `${path.join(".") || "the document"}: ${message}`).join("; "),
  };
}

/** Where a key or an item starts. Behind an alias, that is the alias's own place. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const part of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === part) : undefined;
    const start: unknown = isSeq(node) ? node.items[Number(part)] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}
