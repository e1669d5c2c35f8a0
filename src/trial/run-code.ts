import { judge } from "../judge/judge.ts";
import { policyWith } from "../judge/policy.ts";
import { Route } from "../model/attempt.ts";
import type { AlertObservations, Observations } from "../model/observations.ts";
import { blankObservation } from "../model/oracle.ts";
import { at } from "../model/wording.ts";
import { skipped } from "../oracle/gaps.ts";
import { withScratch } from "../process/scratch.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { startInterim } from "./interim.ts";
import { observe } from "./observe.ts";
import { FIXED_SEED, type Settings } from "./options.ts";
import { oracleMethodFor } from "./oracle-method.ts";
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
