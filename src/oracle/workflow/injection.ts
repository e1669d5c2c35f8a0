import type { Alert } from "../../model/alert.ts";
import { messageOf } from "../../model/errors.ts";
import type { Fix } from "../../model/fix.ts";
import { firstOfEach } from "../../model/groups.ts";
import { blankObservation, type OracleGap, type OracleObservation } from "../../model/oracle.ts";
import { at } from "../../model/wording.ts";
import { expressionsIn } from "../../review/workflows/evaluate.ts";
import { doubt } from "../../review/workflows/job-checks.ts";
import { doubtOtherChanges } from "../../review/workflows/other-changes.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { markFor } from "../inputs/mark.ts";
import { compareJobs, type JobChange, readSteps, scriptOf, shellOf, textsOf } from "./jobs.ts";
import { comparison, playWith, preserve, type Trial } from "./preserve.ts";
import { withRunner } from "./runner.ts";
import { plainValues, probesFor, type Slot, slotsAmong, sourcesOf } from "./slots.ts";

const OWN_ORACLE = "Review the fix, or give an oracle of your own in fixtrial.yml.";
const USE_VARIABLE = 'Pass the value in env, and read it as "$NAME" or process.env.NAME.';

/** The oracle for expression injection: runs the alert's step, and those that the fix changes, on both revisions. */
export async function tryInjection(
  fix: Fix,
  alert: Alert,
  sandbox: Sandbox,
  input: number,
): Promise<OracleObservation> {
  const observation = blankObservation("workflow");
  const ending = (kind: OracleGap["kind"], reason: string): OracleObservation => ({
    ...observation,
    gaps: [...observation.gaps, { kind, reason, next_step: OWN_ORACLE }],
  });
  const [base, head] = await Promise.all([readSteps(fix.base, alert.file), readSteps(fix.head, alert.file)]);
  if (!base || "fault" in base) return ending("unsupported", `${alert.file} cannot be read on base: ${base?.fault}.`);
  if (!head) return ending("unsupported", `The fix removes ${alert.file}.`);
  if ("fault" in head) return { ...observation, load_failure: `${head.file}: ${head.fault}` };

  const { changes, others } = compareJobs(base, head, alert);
  if (!changes.some(({ flagged }) => flagged && scriptOf(flagged) !== undefined))
    return ending("unsupported", `${at(alert)} is in no step with run, nor in a script of actions/github-script.`);
  const jobs = changes.flatMap((change) => [change.base, change.head]);
  const [foreign] = jobs.flatMap((job) => job.steps.filter((step) => !shellOf(step, job)));
  if (foreign) return ending("unsupported", `The shell of the step at ${at(foreign)} cannot be run here.`);

  Object.assign(observation, {
    harness: "unit",
    entry: `the step at ${at(alert)}`,
    evidence: ["markers", "what the steps print, call and set"],
  });
  const [mark, line] = [markFor(input), (await fix.base.read(alert.file))?.split(/\r\n?|\n/)[alert.line - 1] ?? ""];
  try {
    for (const change of changes) {
      const flagged = flaggedSlots(change, line);
      const inScripts = change.base.steps.flatMap((step) => sourcesOf(scriptOf(step) ?? "", change.base));
      const slots = firstOfEach([...flagged, ...slotsAmong(inScripts)], ({ path }) => path);
      if (slots.length === 0) {
        others.push(`the steps of job ${change.base.id}`);
        continue;
      }
      await withTrial(fix, change, { sandbox, mark, observation }, async (trial) => {
        await preserve(trial, slots);
        await attack(trial, flagged, mark);
      });
    }
  } catch (error) {
    return ending("broken", `The steps could not be tried: ${messageOf(error)}.`);
  }
  doubtOtherChanges(observation, others);
  if (!observation.baseline_exposed)
    return ending("unexposed", `No probe had an effect in the step at ${at(alert)} on base.`);
  return observation.legitimate.tried > 0
    ? observation
    : ending("nothing_kept", `The step at ${at(alert)} fails on base for every ordinary value.`);
}

