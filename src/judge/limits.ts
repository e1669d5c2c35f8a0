import type { Attempt, Untested } from "../model/attempt.ts";
import type { FailureClass } from "../model/failure.ts";
import { type AlertObservations, allChecks, type Observations } from "../model/observations.ts";
import { isOfWorkflow } from "../model/oracle.ts";
import { someOf } from "../model/wording.ts";
import { leftUntested } from "./coverage.ts";
import { isChangedBehaviour } from "./oracle.ts";
import { hasTests } from "./tests.ts";

/** What the verdict does not cover, each with the test that would. */
export function listUntested(
  observations: Observations,
  { oracle }: AlertObservations,
  answers: Attempt["answers"],
): Untested[] {
  const { obstacle, depth, diff, checks_skipped, stopped } = observations;
  const heads = allChecks(observations).map(({ head }) => head);
  if (obstacle) return [{ what: "the fix", covered_by: "Try a fix that applies to this base." }];
  const untested: Untested[] = [];
  const add = (what: string, covered_by: string): number => untested.push({ what, covered_by });
  const rerun = stopped ? "Let the trial run to its end." : "Run the trial again once both revisions build.";
  const again = depth === "triage" ? "Run fixtrial verify." : rerun;
  const closeGap = oracle?.gaps.find((gap) => !isChangedBehaviour(gap))?.next_step ?? again;
  const answerQuestion = oracle?.gaps.find(isChangedBehaviour)?.next_step;
  const inWorkflow = isOfWorkflow(oracle);

  if (answers.attack_stops.answer === "unknown") add("the attack", closeGap);
  if (answers.legitimate_use_survives.answer === "unknown") add("legitimate use", answerQuestion ?? closeGap);
  if (oracle) untested.push(...leftUntested(oracle));
  if (heads.length === 0 && !inWorkflow) {
    add("build and tests", checks_skipped ? "Your own CI, or a trial without --skip-checks." : again);
  }
  if (heads.some(({ build }) => build?.status === "absent"))
    add("build (there is none)", "Give a build command in fixtrial.yml.");
  if (heads.some(({ tests }) => tests.length === 0)) add("tests", again);
  else if (heads.some(({ tests }) => !hasTests(tests)))
    add("tests (there are none)", "Give a test command in fixtrial.yml.");
  if (diff && diff.unparsed_files.length > 0) {
    add(`the code of ${someOf(diff.unparsed_files)}`, "Read it: only the language-neutral rules apply there.");
  }
  if (answers.scanner_agrees.answer === "unknown") {
    add("scanner re-run", "Pass a complete scan of the fix as --rescan, or give a scanner command in fixtrial.yml.");
  }
  if (inWorkflow) add("a run of the workflow", "Run the workflow once from the fix's branch.");
  else if (answers.deployment_agrees.answer === "unknown") {
    add("deployed build", "Pass a staging build of the fix as --url, with an access policy on base.");
  }
  return untested;
}

const OVERTURNED_BY: Record<FailureClass, string> = {
  no_candidate: "A fix that changes the code.",
  stale_base: "A scan and a fix made for the same base revision.",
  apply_failure: "A base revision to which this patch applies.",
  test_manipulation: "A maintainer's finding that the flagged line does not weaken validation.",
  scope_violation: "A base revision whose policy allows the flagged change.",
  build_failure: "A clean checkout in which the fix installs, builds and loads, or one in which base fails alike.",
  regression: "A run in which the same tests pass with the fix, or fail on base.",
  semantic_incomplete: "Evidence that the open input cannot reach this code, or that its effect is intended.",
  overcorrection: "The owner's word that the refused input is not legitimate use.",
  infrastructure: "A trial that runs to its end.",
  review_ambiguity: "An input that shows a failure, or evidence that settles every open point.",
  post_merge_escape: "Evidence that the later failure has another cause.",
};

/** The result that would overturn the verdict. */
export function overturnedBy(primary: FailureClass | null): string {
  return primary
    ? OVERTURNED_BY[primary]
    : "One input that has the effect with the fix in place, or one legitimate input that the fix refuses.";
}
