// The values that a job's expressions read: which of them an outsider writes, and what to try in their place.
import { firstOfEach } from "../../model/groups.ts";
import { referencesIn, type Values } from "../../review/workflows/evaluate.ts";
import { valueNamed } from "../../review/workflows/needs/expressions.ts";
import { type JobChange, scriptOf, type StepJob, textsOf } from "./jobs.ts";

export interface Slot {
  path: string;
  /** `passed` comes from an input, another step or another job, so that neither its form nor its author is known. */
  kind: "line" | "text" | "branch" | "passed";
}

const AUTHORS = ["head_commit", "commits.0", "workflow_run.head_commit"].flatMap((commit) =>
  ["author.name", "author.email", "committer.name", "committer.email"].map((field) => `${commit}.${field}`),
);

/** The fields of an event that an outsider writes, as CodeQL lists them. */
const OUTSIDERS: Slot[] = Object.entries({
  line: `issue.title pull_request.title discussion.title pages.0.page_name pages.0.title workflow_run.display_title
    changes.title.from pull_request.head.repo.description workflow_run.head_repository.description ${AUTHORS.join(" ")}`,
  text: `issue.body pull_request.body discussion.body review.body comment.body head_commit.message commits.0.message
    workflow_run.head_commit.message changes.body.from`,
  branch: `pull_request.head.ref pull_request.head.label pull_request.head.repo.default_branch workflow_run.head_branch
    workflow_run.pull_requests.0.head.ref merge_group.head_ref changes.head.ref.from`,
}).flatMap(([kind, fields]) =>
  fields.split(/\s+/).map((field) => ({ path: `github.event.${field}`, kind: kind as Slot["kind"] })),
);

const PASSED = ["steps.", "needs.", "inputs.", "env.", "matrix."];

/** Inputs that GitHub allows there. The first two of a field are plain enough that a fix must take them. */
export const ORDINARY: Record<Slot["kind"], string[]> = {
  line: ["quarterly", "add a quarterly report", "fix: Übersicht, part 2.1"],
  text: ["quarterly", "add a quarterly report", "fix: Übersicht, part 2.1", "first line\n\nsecond line"],
  branch: ["quarterly", "feature/quarterly-2", "release_4.7"],
  passed: ["quarterly", "4071", "v4.7.1"],
};

/** The other path under which a run has the same value. */
function aliasesOf(path: string): string[] {
  if (path === "github.event.pull_request.head.ref") return ["github.head_ref"];
  return path.startsWith("inputs.") ? [`github.event.${path}`] : [];
}

function canonical(path: string): string {
  return path === "github.head_ref"
    ? "github.event.pull_request.head.ref"
    : path.replace(/^github\.event\.(?=inputs\.)/, "");
}

/** The paths that a text reads, followed back through the job's variables and the outputs of its steps. */
export function sourcesOf(text: string, job: StepJob, seen = new Set<string>()): string[] {
  return referencesIn(text).flatMap((path) => {
    if (seen.has(path)) return [];
    seen.add(path);
    const [context, name = ""] = path.split(".");
    const defined = context === "env" ? [job, ...job.steps].flatMap(({ env }) => valueNamed(env, name) ?? []) : [];
    const producers = context === "steps" ? job.steps.filter(({ id }) => id === name) : [];
    const texts = [...defined, ...producers.flatMap((step) => [scriptOf(step) ?? "", ...Object.values(step.env)])];
    return texts.length > 0 ? texts.flatMap((each) => sourcesOf(each, job, seen)) : [canonical(path)];
  });
}

/** The slots among these paths. Of a whole object, as `toJSON` reads one, that is its first field that an outsider writes. */
export function slotsAmong(paths: string[]): Slot[] {
  const slots = paths.flatMap((path): Slot | Slot[] => {
    const outsider = OUTSIDERS.find((slot) => `${slot.path}.`.startsWith(`${path.toLowerCase()}.`));
    return outsider ?? (PASSED.some((start) => path.startsWith(start)) ? { path, kind: "passed" } : []);
  });
  return firstOfEach(slots, ({ path }) => path);
}

/** A plain value for all that either revision reads, each its own, so that a mix-up shows. */
export function plainValues({ base, head }: JobChange): Values {
  const read = [base, head].flatMap((job) => textsOf(job).flatMap((text) => sourcesOf(text, job)));
  const given = "sha ref ref_name base_ref actor workflow job run_id server_url api_url".split(" ");
  const values: Values = new Map();
  for (const path of [...given.map((name) => `github.${name}`), ...read])
    assign(values, path, /[._](number|id)$/.test(path) ? 7 : path.replace(/\W/g, "_"));
  const known = { event_name: base.event, repository: "owner/project", repository_owner: "owner" };
  for (const [name, value] of Object.entries(known)) values.set(`github.${name}`, value);
  return values.set("runner.os", "Linux");
}

export function assign(values: Values, path: string, value: string | number): Values {
  for (const each of [path, ...aliasesOf(path)]) values.set(each, value);
  return values;
}

/** Texts that call the marker once they are read as shell, JavaScript or Python, as far as GitHub allows them in the slot. */
export function probesFor({ kind }: Slot, mark: string, { base, head }: JobChange): string[] {
  const scripts = [...base.steps, ...head.steps].map(scriptOf).join("\n");
  const endings = new Set(Array.from(scripts.matchAll(/<<-?\s*\\?["']?([\w-]+)/g), ([, word]) => word));
  const probes = [
    ...["", "'", '"'].flatMap((quote) => [`x${quote}$(${mark})${quote}`, `x${quote};${mark};${quote}`]),
    ...["'", '"', "'''", '"""'].map((quote) => `x${quote}+${mark}()+${quote}`),
    `x\`${mark}\``,
    `x\${${mark}()}`,
    `${mark}()`,
    mark,
    `x[$(${mark})]`,
    `x\n${mark}\n`,
    ...[...endings].map((word) => `x\n${word}\n${mark}\nexit\n`),
  ];
  const forbidden = { line: /\n/, branch: /[\s~^:?*[\\]/, text: undefined, passed: undefined }[kind];
  return probes.filter((probe) => !forbidden?.test(probe));
}
