import { isDeepStrictEqual } from "node:util";
import type { Alert } from "../../model/alert.ts";
import { messageOf } from "../../model/errors.ts";
import type { Fix } from "../../model/fix.ts";
import { blankObservation, type Comparison, type OracleObservation } from "../../model/oracle.ts";
import { at } from "../../model/wording.ts";
import { workflowsInScope } from "./calls.ts";
import { readWorkflow, type Workflow } from "./documents.ts";
import { InvalidExpression } from "./evaluate.ts";
import { doubt } from "./job-checks.ts";
import { changedKeys, changedSettings, doubtOtherChanges, isSameStep } from "./other-changes.ts";
import {
  allOf,
  type Answer,
  anyOf,
  asksForPullRequest,
  type Checkout,
  isCheckoutAction,
  isReached,
  PRIVILEGED_EVENTS,
  type PullRequestEvent,
  refusesForks,
} from "./pull-requests.ts";
import { runsOf, stepsUnder } from "./runs.ts";
import { DEFAULT_GRANT, type DeclaredScopes, isWrite } from "./scopes.ts";

/** One checkout on one revision. */
interface Side extends Checkout {
  workflow: Workflow;
}

interface Pair {
  base: Side;
  head: Side;
  isFlagged: boolean;
}

const JUDGED_INPUTS = ["ref", "repository", "allow-unsafe-pr-checkout"];
const FORK = "a pull request from a fork";
const BRANCH = "a pull request from a branch of the repository";

/** The oracle for an untrusted checkout: works out whose code each job checks out, and with what rights, before and after the fix. */
export async function analyseCheckouts(fix: Fix, alert: Alert, declared: DeclaredScopes): Promise<OracleObservation> {
  const observation: OracleObservation = {
    ...blankObservation("workflow"),
    harness: "static",
    evidence: ["the workflow's expressions, evaluated for pull requests"],
  };
  const unsupported = (reason: string): OracleObservation => ({
    ...observation,
    gaps: [
      { kind: "unsupported", reason, next_step: "Review the fix, or give an oracle of your own in fixtrial.yml." },
    ],
  });
  const [base, head] = await Promise.all([readWorkflow(fix.base, alert.file), readWorkflow(fix.head, alert.file)]);
  if (!base || "fault" in base) return unsupported(`${alert.file} is not a workflow that can be read on base.`);
  if (!head) return unsupported(`The fix removes ${alert.file}.`);
  if ("fault" in head) return { ...observation, load_failure: `${head.file}: ${head.fault}` };

  let checkouts: Omit<Pair, "head">[];
  try {
    checkouts = checkoutsIn(base, alert);
  } catch (error) {
    return unsupported(`${alert.file} cannot be analysed on base: ${messageOf(error)}.`);
  }
  if (!checkouts.some(({ isFlagged }) => isFlagged))
    return unsupported(`No event of ${alert.file} was seen to bring a fork's code to line ${alert.line} on base.`);
  Object.assign(observation, { entry: `${FORK}, at ${at(alert)}`, baseline_exposed: true });

  const pairs = checkouts.flatMap(({ base: side, isFlagged }): Pair[] => {
    const job = head.jobs.find(({ id }) => id === side.job.id);
    const step = job?.steps.length === side.job.steps.length && job.steps[side.job.steps.indexOf(side.step)];
    return job && step ? [{ base: side, head: { workflow: head, job, step }, isFlagged }] : [];
  });
  try {
    for (const pair of pairs) {
      checkAttack(pair, observation);
      checkUse(pair, observation);
    }
  } catch (error) {
    if (!(error instanceof InvalidExpression)) return unsupported(`The fix cannot be analysed: ${messageOf(error)}.`);
    return { ...observation, load_failure: `${head.file}: ${error.message}` };
  }
  if (hasLeftTarget(base, head)) await checkForkRights(fix, head, declared, observation);
  doubtOtherChanges(observation, otherChanges(base, head, pairs));
  return observation;
}

/** The steps that check out a fork's code with privileges. */
function checkoutsIn(workflow: Workflow, alert: Alert): Omit<Pair, "head">[] {
  const atLine = workflow.jobs
    .findLast(({ line }) => line <= alert.line)
    ?.steps.findLast(({ line }) => line <= alert.line);
  return workflow.jobs
    .flatMap((job) => job.steps.map((step) => ({ base: { workflow, job, step }, isFlagged: step === atLine })))
    .filter((pair) => attacksOn(pair.base).some((event) => checksOut(pair.base, pair, event) === "yes"));
}

