import { judge } from "../judge/judge.ts";
import { policyWith } from "../judge/policy.ts";
import { Route } from "../model/attempt.ts";
import type { AlertObservations, Observations } from "../model/observations.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { type Bench, runRevisions } from "./bench.ts";
import { exposeNewAlerts } from "./new-alerts.ts";
import { DEFAULT_SEED, type Settings } from "./options.ts";
import { oracleMethodFor } from "./oracle-method.ts";
import type { Submission } from "./submission.ts";

interface Run {
  observations: Observations;
  /** Null when nothing had to run. */
  isolation: Sandbox["isolation"] | null;
}

/** The second stage: adds to what reading showed all that running both revisions shows. */
export async function runCode(submission: Submission, read: Observations, settings: Settings): Promise<Run> {
  const { fix, config } = submission;
  const searched = inRouteOrder(read, settings).filter(({ alert }) => oracleMethodFor(alert) === "search");
  if (!fix || searched.length === 0) return { observations: read, isolation: null };

  const { seed = DEFAULT_SEED, budget = Infinity, progress } = settings;
  const sandbox = await openSandbox(settings.sandbox);
  const bench: Bench = { ...submission, fix, sandbox, seed, hasTime: countdown(budget), progress };
  const targets = searched.map(({ alert, review }) => ({ alert, siblings: review?.siblings ?? [] }));
  const { checks, oracles, rescan } = await runRevisions(bench, targets, read.rescan ? undefined : config.scanner);

  const scanned = read.rescan ?? rescan;
  const answers = new Map(searched.map((seen, index) => [seen, oracles[index]]));
  const observations = {
    ...read,
    checks,
    rescan: scanned && (await exposeNewAlerts(scanned, bench)),
    alerts: read.alerts.map((seen) => ({ ...seen, oracle: answers.get(seen) ?? seen.oracle })),
  };
  return { observations, isolation: sandbox.isolation };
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
