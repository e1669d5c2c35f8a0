// What a job does for a pull request, worked out by evaluating its expressions on the event that GitHub would send.
import { data, type Expr } from "@actions/expressions";
import { Grouping, Literal, Logical } from "@actions/expressions/ast";
import { truthy } from "@actions/expressions/result";
import type { Job, Step } from "./documents.ts";
import { evaluate, parseCondition, partsOf, referencesIn, referencesOf, render, type Values } from "./evaluate.ts";

export type Answer = "yes" | "maybe" | "no";

export interface PullRequestEvent {
  name: string;
  isFork: boolean;
}

/** The events that a fork's pull request starts with the repository's secrets and token. */
export const PRIVILEGED_EVENTS = ["pull_request_target", "workflow_run", "issue_comment"];

const REPOSITORY = "owner/project";
const PULL = { number: 7, branch: "topic", sha: "1".repeat(40), merge: "2".repeat(40) };
const BASE_SHA = "3".repeat(40);
/** The only values here that are not made up, so that comparing them with a text means something. */
const REAL_TEXTS = ["github.event_name", "github.event.workflow_run.event", "github.event.workflow_run.conclusion"];
/** The first release of each major version of `actions/checkout` that refuses a fork's code, by its minor version. */
const REFUSES_FROM: Record<string, number> = { 1: Infinity, 2: 8, 3: 7, 4: 4, 5: 1, 6: 1 };

/** Every value that is known. Those of other events are null, as on GitHub. */
function valuesOf({ name, isFork }: PullRequestEvent): Values {
  const owner = isFork ? "outsider" : "owner";
  const part = (isSent: boolean, prefix: string, values: Record<string, string | number | boolean>): Values =>
    new Map(Object.entries(values).map(([key, value]) => [`github.${prefix}${key}`, isSent ? value : null]));
  const source = { full_name: `${owner}/project`, fork: isFork, "owner.login": owner };
  const [isPull, isRun, isMerge] = [name.startsWith("pull_request"), name === "workflow_run", name === "pull_request"];
  return new Map([
    ...part(true, "", {
      event_name: name,
      repository: REPOSITORY,
      repository_owner: "owner",
      "event.repository.full_name": REPOSITORY,
      "event.repository.default_branch": "main",
      sha: isMerge ? PULL.merge : BASE_SHA,
      ref: isMerge ? `refs/pull/${PULL.number}/merge` : "refs/heads/main",
    }),
    ...part(isPull, "", { head_ref: PULL.branch, base_ref: "main", "event.number": PULL.number }),
    ...part(isPull, "event.pull_request.", { number: PULL.number, merge_commit_sha: PULL.merge }),
    ...part(isPull, "event.pull_request.base.", { sha: BASE_SHA, ref: "main", "repo.full_name": REPOSITORY }),
    ...part(isPull, "event.pull_request.head.", { sha: PULL.sha, ref: PULL.branch }),
    ...part(isPull, "event.pull_request.head.repo.", source),
    ...part(isRun, "event.workflow_run.", { event: "pull_request", conclusion: "success", head_branch: PULL.branch }),
    ...part(isRun, "event.workflow_run.", { head_sha: PULL.sha, "head_commit.id": PULL.sha }),
    ...part(isRun, "event.workflow_run.head_repository.", source),
    ...part(name === "issue_comment", "event.issue.", { number: PULL.number, pull_request: true }),
  ]);
}

export interface Checkout {
  job: Job;
  step: Step;
}

export function isCheckoutAction({ uses = "" }: Step): boolean {
  return uses.toLowerCase().startsWith("actions/checkout@");
}

function conditionsOf({ job, step }: Checkout): Expr[] {
  return [parseCondition(job.if, "jobCondition"), parseCondition(step.if, "step")];
}

function requiredTerms(condition: Expr): Expr[] {
  if (condition instanceof Grouping) return requiredTerms(condition.group);
  return condition instanceof Logical && condition.operator.lexeme === "&&"
    ? condition.args.flatMap(requiredTerms)
    : [condition];
}

/** Whether the step runs. A term that cannot be worked out holds if base requires it, since the alert says that base gets there. */
export function isReached(checkout: Checkout, onBase: Checkout, event: PullRequestEvent): Answer {
  const values = valuesOf(event);
  const shapeOf = (term: Expr): string =>
    JSON.stringify(term, (key, value: unknown) => (key === "range" ? null : value));
  const inBase = new Set(conditionsOf(onBase).flatMap(requiredTerms).map(shapeOf));
  const holds = (term: Expr): Answer => {
    const answer = workedOut(term);
    return answer === "maybe" && inBase.has(shapeOf(term)) ? "yes" : answer;
  };
  const workedOut = (term: Expr): Answer => {
    if (term instanceof Grouping) return holds(term.group);
    if (term instanceof Logical) return (term.operator.lexeme === "&&" ? allOf : anyOf)(term.args.map(holds));
    const hasText = partsOf(term).some((part) => part instanceof Literal && part.literal instanceof data.StringData);
    if (referencesOf(term).every((path) => (hasText ? REAL_TEXTS.includes(path) : values.has(path))))
      return truthy(evaluate(term, values)) ? "yes" : "no";
    return "maybe";
  };
  return allOf(conditionsOf(checkout).map(holds));
}

/** Whether the step asks for the pull request's code, and not the repository's own. */
export function asksForPullRequest(step: Step, event: PullRequestEvent): Answer {
  const values = valuesOf(event);
  const { ref = "", repository = "" } = step.with;
  if (!isCheckoutAction(step) || ![ref, repository].flatMap(referencesIn).every((path) => values.has(path)))
    return "maybe";
  const from = render(repository, values) || REPOSITORY;
  const wanted = render(ref, values) || (from === REPOSITORY ? String(values.get("github.sha")) : "");
  const pullRefs = ["head", "merge"].map((end) => `refs/pull/${PULL.number}/${end}`);
  const names = [
    PULL.sha,
    PULL.merge,
    ...pullRefs,
    ...(event.isFork ? [] : [PULL.branch, `refs/heads/${PULL.branch}`]),
  ];
  return from === "outsider/project" || names.includes(wanted) ? "yes" : "no";
}

/** Whether `actions/checkout` itself refuses a fork's code. A commit's hash does not tell its version. */
export function refusesForks(step: Step, { name }: PullRequestEvent): Answer {
  const allowed = step.with["allow-unsafe-pr-checkout"]?.toLowerCase() ?? "false";
  if (!isCheckoutAction(step) || name === "issue_comment" || allowed === "true") return "no";
  const [, major, minor] = /@v(\d+)(?:\.(\d+)\.\d+)?$/.exec(step.uses ?? "") ?? [];
  if (!major || allowed !== "false") return "maybe";
  // A tag of only the major version moves to its newest release.
  return Number(minor ?? Number.MAX_VALUE) >= (REFUSES_FROM[major] ?? 0) ? "yes" : "no";
}

export function allOf(answers: Answer[]): Answer {
  return answers.includes("no") ? "no" : answers.includes("maybe") ? "maybe" : "yes";
}

export function anyOf(answers: Answer[]): Answer {
  return answers.includes("yes") ? "yes" : answers.includes("maybe") ? "maybe" : "no";
}
