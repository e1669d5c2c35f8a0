import { BUILD_STEPS } from "../judge/build.ts";
import { scannerStatus } from "../judge/rescan.ts";
import { compareTests } from "../judge/test-changes.ts";
import type { Attempt, Untested } from "../model/attempt.ts";
import { notesOf, type Step, succeeded } from "../model/checks.ts";
import { allChecks, type Observations } from "../model/observations.ts";
import { at, counted, someOf } from "../model/wording.ts";
import type { TrialRecord } from "../record/record.ts";
import { targetFacts } from "./matrix-table.ts";
import type { Case } from "./cases.ts";
import { atSide } from "./sides.ts";

/** What a program printed, where that is the evidence. */
export interface Output {
  title: string;
  text: string;
}

/** `Build ✓`, `Tests 14/14 ✓`: a few words on each stage that ran. */
export function tallies(observations: Observations, { attempt, oracle }: Case): string[] {
  const { rescan, deployment } = observations;
  const heads = allChecks(observations).map(({ head }) => head);
  const { build_passed, tests_passed } = attempt.outcome;
  const mark = (passed: boolean | null): string => (passed === null ? "?" : passed ? "✓" : "✗");
  const cases = heads.flatMap(({ tests }) => tests[0]?.cases ?? []).filter(({ status }) => status !== "skipped");
  const passed = cases.filter(({ status }) => status === "passed").length;
  const ranTests = heads.flatMap(({ tests }) => tests).some(({ status }) => status !== "absent");
  const { variants, legitimate } = oracle?.method === "permissions" ? {} : (oracle ?? {});
  return [
    heads.length > 0 &&
      `${heads.every(({ build }) => build?.status === "absent") ? "Load" : "Build"} ${mark(build_passed)}`,
    ranTests && `Tests ${cases.length > 0 ? `${passed}/${cases.length} ` : ""}${mark(tests_passed)}`,
    variants?.tried && `Variants ${variants.blocked}/${variants.tried} blocked`,
    legitimate?.tried && `Legitimate inputs ${legitimate.kept}/${legitimate.tried} kept`,
    rescan && `Scanner: alert ${scannerStatus(rescan, attempt.alert).status}, ${rescan.new_alerts.length} new`,
    deployment && `Deployed cells ${deployment.passed}/${deployment.total}`,
  ].filter((text) => typeof text === "string");
}

/** The output of whatever failed. */
export function failedOutputs(observations: Observations): Output[] {
  const outputs: Output[] = [];
  const add = (side: string, step: Step): number =>
    outputs.push({ title: `${side}: ${step.command ?? "load"}`, text: step.detail });
  for (const checks of allChecks(observations)) {
    for (const [side, steps] of [
      ["base", checks.base],
      ["fix", checks.head],
    ] as const) {
      const failed = BUILD_STEPS.map((name) => steps[name]).find((step) => step && !succeeded(step));
      if (failed?.command) add(side, failed);
    }
    const { regressed, newFailures, excused } = compareTests(checks.base.tests, checks.head.tests);
    const broken = [...regressed, ...newFailures];
    outputs.push(...broken.map(({ name, message }) => ({ title: `test: ${name}`, text: message })));
    const last = checks.head.tests.at(-1);
    if (last?.status === "failed" && broken.length + excused.length === 0) add("fix", last);
  }
  const loadFailure = observations.alerts.find(({ oracle }) => oracle?.load_failure)?.oracle?.load_failure;
  if (loadFailure) outputs.push({ title: "fix: start", text: loadFailure });
  return outputs.filter(({ text }) => text.trim() !== "");
}

/** What a reviewer should know of the whole fix, though it does not decide the verdict. */
export function remarks({ observations, environment, budget_seconds, held_out, notes }: TrialRecord): string[] {
  const { diff, rescan, alerts } = observations;
  const packages = allChecks(observations);
  const excused = packages
    .flatMap(({ base, head }) => compareTests(base.tests, head.tests).excused)
    .map(({ name }) => name);
  const idle = packages.flatMap((checks) => checks.new_tests_passing_on_base);
  const skipped = alerts.filter(({ oracle }) => oracle?.gaps.some(({ kind }) => kind === "skipped"));
  const elsewhere = rescan?.new_alerts.filter(({ blames_fix }) => !blames_fix) ?? [];
  return [
    ...notes,
    ...packages.flatMap(notesOf),
    ...(observations.deployment?.warnings ?? []),
    held_out && "This is the trial of a draft: part of the variants was held out.",
    environment.isolation === "none" && "Project code ran without a sandbox.",
    skipped.length > 0 &&
      `The budget of ${budget_seconds} s left out ${counted(skipped.length, "alert")}: ${skipped.map(({ alert }) => at(alert)).join(", ")}`,
    ...(diff?.findings ?? [])
      .filter(({ consequence }) => consequence === "noted")
      .map((finding) => `${atSide(finding, finding.side)}: ${finding.message}`),
    idle.length > 0 && `New tests that also pass on base, and so do not guard the fix: ${someOf(idle)}`,
    excused.length > 0 && `Tests that flake or also fail on base (${excused.length}): ${someOf(excused)}`,
    elsewhere.length > 0 &&
      `Other new alerts: ${someOf(elsewhere.map((found) => `${found.rule} at ${atSide(found, "head")}`))}`,
  ].filter((text) => typeof text === "string");
}

export interface Sibling {
  place: string;
  confirmed: boolean;
}

/** The same weakness elsewhere, confirmed places first. A place that has an alert in this batch has a verdict instead. */
export function siblingsOf(attempts: Attempt[], batch: Attempt[]): Sibling[] {
  const judged = new Set(batch.map(({ alert }) => at(alert)));
  const confirmed = new Set(attempts.flatMap(({ confirmed_siblings }) => confirmed_siblings.map(at)));
  return [...new Set([...confirmed, ...attempts.flatMap(({ siblings }) => siblings.map(at))])]
    .filter((place) => !judged.has(place))
    .map((place) => ({ place, confirmed: confirmed.has(place) }));
}

/** What was not tested for at least one alert. */
export function untestedOf(attempts: Attempt[]): Untested[] {
  return [...new Map(attempts.flatMap(({ untested }) => untested).map((entry) => [entry.what, entry])).values()];
}

/** What it takes to repeat the trial. */
export function provenance({
  revisions,
  environment,
  seed,
  configuration_digest,
  created_at,
  observations: { deployment },
}: TrialRecord): [string, string][] {
  return [
    ["Base", revisions.base],
    ["Head", revisions.head ?? "not committed; the record holds the patch"],
    ["Time", created_at],
    ["Isolation", environment.isolation ?? "no project code ran"],
    [
      "Tools",
      Object.entries(environment.tools)
        .map(([name, version]) => `${name} ${version}`)
        .join(", "),
    ],
    ["Platform", environment.platform],
    ["Seed", String(seed)],
    ["Configuration", configuration_digest.slice(0, 12)],
    ...(deployment ? targetFacts(deployment) : []),
  ];
}

export function replayCommand(recordFile: string): string {
  return commandLine("replay", recordFile);
}

/** A call of Fixtrial, with each word quoted for a POSIX shell when it has to be. */
export function commandLine(...words: string[]): string {
  const quoted = (word: string): string => (/^[\w./@:+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return ["fixtrial", ...words.map(quoted)].join(" ");
}
