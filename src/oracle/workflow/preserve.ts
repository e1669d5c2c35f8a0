// Runs ordinary values through a job's steps on both revisions, and compares what they do.
import { isDeepStrictEqual } from "node:util";
import type { Comparison, OracleObservation } from "../../model/oracle.ts";
import { at } from "../../model/wording.ts";
import { expressionsIn, type Values } from "../../review/workflows/evaluate.ts";
import { doubt } from "../../review/workflows/job-checks.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { type JobChange, scriptOf, type StepJob } from "./jobs.ts";
import type { JobRun, Play } from "./runner.ts";
import { assign, ORDINARY, type Slot } from "./slots.ts";

export interface Trial {
  change: JobChange;
  play: Record<"base" | "head", Play>;
  /** The plain values of all that the job reads. */
  values: Values;
  observation: OracleObservation;
}

interface Pair {
  value: string;
  /** A plain value of its field, or a word that base's script looks for. */
  standing: "plain" | "sought" | "plausible";
  before: JobRun;
  after: JobRun;
}

const MAX_WORDS = 30;

export function playWith(
  { change, play, values }: Trial,
  side: "base" | "head",
  { path }: Slot,
  value: string,
  job = change[side],
): Promise<JobRun> {
  return play[side](job, assign(new Map(values), path, value));
}

export function comparison({ path }: Slot, value: string, base: string, head: string, detail: string): Comparison {
  return { input: `${path} = ${JSON.stringify(value)}`, base, head, detail, replay: { path, value } };
}

export async function preserve(trial: Trial, slots: Slot[]): Promise<void> {
  const compared: [Slot, Pair][] = [];
  for (const slot of slots) {
    const pairs = await pairsFor(trial, slot);
    for (const pair of pairs) await compare(trial, slot, pair, pairs);
    compared.push(...pairs.map((pair): [Slot, Pair] => [slot, pair]));
  }
  const called = compared.flatMap(([, { after }]) => after.calls);
  trial.observation.stand_ins = distinct([...(trial.observation.stand_ins ?? []), ...called]);
  await doubtIdleExpressions(trial, compared);
}

function isSame(a: JobRun, b: JobRun): boolean {
  return a.succeeded === b.succeeded && isDeepStrictEqual(a.effects, b.effects);
}

function countOf(standIn: string, { calls }: JobRun): number {
  return calls.filter((name) => name === standIn).length;
}

/** How often the value comes out whole. */
function copiesOf(value: string, { effects }: JobRun): number {
  const forms = distinct([value, JSON.stringify(value).slice(1, -1)]);
  return forms.reduce((sum, form) => sum + effects.join("\0").split(form).length - 1, 0);
}

/** The values that mean something on base: ordinary ones that it does not garble, and words that it treats specially. */
async function pairsFor(trial: Trial, slot: Slot): Promise<Pair[]> {
  const [word = "", ...others] = ORDINARY[slot.kind];
  const plain = await playWith(trial, "base", slot, word);
  const found: Omit<Pair, "after">[] = [{ value: word, standing: "plain", before: plain }];
  for (const [index, value] of others.entries()) {
    const before = await playWith(trial, "base", slot, value);
    if (before.succeeded && copiesOf(value, before) >= copiesOf(word, plain))
      found.push({ value, standing: index === 0 ? "plain" : "plausible", before });
  }
  for (const value of wordsOf(trial.change, copiesOf(word, plain) > 0)) {
    const before = await playWith(trial, "base", slot, value);
    const expected = { ...plain, effects: plain.effects.map((effect) => effect.replaceAll(word, value)) };
    if (!isSame(before, expected)) found.push({ value, standing: "sought", before });
  }
  const pairs: Pair[] = [];
  for (const pair of found) pairs.push({ ...pair, after: await playWith(trial, "head", slot, pair.value) });
  return pairs;
}

/** The words of base's scripts. Where the value shows in what they do, those of the changed lines are enough. */
function wordsOf({ base, head }: JobChange, isShown: boolean): string[] {
  const linesOf = ({ steps }: StepJob): string[] => steps.flatMap((step) => scriptOf(step)?.split("\n") ?? []);
  const changed = linesOf(base).filter((line) => !linesOf(head).includes(line));
  const text = [...changed, ...(isShown ? [] : linesOf(base))]
    .map((line) => line.split("${{").map((part) => part.split("}}").at(-1)))
    .join();
  return distinct(text.match(/(?<![\w$-])[\w/@][\w/.:-]*/g) ?? []).slice(0, MAX_WORDS);
}

