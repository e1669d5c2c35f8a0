import type { Program } from "../../ecosystems/program.ts";
import type { OwnOracle } from "../../intake/recipe.ts";
import { blankObservation, type Comparison, type OracleObservation } from "../../model/oracle.ts";
import { someOf } from "../../model/wording.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { didNotStart } from "../gaps.ts";
import type { OraclePlan } from "../plan.ts";
import { environmentFor } from "../discover/environment.ts";
import { type Answer, ask, type Question, type Subject } from "./ask.ts";
import * as gaps from "./gaps.ts";
import { ownFiles, scriptOf } from "./own-files.ts";

export interface Revisions {
  sandbox: Sandbox;
  base: Program;
  head: Program;
}

type Side = "base" | "head";

/** What the user's commands show of base and head. */
export async function consult(oracle: OwnOracle, plan: OraclePlan, revisions: Revisions): Promise<OracleObservation> {
  const { fix } = plan;
  const alerts = plan.trials.map(({ alert }) => alert);
  const { files, unclear } = await ownFiles(oracle, alerts, fix, revisions.base);
  const subjects = { base: await subjectOf("base", plan, revisions), head: await subjectOf("head", plan, revisions) };
  const seen = { ...blankObservation("command"), evidence: ["the project's own oracle"] };
  const setAside = fix.changes.flatMap(({ basePath }) => (basePath && files.has(basePath) ? [basePath] : []));
  if (setAside.length > 0) seen.notes.push(`The oracle ran with base's ${someOf(setAside)}, not the fix's.`);

  for (const kind of ["security", "legitimate"] as const) {
    const command = oracle[kind];
    if (!command) continue;
    const question = {
      script: await scriptOf(command, fix),
      exposed: kind === "security" ? oracle.exposed : undefined,
      files,
    };
    const onBase = askTwice(question, subjects.base);
    // Without a network each, the two could want the same port.
    if (revisions.sandbox.isolation === "none") await onBase;
    const [base, head] = await Promise.all([onBase, askTwice(question, subjects.head)]);
    seen.entry ??= `${command}, from fixtrial.yml`;
    if (seen.harness !== "service") seen.harness = callsService(question) ? "service" : "test";
    if (!base || !head) seen.gaps.push(gaps.isFlaky(kind, base ? "the fix" : "base"));
    else if (base.startFailure !== undefined && (plan.recipe.start || callsService(question)))
      seen.gaps.push(didNotStart(base.startFailure, plan));
    else if (base.startFailure === undefined && head.startFailure !== undefined)
      seen.load_failure = head.startFailure.slice(-2000) || "It printed nothing, and never listened.";
    else (kind === "security" ? weighSecurity : weighLegitimate)(command, { base, head }, seen);
  }
  if (unclear[0]) seen.gaps.push(gaps.mayBeEdited(unclear[0]));
  return seen;
}

async function subjectOf(side: Side, plan: OraclePlan, revisions: Revisions): Promise<Subject> {
  const program = revisions[side];
  const texts = [...plan.recording.edits.keys()].map(
    async (file) => [file, await program.snapshot.read(file)] as const,
  );
  const sources = new Map(
    (await Promise.all(texts)).flatMap(([file, text]) => (text === undefined ? [] : [[file, text]])),
  );
  return { sandbox: revisions.sandbox, program, sources, environment: environmentFor(plan.project, {}) };
}

/** A failure counts only when a fresh copy repeats it. Undefined when the two runs disagree. */
async function askTwice(question: Question, subject: Subject): Promise<Answer | undefined> {
  const first = await ask(question, subject);
  if (first.result === "passed" || first.result === "unfinished") return first;
  return (await ask(question, subject)).result === first.result ? first : undefined;
}

function callsService({ script, files }: Question): boolean {
  return /localhost|127\.0\.0\.1/.test(script) || [script, ...files.values()].join().includes("FIXTRIAL_URL");
}

function row(command: string, { base, head }: Record<Side, Answer>, detail: string): Comparison {
  return { input: command, base: base.word, head: head.word, detail, replay: { kind: "command", command } };
}

function weighSecurity(command: string, answers: Record<Side, Answer>, seen: OracleObservation): void {
  const { base, head } = answers;
  const unclear = (["base", "head"] as const).find((side) => /crashed|unfinished/.test(answers[side].result));
  seen.baseline_exposed = base.result === "failed";
  if (unclear) seen.gaps.push(gaps.crashed("security", unclear === "base" ? "base" : "the fix", answers[unclear]));
  else if (head.result === "failed") seen.open.push(row(command, answers, "The security command fails with the fix."));
  else if (base.result === "passed") seen.gaps.push(gaps.passesOnBase());
  else seen.stopped.push(row(command, answers, "The security command fails on base and passes with the fix."));
  seen.variants = { tried: seen.open.length + seen.stopped.length, blocked: seen.stopped.length };
}

function weighLegitimate(command: string, answers: Record<Side, Answer>, seen: OracleObservation): void {
  const { base, head } = answers;
  if (base.result !== "passed") seen.gaps.push(gaps.crashed("legitimate", "base", base));
  else if (head.result === "unfinished") seen.gaps.push(gaps.crashed("legitimate", "the fix", head));
  else if (head.result === "passed")
    seen.kept.push(row(command, answers, "The legitimate command passes on both revisions."));
  else seen.lost.push(row(command, answers, "The legitimate command passes on base and fails with the fix."));
  seen.legitimate = { tried: seen.kept.length + seen.lost.length, kept: seen.kept.length };
}
