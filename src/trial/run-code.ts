import { join } from "node:path";
import { judge } from "../judge/judge.ts";
import { policyWith } from "../judge/policy.ts";
import { Route } from "../model/attempt.ts";
import type { AlertObservations, Observations } from "../model/observations.ts";
import { blankObservation } from "../model/oracle.ts";
import { at } from "../model/wording.ts";
import { skipped } from "../oracle/gaps.ts";
import { planOracle } from "../oracle/plan.ts";
import { withScratch } from "../process/scratch.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { type TrialContext, searchAndAsk, sideBySide, startRevisions } from "./context.ts";
import { type NoteStage, startInterim } from "./interim.ts";
import { MatrixOracle } from "./matrix-oracle.ts";
import { exposeNewAlerts } from "./new-alerts.ts";
import { FIXED_SEED, type Settings } from "./options.ts";
import { oracleMethodFor } from "./oracle-method.ts";
import { runScanner } from "./scanner.ts";
import type { Submission } from "./submission.ts";

interface Run {
  observations: Observations;
  /** Null when nothing had to run. */
  sandbox: Sandbox | null;
}

/** The second stage: adds to what reading showed all that running both revisions shows. */
export async function runCode(submission: Submission, reviewed: Observations, settings: Settings): Promise<Run> {
  const { fix, config } = submission;
  const stepsRun = await runSteps(submission, reviewed, settings);
  const read = stepsRun.observations;
  const searched = inRouteOrder(read, settings).filter(({ alert }) => oracleMethodFor(alert, config) === "search");
  if (!fix || searched.length === 0) return stepsRun;

  const { seed = FIXED_SEED, budget, progress, onTest, deployed, holdOut, skipChecks } = settings;
  const hasTime = budget === undefined ? undefined : countdown(budget);
  const sandbox = stepsRun.sandbox ?? (await openSandbox(settings.sandbox));
  const note = startInterim(submission, read, sandbox, settings);
  const observations = await withScratch((scratch) =>
    observe(read, searched, note, {
      ...submission,
      fix,
      sandbox,
      scratch,
      seed,
      hasTime,
      progress,
      onTest,
      deployed,
      holdOut,
      skipChecks,
    }),
  );
  return { observations, sandbox };
}

/** The steps of a workflow need none of the project's dependencies, so they run before anything is installed. */
async function runSteps({ fix, config }: Submission, read: Observations, settings: Settings): Promise<Run> {
  const inSteps = read.alerts.filter(({ alert }) => oracleMethodFor(alert, config) === "steps");
  if (!fix || inSteps.length === 0) return { observations: read, sandbox: null };
  const [sandbox, { tryInjection }] = await Promise.all([
    openSandbox(settings.sandbox),
    import("../oracle/workflow/injection.ts"),
  ]);
  const hasTime = countdown(settings.budget ?? Infinity);
  const alerts = [...read.alerts];
  for (const seen of inSteps) {
    settings.progress?.(`Running the step at ${at(seen.alert)}`);
    const oracle = hasTime()
      ? await tryInjection(fix, seen.alert, sandbox, settings.seed ?? FIXED_SEED)
      : { ...blankObservation("workflow"), gaps: [skipped()] };
    alerts[alerts.indexOf(seen)] = { ...seen, oracle };
  }
  return { observations: { ...read, alerts }, sandbox };
}

async function observe(
  read: Observations,
  searched: AlertObservations[],
  note: NoteStage,
  context: TrialContext,
): Promise<Observations> {
  const { fix, scratch, seed, holdOut } = context;
  context.progress?.("Preparing both revisions");
  const targets = searched.map(({ alert, review }) => ({ alert, siblings: review?.siblings ?? [] }));
  const { service: recipe, intended_changes: intended } = context.config;
  const plan = await planOracle({ fix, targets, scratch, seed, holdOut, recipe, intended });
  const matrix = await MatrixOracle.plan(context, plan.recording);
  const revisions = startRevisions(
    context,
    [
      ...plan.trials.map(({ alert, target }) => (target?.place ?? alert).file),
      ...searched.flatMap(({ alert }) => alert.flow.map(({ file }) => file)),
    ],
    plan.recording,
  );
  const noted = async <Seen extends Partial<Observations>>(stage: Promise<Seen>): Promise<Seen> => {
    note(await stage);
    return stage;
  };
  const withOracles = (oracles: AlertObservations["oracle"][]): Pick<Observations, "alerts"> => ({
    alerts: read.alerts.map((seen) => ({ ...seen, oracle: oracles[searched.indexOf(seen)] ?? seen.oracle })),
  });
  const unchecked = { checks: null, checks_skipped: true } as const;
  const [checks, alerts, rescan] = await sideBySide([
    noted<Partial<Observations>>(
      context.skipChecks ? Promise.resolve(unchecked) : revisions.observed.then((checks) => ({ checks })),
    ),
    noted(searchAndAsk(plan, revisions, context, matrix).then(withOracles)),
    read.rescan ? Promise.resolve(read.rescan) : runScanner(revisions, context),
  ]);

  const deployment = context.deployed && (await matrix.observeDeployment(context.deployed, revisions));
  return {
    ...read,
    ...checks,
    ...alerts,
    ...(deployment && { deployment }),
    rescan: rescan && (await exposeNewAlerts(rescan, { ...context, scratch: join(scratch, "new-alerts") })),
  };
}

function inRouteOrder(read: Observations, { repairRates }: Settings): AlertObservations[] {
  const { attempts } = judge(read, policyWith(repairRates));
  return Route.options.flatMap((route) => read.alerts.filter((_, index) => attempts[index]?.route === route));
}

/** The clock starts when the oracle first asks, so that installing and building cost it nothing. */
function countdown(seconds: number): () => boolean {
  let start: number | undefined;
  return () => {
    const now = performance.now();
    start ??= now;
    return now - start < seconds * 1000;
  };
}