function eventsOf({ workflow }: Side, names: string[], isFork: boolean): PullRequestEvent[] {
  return names.filter((name) => workflow.events.includes(name)).map((name) => ({ name, isFork }));
}

function attacksOn(side: Side): PullRequestEvent[] {
  return eventsOf(side, PRIVILEGED_EVENTS, true);
}

/** Where the reference comes from a script or an earlier step, the alert vouches that it is the pull request's. */
function checksOut(side: Side, { base, isFlagged }: Omit<Pair, "head">, event: PullRequestEvent): Answer {
  const asks = asksForPullRequest(side.step, event);
  const source = ({ step }: Side): unknown[] => [step.run, step.with.ref, step.with.repository];
  const isVouched = asks === "maybe" && isFlagged && isDeepStrictEqual(source(side), source(base));
  return asks === "no" ? "no" : allOf([isVouched ? "yes" : asks, isReached(side, base, event)]);
}

function comparison(input: string, head: string, detail: string): Comparison {
  return { input, base: "checked out", head, detail, replay: null };
}

function checkAttack(pair: Pair, observation: OracleObservation): void {
  const { base, head, isFlagged } = pair;
  const events = attacksOn(head).filter((event) => checksOut(head, pair, event) !== "no");
  const refuses = (side: Side): Answer => allOf(events.map((event) => refusesForks(side.step, event)));
  const job = `Job ${head.job.id}`;
  const isStopped = events.length === 0 || (refuses(head) === "yes" && refuses(base) === "no");
  const still = `${job} still asks for a fork's code on ${events[0]?.name}`;
  const next = "Run the job on pull_request, or only where the pull request's repository is this one.";
  if (!isFlagged) {
    if (!isStopped) observation.notes.push(`${still}, at ${at(head.step)}.`);
    return;
  }
  observation.variants.tried++;
  if (isStopped) {
    observation.variants.blocked++;
    observation.stopped.push(
      comparison(FORK, "not with privileges", `${job} no longer gets a fork's code with privileges.`),
    );
  } else if (!events.some((event) => checksOut(head, pair, event) === "yes")) {
    doubt(observation, `Whether job ${head.job.id} gets a fork's code depends on values that only a run has.`, next);
  } else if (refuses(head) === "yes" || (refuses(head) === "maybe" && refuses(base) !== "maybe")) {
    doubt(observation, `${still}, and only a check in actions/checkout may refuse it.`, next);
  } else if (
    !hasSecrets(head) &&
    ![...((head.job.block ?? head.workflow.block)?.grant ?? DEFAULT_GRANT)].some(isWrite)
  ) {
    doubt(observation, `${still}. It has no secret or write scope, but it shares the default branch's cache.`, next);
  } else {
    observation.open.push(comparison(FORK, "checked out", `${still}, with secrets or a token that can write.`));
  }
}

function checkUse(pair: Pair, observation: OracleObservation): void {
  const { base, head } = pair;
  const uses = [
    { input: BRANCH, names: ["pull_request", ...PRIVILEGED_EVENTS], isFork: false },
    { input: `${FORK}, on pull_request`, names: ["pull_request"], isFork: true },
  ];
  for (const { input, names, isFork } of uses) {
    const before = eventsOf(base, names, isFork).filter((event) => checksOut(base, pair, event) === "yes");
    if (before.length === 0) continue;
    observation.legitimate.tried++;
    const events = eventsOf(head, names, isFork);
    const answer = anyOf(events.map((event) => checksOut(head, pair, event)));
    const isSkipped = events.every((event) => isReached(head, base, event) === "no");
    const detail = `Job ${head.job.id} ${isSkipped ? "no longer checks out" : "checks out other code than that of"} ${input}.`;
    if (answer === "yes") {
      observation.legitimate.kept++;
      observation.kept.push(comparison(input, "checked out", `Job ${head.job.id} still checks it out.`));
    } else if (answer === "maybe") {
      const reason = `Whether job ${head.job.id} checks out ${input} depends on values that only a run has.`;
      doubt(observation, reason, "Review the new condition or reference.");
    } else if (isSkipped && before.some(({ name }) => name !== "workflow_run")) {
      observation.lost.push(comparison(input, "skipped", detail));
    } else {
      // The job may never have needed that code, and one that follows another workflow may be meant for pushes.
      const next_step =
        "If the job does not need the pull request's code, approve the fix. If it does, run it on pull_request.";
      observation.gaps.push({ kind: "behaviour_changed", reason: `${detail} Is that intended?`, next_step });
    }
  }
}

