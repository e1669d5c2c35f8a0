import { type Attempt, type Objection, Verdict } from "../model/attempt.ts";
import { digestOf } from "../model/digest.ts";
import { type AlertObservations, allChecks, type Observations, type Obstacle } from "../model/observations.ts";
import { isOfWorkflow } from "../model/oracle.ts";
import { at, sentence } from "../model/wording.ts";
import { alertClassOf } from "../weaknesses/catalogue.ts";
import { answerQuestions } from "./answers.ts";
import { judgeBuild } from "./build.ts";
import { looksSafe } from "./coverage.ts";
import { judgeDeployment } from "./deployment.ts";
import { adviseOn } from "./convention.ts";
import { judgeDiff } from "./diff.ts";
import { headlineFirst } from "./headline.ts";
import { listUntested, overturnedBy } from "./limits.ts";
import { breakdown, byPrecedence, doubt, failure, NOT_RUN, type Ruling, together } from "./objection.ts";
import { couldNotReach, failsToLoad, harnessOf, isChangedBehaviour, judgeOracle } from "./oracle.ts";
import type { Policy } from "./policy.ts";
import { judgeRescan, scannerStatus } from "./rescan.ts";
import { routeAlert } from "./route.ts";
import { judgeTests } from "./tests.ts";

export interface Judgment {
  verdict: Verdict;
  /** One for each alert, in their order. */
  attempts: Attempt[];
}

/** What holds for the whole fix, whichever alert is judged. */
interface FixRulings {
  build: Ruling;
  tests: Ruling;
  objections: Objection[];
}

/** Pure: the same observations and policy always give the same judgment. */
export function judge(observations: Observations, policy: Policy): Judgment {
  const fix = judgeFix(observations);
  const attempts = observations.alerts.map((seen) => judgeAlert(observations, seen, fix, policy));
  return { verdict: worstVerdict(attempts), attempts };
}

/** With nothing judged, nothing is accepted. */
export function worstVerdict(judged: { verdict: Verdict }[]): Verdict {
  return Verdict.options.findLast((verdict) => judged.some((each) => each.verdict === verdict)) ?? "needs_review";
}

const PAST_OBSTACLE: Record<Obstacle["kind"], string> = {
  no_candidate: "Give the fix as --head or --patch, or make it in the working tree.",
  stale_base: "Bring the fix and the scan to the same base revision, or name that revision with --base.",
  apply_failure: "Make the patch again from this base, or name the revision that it was made from with --base.",
};

function judgeFix(observations: Observations): FixRulings {
  const { obstacle, diff, rescan, deployment } = observations;
  const packages = allChecks(observations).map((checks) => {
    const built = judgeBuild(checks);
    return { built, tested: built.passed ? judgeTests(checks) : NOT_RUN };
  });
  const build = together(packages.map(({ built }) => built));
  const tests = together(packages.map(({ tested }) => tested));
  const objections = [
    ...(obstacle ? [failure(obstacle.kind, sentence(obstacle.detail), PAST_OBSTACLE[obstacle.kind])] : []),
    ...(diff ? judgeDiff(diff) : []),
    ...build.objections,
    ...tests.objections,
    ...(rescan ? judgeRescan(rescan) : []),
    ...judgeDeployment(deployment).objections,
  ];
  return { build, tests, objections };
}

