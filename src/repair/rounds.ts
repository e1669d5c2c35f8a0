import { randomInt } from "node:crypto";
import type { Verdict } from "../model/attempt.ts";
import { digestOf } from "../model/digest.ts";
import type { FailureClass } from "../model/failure.ts";
import type { Snapshot } from "../model/fix.ts";
import { counted, sentence } from "../model/wording.ts";
import type { Verification } from "../trial/verify.ts";
import type { Reply } from "./agents/agent.ts";
import type { Budget } from "./budget.ts";
import { feedbackOn } from "./feedback.ts";
import type { Journal } from "./journal.ts";
import { promptFor, type Task } from "./prompt.ts";
import { type ScratchCopy, withScratchCopy } from "./scratch-copy.ts";

export interface Round extends Reply {
  seconds: number;
  /** The file that holds the whole fix as it stood after this round. */
  patch: string;
  /** Equal for equal fixes; null when nothing is changed. */
  fix_digest: string | null;
  /** The trial on part of the variants. Null when nothing could have been handed back. */
  draft: { verdict: Verdict; failure_class: FailureClass | null; record: string } | null;
}

/** One independent try at the task, from a clean copy. */
export interface Repetition {
  rounds: Round[];
  /** Why no further round was asked for. */
  ending: string;
  /** The trial that decides. Null when the agent broke down and left no fix. */
  trial: Verification | null;
}

/** What the loop works with. */
export interface Loop {
  task: Task;
  base: Snapshot;
  maxRounds: number;
  budget: Budget;
  journal: Journal;
  ask(prompt: string, folder: string): Promise<Reply>;
  verify(round: Round, manner: { seed: number; isDraft: boolean }): Promise<Verification>;
  progress(text: string): void;
}

const SEEDS = 1e9;

/** Asks, tries the draft and hands back what failed, until there is nothing to hand back or a limit is reached. */
export async function runRounds(loop: Loop, repetition: number): Promise<Repetition> {
  const draftSeed = randomInt(SEEDS);
  const rounds: Round[] = [];
  const feedback: string[] = [];
  const rejections = new Map<Round["fix_digest"], Verification>();

  const { last, ending } = await withScratchCopy(loop.base, async (copy) => {
    for (;;) {
      const round = await askOnce(loop, copy, { repetition, round: rounds.length + 1 }, feedback);
      const reason = reasonToStop(round, rounds, loop);
      rounds.push(round);
      if (reason) return { last: round, ending: reason };

      const trial = await loop.verify(round, { seed: draftSeed, isDraft: true });
      const { verdict, attempts, recordFile: record } = trial;
      const failure_class = attempts.find((attempt) => attempt.verdict === verdict)?.failure_class ?? null;
      round.draft = { verdict, failure_class, record };
      if (verdict === "rejected") rejections.set(round.fix_digest, trial);
      const text = feedbackOn(trial.record);
      if (text === undefined) return { last: round, ending: "The draft's trial found nothing to hand back." };
      feedback.push(text);
    }
  });

  if (last.failure !== undefined && last.fix_digest === null) {
    await loop.journal.keepBreakdown(repetition, loop.base.revision, loop.task.alerts, ending);
    return { rounds, ending, trial: null };
  }
  // Drawn only now that the agent has ended and its copy is gone, and never the drafts' own.
  const seed = (draftSeed + randomInt(1, SEEDS)) % SEEDS;
  loop.progress("Last trial, with every variant and a fresh seed");
  const trial = await loop.verify(last, { seed, isDraft: false });
  // Another seed cannot undo a failure that was demonstrated on this very fix.
  return { rounds, ending, trial: (trial.verdict !== "rejected" && rejections.get(last.fix_digest)) || trial };
}

async function askOnce(
  loop: Loop,
  copy: ScratchCopy,
  place: { repetition: number; round: number },
  feedback: string[],
): Promise<Round> {
  loop.progress(`Round ${place.round} of ${loop.maxRounds}: waiting for the agent`);
  const prompt = promptFor(loop.task, feedback);
  const started = performance.now();
  const reply = await loop.ask(prompt, copy.folder);
  const seconds = Math.round((performance.now() - started) / 100) / 10;
  loop.budget.charge(reply.usage);
  const changes = await copy.patch();
  const patch = await loop.journal.keep({ ...reply, ...place, prompt, seconds }, changes);
  const fix_digest = changes.length > 0 ? digestOf(changes.toString("latin1")).slice(0, 12) : null;
  return { ...reply, seconds, patch, fix_digest, draft: null };
}

function reasonToStop({ failure, fix_digest }: Round, earlier: Round[], loop: Loop): string | undefined {
  if (failure !== undefined) return `The agent did not finish. ${sentence(failure)}`;
  if (fix_digest === null) return "The agent abstained.";
  if (earlier.some((round) => round.fix_digest === fix_digest)) return "The agent offered an earlier draft again.";
  if (earlier.length + 1 >= loop.maxRounds) return `The limit of ${counted(loop.maxRounds, "round")} was reached.`;
  return loop.budget.exhausted;
}
