import { join } from "node:path";
import { locate } from "../ecosystems/locate.ts";
import { grouped } from "../model/groups.ts";
import { languageOf } from "../model/language.ts";
import type { AlertObservations, Observations } from "../model/observations.ts";
import { type OraclePlan, planOracle } from "../oracle/plan.ts";
import { searchAndAsk, sideBySide, startRevisions, type TrialContext } from "./context.ts";
import type { NoteStage } from "./interim.ts";
import { MatrixOracle } from "./matrix-oracle.ts";
import { exposeNewAlerts } from "./new-alerts.ts";
import { runScanner } from "./scanner.ts";

/** Runs both revisions for the searched alerts. Each package among them gets its own runtime, build and tests. */
export async function observe(
  read: Observations,
  searched: AlertObservations[],
  note: NoteStage,
  context: TrialContext,
): Promise<Observations> {
  context.progress?.("Preparing both revisions");
  const observations = { ...read };
  const add: NoteStage = (seen) => note(Object.assign(observations, seen));
  const whole = await planFor(searched, context);
  const packages = await byPackage(searched, whole, context.config);
  for (const [index, alerts] of packages.entries()) {
    const config = index === 0 ? context.config : { ...context.config, commands: {}, service: {} };
    const own = { ...context, config, scratch: join(context.scratch, `${index}`) };
    await observePackage(
      packages.length === 1 ? whole : await planFor(alerts, own),
      index === 0,
      observations,
      add,
      own,
    );
  }
  const { rescan } = observations;
  return {
    ...observations,
    rescan: rescan && (await exposeNewAlerts(rescan, { ...context, scratch: join(context.scratch, "new-alerts") })),
  };
}

function planFor(
  alerts: AlertObservations[],
  { fix, scratch, seed, holdOut, config }: TrialContext,
): Promise<OraclePlan> {
  const targets = alerts.map(({ alert, review }) => ({ alert, siblings: review?.siblings ?? [] }));
  return planOracle({
    fix,
    targets,
    scratch,
    seed,
    holdOut,
    recipe: config.service,
    intended: config.intended_changes,
  });
}

/**
 * An alert in a file that is no code, such as a template, goes with the first package. Commands or a recipe in the
 * configuration say how all of that package's language runs.
 */
async function byPackage(
  alerts: AlertObservations[],
  plan: OraclePlan,
  { commands, service }: TrialContext["config"],
): Promise<AlertObservations[][]> {
  const isOne = Object.keys({ ...commands, ...service }).length > 0;
  const files = filesOf(plan);
  const homes = await Promise.all(
    files.map((file) => locate(plan.fix.base, [languageOf(file) ? file : (files.find(languageOf) ?? file)])),
  );
  const names = homes.map(({ ecosystem, directory }) =>
    isOne ? `${ecosystem.language}` : `${ecosystem.name} ${directory}`,
  );
  return grouped(alerts, (seen) => names[alerts.indexOf(seen)] ?? "");
}

function filesOf({ trials }: OraclePlan): string[] {
  return trials.map(({ alert, target }) => (target?.place ?? alert).file);
}

/** The scanner and the deployed build are asked once, with the first package. */
async function observePackage(
  plan: OraclePlan,
  isFirst: boolean,
  { alerts, rescan, other_checks = [] }: Observations,
  add: NoteStage,
  context: TrialContext,
): Promise<void> {
  const matrix = await MatrixOracle.plan(context, plan.recording);
  const flows = plan.trials.flatMap(({ alert }) => alert.flow.map(({ file }) => file));
  const revisions = startRevisions(context, [...filesOf(plan), ...flows], plan.recording);
  const withOracles = (oracles: AlertObservations["oracle"][]): AlertObservations[] =>
    alerts.map((seen) => ({
      ...seen,
      oracle: oracles[plan.trials.findIndex(({ alert }) => alert === seen.alert)] ?? seen.oracle,
    }));
  await sideBySide([
    context.skipChecks
      ? Promise.resolve(add({ checks_skipped: true }))
      : revisions.observed.then((checks) => add(isFirst ? { checks } : { other_checks: [...other_checks, checks] })),
    searchAndAsk(plan, revisions, context, matrix).then((oracles) => add({ alerts: withOracles(oracles) })),
    rescan || !isFirst ? Promise.resolve() : runScanner(revisions, context).then((scanned) => add({ rescan: scanned })),
  ]);
  const deployment = isFirst && context.deployed && (await matrix.observeDeployment(context.deployed, revisions));
  if (deployment) add({ deployment });
}
