import { randomBytes } from "node:crypto";
import { NoAnswer } from "../message.ts";
import { entryOf, type Question } from "../policy/cells.ts";
import { placeholdersIn } from "../policy/templates.ts";
import type { Finding, Stage } from "../stage.ts";
import type { Answer } from "../transcript.ts";
import { judgeAnswer } from "./access.ts";
import { factsIn, lacking } from "./contents.ts";

/** A status can lie either way, so what counts is whether the object changed. */
export async function checkWrite(stage: Stage, question: Question): Promise<Finding> {
  const { actor, object, expected } = question;
  const entry = entryOf(stage.policy, question.entry);
  // New on every run, since a deployed target keeps the marks of the last one.
  const mark = `fixtrial${randomBytes(6).toString("hex")}`;
  if (expected === "missing") return judgeAnswer(stage, question, await stage.ask(question, { mark }));

  const reading = readingOf(stage, question);
  const readBack = (): Promise<Answer> => stage.ask(reading);
  const before = await readBack();
  if (!stage.contents.recognises(object, before)) {
    throw new NoAnswer(
      `${object} cannot be read before the write. If an earlier write removed it, give that entry an undo`,
    );
  }
  const finding = judgeAnswer(stage, question, await stage.ask(question, { mark }));
  const after = await readBack();
  if (after.status >= 500 || after.status === 429) throw new NoAnswer(`Reading ${object} back gave ${after.status}`);

  const isMarked = after.text.includes(mark);
  const state = (answer: Answer): string => JSON.stringify([answer.status, lacking(stage.contents.of(object), answer)]);
  const changed = isMarked || state(before) !== state(after);
  if (isMarked) stage.contents.add(object, factsIn(object, mark));
  if (changed && entry.undo) await stage.perform(entry.undo, stage.variablesFor(question));

  if (expected === "denied") {
    const reason = `${actor} is denied ${object}, but changed it.`;
    return changed ? { ...finding, result: "open", observed: `${finding.observed}, changed`, reason } : finding;
  }
  const usesMark = placeholdersIn(entry).includes("mark");
  if (finding.result !== "passed" || (usesMark ? isMarked : changed)) return finding;
  const reason = `The write of ${actor} to ${object} was accepted, but reading it back shows no change.`;
  return { ...finding, result: "lost", observed: `${finding.observed}, no change`, reason };
}

/** The read that shows what a write did. */
export function readingOf(stage: Stage, { entry, object }: Question): Question {
  const { read_back } = entryOf(stage.policy, entry);
  const reading = stage.questions.find(
    (each) => each.entry === read_back && each.object === object && each.expected === "allowed",
  );
  if (!reading) throw new NoAnswer(`Nobody is allowed ${object} through ${read_back}, so it cannot be read back`);
  return reading;
}