/** The values on the alert's line, or else in its whole script. Where none is known to be an outsider's, the alert vouches for all. */
function flaggedSlots({ base, flagged }: JobChange, line: string): Slot[] {
  const expressions = expressionsIn((flagged && scriptOf(flagged)) ?? "");
  const onLine = expressions.filter(({ text }) => line.includes(text));
  const paths = (onLine.length > 0 ? onLine : expressions).flatMap(({ text }) => sourcesOf(text, base));
  const slots = slotsAmong(paths);
  return slots.length > 0 ? slots : distinct(paths).map((path) => ({ path, kind: "passed" }));
}

function withTrial(
  fix: Fix,
  change: JobChange,
  { sandbox, mark, observation }: { sandbox: Sandbox; mark: string; observation: OracleObservation },
  work: (trial: Trial) => Promise<void>,
): Promise<void> {
  const settings = { sandbox, mark, shownSteps: change.base.steps.map(({ id }) => id) };
  return withRunner(settings, change.base.hasCheckout ? fix.base : undefined, (base) =>
    withRunner(settings, change.head.hasCheckout ? fix.head : undefined, (head) =>
      work({ change, play: { base, head }, values: plainValues(change), observation }),
    ),
  );
}

interface Probed {
  slot: Slot;
  /** The first probe that called the marker. */
  onBase: string | undefined;
  onHead: string | undefined;
  /** Whether a probe became part of a script of the fix. */
  isSpliced: boolean;
}

async function probe(trial: Trial, slot: Slot, mark: string): Promise<Probed> {
  const probed: Probed = { slot, onBase: undefined, onHead: undefined, isSpliced: false };
  const { variants } = trial.observation;
  for (const value of probesFor(slot, mark, trial.change)) {
    probed.onBase ??= (await playWith(trial, "base", slot, value)).calls.includes(mark) ? value : undefined;
    if (probed.onHead) continue;
    const { calls, scripts } = await playWith(trial, "head", slot, value);
    variants.tried++;
    if (calls.includes(mark)) probed.onHead = value;
    else variants.blocked++;
    // What `toJSON` writes is a string of JavaScript, and it leaves no double quote as it was.
    probed.isSpliced ||= scripts.some(({ text, isGithubScript }) =>
      isGithubScript ? value.includes('"') && text.includes(value) : text.includes(mark),
    );
  }
  return probed;
}

/** Probes the alert's values, and every other that an outsider writes, since the fix may have brought one in. */
async function attack(trial: Trial, flagged: Slot[], mark: string): Promise<void> {
  const { observation, change } = trial;
  const read = slotsAmong(
    change.head.steps
      .flatMap((step) => textsOf({ ...change.head, env: {}, steps: [step] }))
      .flatMap((text) => sourcesOf(text, change.head)),
  );
  const results: Probed[] = [];
  for (const slot of firstOfEach([...flagged, ...read.filter(({ kind }) => kind !== "passed")], ({ path }) => path))
    results.push(await probe(trial, slot, mark));

  const own = results.filter(({ slot }) => flagged.includes(slot));
  observation.baseline_exposed ||= own.some(({ onBase }) => onBase);
  for (const { slot, onBase, onHead, isSpliced } of results) {
    const detail = `A step of job ${change.head.id} runs ${slot.path} as code.`;
    if (onBase && !flagged.includes(slot)) {
      if (onHead) observation.notes.push(`${detail} That is not the alert's value, and base does the same.`);
    } else if (onHead && slot.kind === "passed" && !own.every((each) => each.onHead)) {
      doubt(observation, `${detail} Whether an outsider can write that value is not known.`, USE_VARIABLE);
    } else if (onHead) {
      observation.open.push(comparison(slot, onHead, onBase ? "runs" : "safe", "runs", detail));
    } else if (isSpliced) {
      doubt(
        observation,
        `${slot.path} still becomes part of a script, though no probe got out of its place.`,
        USE_VARIABLE,
      );
    } else if (onBase) {
      observation.stopped.push(comparison(slot, onBase, "runs", "text", "The value is no longer read as code."));
    }
  }
}
