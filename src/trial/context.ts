import { join } from "node:path";
import { type RunningChecks, startChecks } from "../ecosystems/checks.ts";
import type { Recording } from "../ecosystems/program.ts";
import type { Alert } from "../model/alert.ts";
import type { EmittedTest } from "../model/emitted-test.ts";
import { messageOf } from "../model/errors.ts";
import type { Fix } from "../model/fix.ts";
import { blankObservation, type OracleObservation } from "../model/oracle.ts";
import { at } from "../model/wording.ts";
import type { EmitRequest } from "../oracle/emit/emit.ts";
import { Transcript, type Transcripts } from "../oracle/emit/transcript.ts";
import { withOwnOracles } from "../oracle/command/join.ts";
import type { OraclePlan } from "../oracle/plan.ts";
import { runOracle } from "../oracle/run.ts";
import type { RunningHarness } from "../oracle/stages.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Settings } from "./options.ts";
import type { Submission } from "./submission.ts";

/** What the stages that run project code share. */
export interface TrialContext
  extends Pick<Submission, "repository" | "config" | "alerts">,
    Pick<Settings, "onTest" | "deployed" | "holdOut" | "skipChecks"> {
  fix: Fix;
  sandbox: Sandbox;
  scratch: string;
  seed: number;
  withoutTests?: boolean;
  harness?: RunningHarness | undefined;
  /** Absent when there is no budget. */
  hasTime?: () => boolean;
  progress?: (text: string) => void;
}

/** Installs, builds and tests each revision, once however many alerts there are. */
export function startRevisions(context: TrialContext, alertFiles: string[], recording?: Recording): RunningChecks {
  const { repository, config, fix, sandbox, scratch, progress } = context;
  return startChecks({
    sandbox,
    fix,
    checkout: repository.root,
    stateDir: repository.stateDir,
    scratch: join(scratch, "checks"),
    alertFiles,
    recording,
    commands: config.commands,
    withoutTests: context.withoutTests || context.skipChecks,
    onDemand: context.skipChecks,
    services: config.services,
    recipe: config.service,
    progress,
  });
}

/** One observation for each target of the plan. A fault in the search must not hide what the diff and the tests show. */
export async function search(
  plan: OraclePlan,
  revisions: RunningChecks,
  { sandbox, hasTime, progress, skipChecks, harness }: TrialContext,
  witnesses?: Transcripts,
): Promise<(OracleObservation | null)[]> {
  try {
    // Without a network each, the tests and the service could want the same port.
    if (sandbox.isolation === "none" && !skipChecks) await revisions.observed;
    return await runOracle(plan, { revisions, sandbox, witnesses, hasTime, progress, skipChecks, harness });
  } catch (error) {
    const reason = `The search stopped on an error in Fixtrial: ${messageOf(error)}`;
    const gap = { kind: "broken", reason, next_step: "Report it, with this record." } as const;
    return plan.trials.map(() => ({ ...blankObservation("search"), gaps: [gap] }));
  }
}

/** An oracle that answers for some alerts in place of the search. */
interface OtherOracle {
  answersFor(alert: Alert): boolean;
  answer(alert: Alert, revisions: RunningChecks): Promise<OracleObservation | null>;
  emitTest(alert: Alert, seen: OracleObservation | null, request: EmitRequest): Promise<EmittedTest>;
}

/** The search, joined with base's access policy and the oracles that its configuration gives. */
export async function searchAndAsk(
  plan: OraclePlan,
  revisions: RunningChecks,
  context: TrialContext,
  matrix: OtherOracle,
): Promise<(OracleObservation | null)[]> {
  const transcripts = context.onTest && { base: new Transcript(), head: new Transcript() };
  const searched = await search(plan, revisions, context, transcripts);
  for (const [index, { alert }] of plan.trials.entries()) {
    if (matrix.answersFor(alert)) searched[index] = await matrix.answer(alert, revisions);
  }
  if (transcripts) {
    const { emitTest } = await import("../oracle/emit/emit.ts");
    for (const [index, { alert }] of plan.trials.entries()) {
      context.progress?.(`Checking a regression test for ${at(alert)}`);
      const given = [alert, searched[index] ?? null, { plan, transcripts, revisions }] as const;
      context.onTest?.(await (matrix.answersFor(alert) ? matrix.emitTest(...given) : emitTest(...given)));
    }
  }
  const own = [context.config.oracle ?? []].flat();
  return own.length > 0 ? withOwnOracles(searched, own, plan, { ...context, revisions }) : searched;
}

/** Like `Promise.all`, but a fault waits for the other stages, whose workspaces must outlast them. */
export async function sideBySide<const Stages extends readonly Promise<unknown>[]>(
  stages: Stages,
): Promise<{ -readonly [K in keyof Stages]: Awaited<Stages[K]> }> {
  await Promise.allSettled(stages);
  return Promise.all(stages);
}
