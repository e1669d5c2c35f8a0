import { posix } from "node:path";
import type { Comparison, OracleObservation } from "../../model/oracle.ts";
import type { Need, Strength } from "./needs/need.ts";
import type { StepNeeds } from "./needs/steps.ts";
import { type JobRun, ownBlock, requestsUnder, stepsUnder } from "./runs.ts";
import { type Block, DEFAULT_GRANT, type Grant, grantOf, isWrite, linesOf, type Permission } from "./scopes.ts";

/** A job on head, beside what it was on base. */
export interface JobChange {
  head: JobRun;
  /** Undefined when the fix adds the job. */
  base: JobRun | undefined;
  /** Whether the alert is about this job. */
  flagged: boolean;
}

export function doubt(observation: OracleObservation, reason: string, nextStep: string): void {
  if (observation.gaps.some((gap) => gap.reason === reason)) return;
  observation.gaps.push({ kind: "doubtful", reason, next_step: nextStep });
}

/** Too little: each step that the new grant refuses and the old one allowed. */
export function checkCoverage(change: JobChange, observation: OracleObservation): void {
  const { head, base } = change;
  const refusedStart = refusedRequest(head);
  if (refusedStart) {
    const asked = beyond(refusedStart.block.grant, head.grant).join(", ");
    const detail = `${refusedStart.file} asks for ${asked}, which its caller, ${nameOf(head)}, does not grant, so the run does not start.`;

    observation.legitimate.tried += 1;
    if (!base || !refusedRequest(base))
      observation.lost.push(compare(nameOf(head), "starts", "does not start", detail));
    else doubt(observation, `${detail} It did not start before the fix either.`, `Grant ${asked} to the caller.`);
  } else if (head.steps.length === 0) {
    keep(observation, compare(nameOf(head), "starts", "starts", "The job grants all that it is asked for."));
  }
  for (const step of head.steps) checkStep(step, change, observation);
}

/** A caller with no block lets a local workflow ask for any scope, `id-token` included. */
function refusedRequest(run: JobRun): { file: string; block: Block } | undefined {
  return run.block && requestsUnder(run).find(({ block }) => beyond(block.grant, run.grant).length > 0);
}

function checkStep(step: StepNeeds, { head, base, flagged }: JobChange, observation: OracleObservation): void {
  const where = `${step.label} (${step.file}:${step.line})`;
  const before = base?.grant ?? DEFAULT_GRANT;
  const unmet = (grant: Grant, ...strengths: Strength[]): Permission[][] =>
    step.needs.flatMap((need) =>
      "anyOf" in need && strengths.includes(need.strength) && !need.anyOf.some((one) => grant.has(one))
        ? [need.anyOf]
        : [],
    );
  const workedOnBase = (anyOf: Permission[]): boolean => anyOf.some((permission) => before.has(permission));
  const list = (needs: Permission[][]): string => [...new Set(needs.map((anyOf) => anyOf.join(" or ")))].join(" and ");

  // Reads of a public repository often succeed without the scope, and the files do not say whether it is public.
  const refused = unmet(head.grant, "required").filter((anyOf) => anyOf.some(isWrite));
  if (refused.some(workedOnBase)) {
    const detail = `The step ${where} needs ${list(refused)}, and ${nameOf(head)} has ${textOf(head)}, so GitHub will refuse it.`;
    observation.legitimate.tried += 1;
    observation.lost.push(compare(where, "allowed", "refused", detail));
    return;
  }

  const atRisk = unmet(head.grant, "required", "likely").filter(workedOnBase);
  const unknown = beyond(before, head.grant).length > 0 ? step.needs.flatMap(unknownName) : [];
  if (atRisk.length > 0) {
    const condition = atRisk.flat().some(isWrite) ? "may need" : "needs, in a private repository,";
    doubt(
      observation,
      `The step ${where} ${condition} ${list(atRisk)}, which ${nameOf(head)} no longer has.`,
      `Grant ${list(atRisk)}, or run the workflow once on the fix.`,
    );
  }
  for (const name of unknown) doubtUnknown(name, observation);
  if (refused.length > 0 && flagged) {
    doubt(
      observation,
      `The step ${where} needs ${list(refused)}, which it lacked before the fix and still lacks.`,
      `Grant ${list(refused)} to ${nameOf(head)}.`,
    );
  }
  if (atRisk.length + unknown.length > 0) observation.legitimate.tried += 1;
  else
    keep(
      observation,
      compare(where, "allowed", "allowed", `It needs ${list(unmet(new Set(), "required", "likely")) || "no scope"}.`),
      step.needs.length > 0,
    );
}