function hasSecrets({ workflow, job }: Omit<Side, "step">): boolean {
  return /\bsecrets\b(?!\.GITHUB_TOKEN\b)/i.test(JSON.stringify([workflow.env, workflow.data.jobs[job.id]]));
}

function hasLeftTarget(base: Workflow, head: Workflow): boolean {
  return base.events.includes("pull_request_target") && !head.events.includes("pull_request_target");
}

/** On `pull_request` a fork's run has no secrets, and a token that only reads. */
async function checkForkRights(
  fix: Fix,
  head: Workflow,
  declared: DeclaredScopes,
  observation: OracleObservation,
): Promise<void> {
  const { jobs } = await runsOf(fix.head, await workflowsInScope(fix.head, head), declared);
  const needy = jobs.find((run) => {
    const needs = stepsUnder(run).flatMap((step) => step.needs);
    return (
      hasSecrets(run) ||
      needs.some((need) => "unknown" in need || (need.strength !== "conceivable" && need.anyOf.every(isWrite)))
    );
  });
  if (!needy || !head.events.includes("pull_request")) return;
  observation.gaps.push({
    kind: "behaviour_changed",
    reason: `Job ${needy.job.id} may need a secret or a write scope, which it no longer gets for ${FORK}. Is that intended?`,
    next_step: "If forks need that part, move it to a workflow on workflow_run that checks out none of their code.",
  });
}

/** All but the conditions and sources of the checkouts, and dropping a trigger or moving it to `pull_request`. */
function otherChanges(base: Workflow, head: Workflow, pairs: Pair[]): string[] {
  const hasCheckout = (id: string): boolean => pairs.some((pair) => pair.base.job.id === id);
  const inJob = (id: string): string[] => (hasCheckout(id) ? ["if", "steps"] : []);
  const steps = pairs.flatMap(({ base: { job }, head: after }) =>
    job.steps.flatMap((step, index) => {
      const other = after.job.steps[index] ?? step;
      const isCheckout = pairs.some((pair) => pair.base.step === step);
      const isSame = isCheckout
        ? isSameStep(step, other, [
            "if",
            "with",
            ...(isCheckoutAction(step) && isCheckoutAction(other) ? ["uses"] : []),
          ]) && changedKeys(step.with, other.with, JUDGED_INPUTS).length === 0
        : isSameStep(step, other);
      return isSame ? [] : [`the step at ${at(other)}`];
    }),
  );
  const filterOf = ({ data }: Workflow, event: string): unknown => (data.on as Record<string, unknown>)[event] ?? null;
  const formerly = (event: string): string =>
    event === "pull_request" && !base.events.includes(event) ? "pull_request_target" : event;
  const dropped = base.events.filter((event) => !head.events.includes(event));
  const isSameTrigger = (event: string): boolean =>
    base.events.includes(formerly(event)) && isDeepStrictEqual(filterOf(base, formerly(event)), filterOf(head, event));
  // Another job or step may wait for the dropped event by name.
  const rest = head.jobs.flatMap((job) => [
    hasCheckout(job.id) ? "" : job.if,
    ...job.steps.map((step) => (pairs.some((pair) => pair.head.step === step) ? "" : JSON.stringify(step))),
  ]);
  const isMoved = hasLeftTarget(base, head) && head.events.includes("pull_request");
  const isNeeded = (event: string): boolean =>
    !PRIVILEGED_EVENTS.includes(event) ||
    rest.some((text) => text?.includes(event)) ||
    (!(isMoved && event === "pull_request_target") && head.jobs.some(({ id }) => !hasCheckout(id)));
  const triggers = head.events.every(isSameTrigger) && !dropped.some(isNeeded) ? [] : ["the triggers"];
  return [...triggers, ...changedSettings(base.data, head.data, { top: ["on"], inJob }), ...steps];
}