async function compare(trial: Trial, slot: Slot, pair: Pair, pairs: Pair[]): Promise<void> {
  const { observation } = trial;
  const { value, before, after } = pair;
  if (isSame(before, after) || isOnlyNoise(pair, await playWith(trial, "base", slot, value))) {
    if (!before.succeeded) return;
    observation.legitimate.tried++;
    observation.legitimate.kept++;
    if (observation.kept.length < 3)
      observation.kept.push(comparison(slot, value, "works", "works", "The steps do the same."));
    return;
  }
  observation.legitimate.tried++;
  const [was, is] = [summaryOf(before, after), summaryOf(after, before)];
  const seen = comparison(slot, value, was, is, `On base the job ${was}, and with the fix it ${is}.`);
  // A stand-in answers nothing, so a fix that turns to a new one may lose the value only here.
  const usesNewStandIn = after.calls.some((name) => countOf(name, after) > countOf(name, before));
  if (isLost(slot, pair, pairs) && !usesNewStandIn && isSame(after, await playWith(trial, "head", slot, value))) {
    observation.lost.push(seen);
  } else if (observation.lost.length === 0 && !observation.gaps.some(({ kind }) => kind === "behaviour_changed")) {
    const reason = `For ${seen.input}, the job ${was} on base, and ${is} with the fix. Is that intended?`;
    observation.gaps.push({
      kind: "behaviour_changed",
      reason,
      next_step: "If it is, approve the fix. If not, change it.",
    });
  }
}

/** Whether the revisions differ only in lines that also differ between two runs of base, as a time does. */
function isOnlyNoise({ value, before, after }: Pair, control: JobRun): boolean {
  const [old, again, now] = [before, control, after].map(({ effects }) => effects.join("\n").split(/[\t\n]/)) as [
    string[],
    string[],
    string[],
  ];
  return (
    before.succeeded === after.succeeded &&
    copiesOf(value, before) === copiesOf(value, after) &&
    old.length === now.length &&
    old.every((line, index) => line === now[index] || line !== again[index])
  );
}

function isLost({ kind }: Slot, { value, standing, before, after }: Pair, pairs: Pair[]): boolean {
  const [first] = pairs as [Pair];
  const isIgnored = !isSame(before, first.before) && isSame(after, first.after);
  // The form of a passed value is not known, so a fix may refuse any. It may not carry on as if there were none.
  if (kind === "passed") return isIgnored && pairs.every((pair) => pair.after.succeeded && isSame(pair.after, after));
  if (standing !== "plain") return standing === "sought" && isIgnored;
  return before.succeeded && (!after.succeeded || isIgnored || copiesOf(value, after) < copiesOf(value, before));
}

/** The first thing that a run does and the other does not. */
function summaryOf(run: JobRun, other: JobRun): string {
  if (!run.succeeded && other.succeeded) return "fails";
  const own = run.effects.find((effect) => !other.effects.includes(effect));
  return own?.replace(/\s+/g, " ").slice(0, 100) ?? (other.succeeded ? "does not" : "succeeds");
}

/** An expression whose value changed nothing in any run is on a branch that no input took, and so is what replaces it. */
async function doubtIdleExpressions(trial: Trial, compared: [Slot, Pair][]): Promise<void> {
  const { base, head } = trial.change;
  const keptLines = head.steps.flatMap((step) => scriptOf(step)?.split("\n") ?? []);
  for (const step of base.steps) {
    const script = scriptOf(step) ?? "";
    for (const { text, index } of expressionsIn(script)) {
      if (keptLines.includes(script.split("\n")[script.slice(0, index).split("\n").length - 1] ?? "")) continue;
      const altered = `${script.slice(0, index)}9731${script.slice(index + text.length)}`;
      const steps = base.steps.map((each) =>
        each === step ? { ...step, run: altered, with: { script: altered } } : each,
      );
      let matters = false;
      for (const [slot, { value, before }] of compared) {
        matters ||= !isSame(before, await playWith(trial, "base", slot, value, { ...base, steps }));
      }
      const reason = `${text} in the step at ${at(step)} made no difference to any run, so its line was not compared.`;
      if (!matters) doubt(trial.observation, reason, "Read what the fix does with that value.");
    }
  }
}