/**
 * Too much: each write that no step uses. `peers` are the runs of the same job under all of its callers, since one
 * block has to serve them all.
 */
export function checkExcess({ head, base, flagged }: JobChange, peers: JobRun[], observation: OracleObservation): void {
  const report = (excess: string, detail: string): void => {
    observation.variants.tried += 1;
    if (observation.open.some((open) => open.detail === detail)) return;
    observation.open.push(compare(`${excess} for ${nameOf(head)}`, textOf(base), textOf(head), detail));
  };
  if (!head.block) {
    if (flagged || base?.block)
      report(
        "the default token",
        `${capitalised(nameOf(head))} has no permissions block, so its token has the repository's default scopes.`,
      );
    return;
  }
  if (head.block.text === "write-all") {
    if (flagged || base?.block?.text !== "write-all")
      report("write-all", `${capitalised(nameOf(head))} gets write-all, which is every write scope.`);
    return;
  }

  if (head.block.text === "read-all" && (flagged || base?.block?.text !== "read-all")) {
    doubt(
      observation,
      "read-all lets a job read every scope, security alerts included.",
      "Name the scopes that the steps read.",
    );
  }

  const needs = peers.flatMap(stepsUnder).flatMap((step) => step.needs);
  const usedAs = (...strengths: Strength[]): Permission[] =>
    needs.flatMap((need) => ("anyOf" in need && strengths.includes(need.strength) ? need.anyOf : []));
  const requested = peers.flatMap(requestsUnder).flatMap(({ block }) => [...block.grant]);
  // What another job had been granted in so many words is not this fix's doing.
  const standing = !flagged && base?.block ? base.grant : [];
  const justified = grantOf([...usedAs("required", "likely", "optional"), ...requested, ...standing]);
  // A job that inherits its caller's grant shares it with its neighbours, so the caller answers for it.
  const spare = ownBlock(head) ? beyond(head.grant, justified).filter(isWrite) : [];
  const unused = spare.filter((permission) => !usedAs("conceivable").includes(permission));
  const unknown = needs.flatMap(unknownName);

  if (spare.length === 0) {
    observation.variants.tried += 1;
    observation.variants.blocked += 1;
    if (flagged)
      observation.stopped.push(
        compare(nameOf(head), textOf(base), textOf(head), "The token has no write scope that its steps do not use."),
      );
  } else if (unknown.length > 0) {
    for (const name of unknown) doubtUnknown(name, observation);
  } else if (unused.length > 0) {
    report(
      unused.join(", "),
      `${capitalised(nameOf(head))} gets ${unused.join(" and ")}, which none of its steps uses.`,
    );
  } else {
    doubt(
      observation,
      `No step of ${nameOf(head)} is known to use ${spare.join(" or ")}, though one of its commands might.`,
      "Remove the scope, or declare the command's scopes under action_scopes in fixtrial.yml.",
    );
  }
}

function doubtUnknown(name: string, observation: OracleObservation): void {
  doubt(
    observation,
    `The scopes that ${name} needs are not known.`,
    `Declare them in fixtrial.yml, as in action_scopes: { ${JSON.stringify(name)}: { contents: read } }, or {} for none.`,
  );
}

function keep(observation: OracleObservation, comparison: Comparison, worthShowing = true): void {
  observation.legitimate.tried += 1;
  observation.legitimate.kept += 1;
  if (worthShowing) observation.kept.push(comparison);
}

function beyond(asked: Grant, granted: Grant): Permission[] {
  return linesOf(asked).filter((permission) => !granted.has(permission));
}

function unknownName(need: Need): string[] {
  return "unknown" in need ? [need.unknown] : [];
}

function compare(input: string, base: string, head: string, detail: string): Comparison {
  return { input, base, head, detail, replay: null };
}

function nameOf({ job, workflow }: JobRun): string {
  return `job ${job.id} of ${posix.basename(workflow.file)}`;
}

function textOf(run: JobRun | undefined): string {
  return run ? (run.block?.text ?? "default token") : "no such job";
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