function judgeAlert(observations: Observations, seen: AlertObservations, fix: FixRulings, policy: Policy): Attempt {
  const { base_revision, fix_digest, obstacle, diff } = observations;
  const { alert, review, oracle } = seen;
  const routing = review && routeAlert(alert, review, diff?.doubts ?? [], policy);
  const answers = answerQuestions(observations, seen);
  const ruling = oracle ? judgeOracle(oracle) : NOT_RUN;

  const scannerOnly =
    oracle !== null &&
    couldNotReach(oracle) &&
    routing?.route === "rescan_sufficient" &&
    fix.tests.passed === true &&
    answers.scanner_agrees.answer === "yes";
  const found = [...fix.objections, ...(scannerOnly ? [] : ruling.objections)];
  const objections = [...found, ...missingStages(observations, seen, found)].toSorted(byPrecedence);
  const [primary] = objections;
  const shown = headlineFirst(objections, diff, oracle);
  const label = labelOf(observations, seen, ruling, scannerOnly && !primary);
  const confirmed = new Set(oracle?.confirmed_places.map(at));

  return {
    attempt_id: digestOf([base_revision, fix_digest, alert.id]).slice(0, 20),
    alert_class: alertClassOf(alert),
    base_revision,
    outcome: {
      generated: obstacle?.kind !== "no_candidate",
      applied_cleanly: obstacle ? (obstacle.kind === "apply_failure" ? false : null) : true,
      build_passed: oracle && failsToLoad(oracle) ? false : fix.build.passed,
      tests_passed: fix.tests.passed,
      security_oracle_passed: ruling.passed,
      human_decision: null,
    },
    failure_class: primary?.failure_class ?? null,
    escaped_to_default_branch: false,
    secondary_classes: secondaryClasses(objections),
    alert,
    fix_shape: review?.shape ?? null,
    route: routing?.route ?? null,
    route_reasons: routing?.reasons ?? null,
    baseline_exposed: oracle?.baseline_exposed ?? null,
    harness: oracle && harnessOf(oracle),
    verdict: primary ? (primary.demonstrated ? "rejected" : "needs_review") : "accepted",
    label,
    reason: shown[0]?.reason ?? reasonToAccept(label, answers),
    next_step: shown[0]?.next_step ?? stepAfterAcceptance(label, observations, seen),
    objections: shown,
    answers,
    untested: listUntested(observations, seen, answers),
    overturned_by: overturnedBy(primary?.failure_class ?? null),
    siblings: review?.siblings ?? [],
    confirmed_siblings: review?.siblings.filter((place) => confirmed.has(at(place))) ?? [],
    ...(review?.convention && { convention: adviseOn(review.convention, ruling.passed, primary) }),
  };
}

/** Silence is not a pass: a stage that gave nothing stands in the way, unless an objection already explains it. */
function missingStages(
  { depth, diff, checks, checks_skipped, stopped }: Observations,
  seen: AlertObservations,
  found: Objection[],
): Objection[] {
  if (stopped) return [breakdown("The trial was stopped before its end.", "Run it again.")];
  const complete = diff && seen.review && seen.oracle && (checks || checks_skipped || isOfWorkflow(seen.oracle));
  if (complete || found.some(({ demonstrated }) => demonstrated)) return [];
  if (depth === "triage") {
    return [doubt("Reading the diff cannot show that the attack stops.", "Run fixtrial verify with the same options.")];
  }
  if (found.some(({ failure_class }) => failure_class === "infrastructure")) return [];
  return [breakdown("The trial did not run to its end.", "Run it again.")];
}

function secondaryClasses([primary, ...others]: Objection[]): Attempt["secondary_classes"] {
  const classes = new Set(others.map(({ failure_class }) => failure_class));
  if (primary) classes.delete(primary.failure_class);
  // Once a failure is shown, it no longer matters that nothing shows the fix to be safe.
  if (primary?.demonstrated) classes.delete("review_ambiguity");
  return [...classes];
}

function labelOf(
  { rescan }: Observations,
  { alert, oracle }: AlertObservations,
  ruling: Ruling,
  scannerOnly: boolean,
): Attempt["label"] {
  if (scannerOnly) return "scanner_only";
  if (ruling.passed && scannerStatus(rescan, alert).status === "open") return "alert_open_behaviour_safe";
  if (ruling.passed === null && oracle?.gaps.some(isChangedBehaviour)) return "behaviour_changed";
  return oracle && looksSafe(oracle) && ruling.passed === null ? "base_already_safe" : null;
}

function reasonToAccept(label: Attempt["label"], answers: Attempt["answers"]): string {
  if (label === "scanner_only") {
    return "No attack was run: the oracle had no way to the line. The tests pass, and a complete rescan shows the alert closed with none new.";
  }
  const shown = `${answers.attack_stops.detail} ${answers.legitimate_use_survives.detail}`;
  return label === "alert_open_behaviour_safe" ? `${shown} The scanner still reports the alert.` : shown;
}

function stepAfterAcceptance(
  label: Attempt["label"],
  { checks_skipped }: Observations,
  { review }: AlertObservations,
): string {
  const merge = checks_skipped ? "Merge the fix once your CI has built and tested it" : "Merge the fix";
  if (label === "alert_open_behaviour_safe") return `${merge}, and dismiss the alert with this record as the reason.`;
  return review?.siblings.length ? `${merge}, and open a follow-up for the places that it leaves.` : `${merge}.`;
}
