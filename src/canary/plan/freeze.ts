import { dirname } from "node:path";
import type { Ledger } from "../../ledger/ledger.ts";
import { digestOf } from "../../model/digest.ts";
import { InputError } from "../../model/errors.ts";
import { openSandbox } from "../../sandbox/open.ts";
import type { Settings } from "../../trial/options.ts";
import { cohortOf, skewOf } from "../assignment.ts";
import { percentRaised, type Plan, planFrozen, type PlannedAlert } from "../events.ts";
import { readState, refuseIfHalted } from "../state.ts";
import { survey, type Survey } from "./eligibility.ts";
import { type PlanFile, readPlanFile } from "./plan-file.ts";

export interface PlanOptions extends Pick<Settings, "sandbox" | "progress"> {
  /** Say what would happen, and store nothing. */
  dryRun?: boolean;
}

export interface Planned {
  /** `empty`: no alert would be assigned, so no canary starts. */
  result: "started" | "raised" | "unchanged" | "empty";
  stored: boolean;
  /** The canary that this one ends. */
  replaces: string | null;
  plan: Plan;
  assigned: PlannedAlert[];
  warnings: string[];
}

/** The same terms continue the running canary with the alerts that it froze. Any others start a new one. */
export async function freezePlan(ledger: Ledger, file: string, options: PlanOptions = {}): Promise<Planned> {
  const declared = await readPlanFile(file);
  const state = await readState(ledger);
  const running = state.canary?.plan;
  const terms = digestOf({ ...declared, percent: undefined });
  const continues = running?.terms === terms;
  if (continues && declared.percent === running.percent) return outcome("unchanged", running, false);
  refuseIfHalted(state, "it cannot be widened or replaced");

  if (continues) {
    if (declared.percent < running.percent) {
      throw new InputError(
        `The canary is at ${running.percent}%, and nothing leaves a cohort. Keep or raise percent, or change name to start a new canary.`,
      );
    }
    const raise = { canary: running.id, percent: declared.percent };
    if (!options.dryRun) await ledger.append([percentRaised.entry(raise, { once: raise })]);
    return outcome("raised", { ...running, percent: declared.percent }, !options.dryRun);
  }

  const found = await surveyAll(declared, dirname(file), options);
  const { name, percent, window_days, fixer, gates } = declared;
  const id = digestOf([terms, running?.id]).slice(0, 12);
  const plan = { id, name, terms, percent, window_days, fixer, gates, ...found };
  if (cohortOf(plan).size === 0) return outcome("empty", plan, false);
  if (!options.dryRun) await ledger.append([planFrozen.entry(plan, { once: id })]);
  return { ...outcome("started", plan, !options.dryRun), replaces: running?.id ?? null };
}

async function surveyAll(
  plan: PlanFile,
  folder: string,
  { sandbox: isolation, progress }: PlanOptions,
): Promise<Pick<Plan, "repositories" | "alerts" | "excluded">> {
  const sandbox = await openSandbox(isolation);
  const surveys: Survey[] = [];
  for (const entry of plan.repositories) {
    const found = await survey(entry, { plan, folder, sandbox, progress });
    const { name } = found.repository;
    if (surveys.some(({ repository }) => repository.name === name)) {
      throw new InputError(`The plan has two repositories named ${name}. List each once, or give each its own name.`);
    }
    surveys.push(found);
  }
  return {
    repositories: surveys.map(({ repository }) => repository),
    alerts: surveys.flatMap(({ alerts }) => alerts),
    excluded: surveys.flatMap(({ excluded }) => excluded),
  };
}

function outcome(result: Planned["result"], plan: Plan, stored: boolean): Planned {
  const skew = skewOf(plan);
  return { result, stored, replaces: null, plan, assigned: [...cohortOf(plan).values()], warnings: skew ? [skew] : [] };
}
