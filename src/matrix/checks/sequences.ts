import { setTimeout as sleep } from "node:timers/promises";
import type { Cell } from "../../model/matrix.ts";
import { attempt, NoAnswer } from "../message.ts";
import { firstReadingEntry, type Question } from "../policy/cells.ts";
import type { Policy, SequenceStep } from "../policy/schema.ts";
import { cellOf, type Finding, orUnproven, type Stage, unproven } from "../stage.ts";
import { judgeAnswer } from "./access.ts";
import type { Proofs } from "./proof.ts";

const POLL_MS = 20;
/** The new answer has to hold this long, since replicas and caches may take turns. */
const STEADY_MS = 250;
/** How far past its deadline a window is followed, to measure it. */
const OVERTIME_MS = 5000;

/** A change, and the reads that follow it. The reads that open a sequence follow none. */
interface Round {
  change?: SequenceStep;
  reads: SequenceStep[];
}

/** Each read of a sequence with the same finding, for a sequence that is not run. */
export function sequenceCells(policy: Policy, name: string, finding: (step: SequenceStep) => Finding): Cell[] {
  return (policy.sequences[name] ?? []).flatMap((step, index) =>
    step.read ? cellOf(policy, questionOf(policy, step), finding(step), "sequence", `${name} #${index + 1}: `) : [],
  );
}

/** Later steps run even when one fails, since the last ones usually put things back. */
export async function runSequence(stage: Stage, proofs: Proofs, name: string, warnings: string[]): Promise<Cell[]> {
  const findings = new Map<SequenceStep, Finding>();
  for (const { change, reads } of roundsOf(stage.policy.sequences[name] ?? [])) {
    if (!change) {
      for (const step of reads) findings.set(step, await look(stage, step));
      continue;
    }
    const clock: Clock = {};
    const busy = reads.filter(({ readers }) => readers).map((step) => [step, watch(stage, step, clock)] as const);
    if (busy.length > 0) await sleep(2 * POLL_MS);
    const done = await attempt(() => stage.perform(change)).finally(() => (clock.changedAt = performance.now()));
    if (done instanceof NoAnswer) {
      clock.abandoned = true;
      warnings.push(`A step of ${name} failed, so the data may not be as the policy describes it: ${done.message}.`);
    }
    const started = new Map(busy);
    await Promise.all(
      reads.map(async (step) => {
        const finding = await (started.get(step) ?? watch(stage, step, clock));
        findings.set(step, done instanceof NoAnswer ? unproven(`The change failed: ${done.message}`) : finding);
      }),
    );
  }
  return sequenceCells(stage.policy, name, (step) =>
    proofs.vouch(questionOf(stage.policy, step), findings.get(step) as Finding),
  );
}

function roundsOf(steps: SequenceStep[]): Round[] {
  const rounds: Round[] = [{ reads: [] }];
  for (const step of steps) {
    if (step.read) rounds.at(-1)?.reads.push(step);
    else rounds.push({ change: step, reads: [] });
  }
  return rounds;
}

export function questionOf(policy: Policy, { as = "", read = "", entry, expect = "denied" }: SequenceStep): Question {
  return { actor: as, entry: entry ?? firstReadingEntry(policy, read) ?? "", object: read, expected: expect };
}

function look(stage: Stage, step: SequenceStep): Promise<Finding> {
  const question = questionOf(stage.policy, step);
  return orUnproven(async () => judgeAnswer(stage, question, await stage.ask(question), true));
}

interface Clock {
  /** When the change was acknowledged. */
  changedAt?: number;
  abandoned?: boolean;
}

/** Reads until the answer is right and stays so. The window ends when the last wrongly answered read was sent. */
async function watch(stage: Stage, step: SequenceStep, clock: Clock): Promise<Finding> {
  const { within = 0, readers = 1, expect } = step;
  const steady = expect === "denied" ? STEADY_MS : 0;
  let right: Finding | undefined;
  let wrong: { finding: Finding; sentAt: number } | undefined;

  const read = async (): Promise<void> => {
    while (!clock.abandoned) {
      const sentAt = clock.changedAt === undefined ? undefined : performance.now() - clock.changedAt;
      const finding = await look(stage, step);
      if (sentAt !== undefined) {
        if (finding.result === "passed") right = finding;
        else if (sentAt >= (wrong?.sentAt ?? 0)) wrong = { finding, sentAt };
        // Only access that lingers has a window worth following past the deadline.
        const limit = within + (finding.result === "open" && finding.granted ? OVERTIME_MS : 0);
        const settled = Math.max((wrong?.sentAt ?? 0) + steady, expect === "denied" ? within : 0);
        if (sentAt >= (finding.result === "passed" ? settled : limit)) return;
      }
      await sleep(POLL_MS);
    }
  };
  await Promise.all(Array.from({ length: readers }, read));

  const window_ms = Math.ceil(wrong?.sentAt ?? 0);
  if (!wrong || (right && wrong.sentAt < within)) return { ...(right ?? unproven("It was not read")), window_ms };
  const { finding } = wrong;
  if (finding.result === "unproven") return finding;
  const deadline = within > 0 ? `More than ${within} ms after the change` : "After the change";
  return { ...finding, reason: `${deadline}, ${finding.reason}`, ...(right && { window_ms }) };
}
