import type { RunningChecks } from "../ecosystems/checks.ts";
import type { Recording } from "../ecosystems/program.ts";
import { likelyCauses } from "../matrix/deployed/causes.ts";
import { checkDeployable, checkDeployed, type DeployedOptions } from "../matrix/deployed/check.ts";
import { findPolicy, type FoundPolicy } from "../matrix/policy/find.ts";
import { secretsFor } from "../matrix/transcript.ts";
import type { Alert } from "../model/alert.ts";
import type { EmittedTest } from "../model/emitted-test.ts";
import { InputError, messageOf } from "../model/errors.ts";
import { languageOf } from "../model/language.ts";
import type { Cell, DeploymentObservation } from "../model/matrix.ts";
import { blankObservation, type OracleGap, type OracleObservation } from "../model/oracle.ts";
import { at } from "../model/wording.ts";
import { runtimeFor } from "../languages/runtimes.ts";
import type { EmitRequest } from "../oracle/emit/emit.ts";
import { authorization } from "../weaknesses/authorization.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";
import type { TrialContext } from "./context.ts";
import { observationOf } from "./matrix-observation.ts";
import { runInSandbox, type SandboxRun } from "./matrix-sandbox.ts";

/** Clear of the ids that the search hands out. */
const FIRST_ID = { line: 7000, block: 70_000 };

const NO_POLICY: OracleGap = {
  kind: "unsupported",
  reason: "Only an access policy can say who may do what, and base has none.",
  next_step: "Commit an access-policy.yml to base. fixtrial matrix init drafts one from OpenAPI.",
};

type Runs = Record<"base" | "head", SandboxRun>;

/** Base's access policy in a trial: the oracle for authorization alerts, and the measure of a deployed build. */
export class MatrixOracle {
  readonly #context: TrialContext;
  readonly #found: FoundPolicy | null;
  readonly #alerts: Alert[];
  /** Base's files with the alerts' lines instrumented, which show whether the policy covers them at all. */
  readonly #edits = new Map<string, string>();
  #runs: Promise<Runs | null> | undefined;

  private constructor(context: TrialContext, found: FoundPolicy | null, alerts: Alert[]) {
    this.#context = context;
    this.#found = found;
    this.#alerts = alerts;
  }

  /** Call it before the revisions are built: it adds to the recording's edits. */
  static async plan(context: TrialContext, recording: Recording): Promise<MatrixOracle> {
    const { fix, config, deployed } = context;
    const alerts = context.alerts.filter((alert) => weaknessOf(alert) === authorization);
    const near = (alerts[0] ?? (deployed && context.alerts[0]))?.file;
    const found = near === undefined ? null : await findPolicy(fix.base, config.access_policy, near);
    if (deployed && !found)
      throw new InputError(`--url needs an access policy, and base has none. ${NO_POLICY.next_step}`);
    if (deployed && found) checkDeployable(found.policy, deployed);
    const oracle = new MatrixOracle(context, found, alerts);
    if (found) await oracle.#instrument(recording);
    return oracle;
  }

  answersFor(alert: Alert): boolean {
    return this.#alerts.some(({ id }) => id === alert.id);
  }

  /** Null when a revision was not built. */
  async answer(alert: Alert, revisions: RunningChecks): Promise<OracleObservation | null> {
    const index = this.#alerts.findIndex(({ id }) => id === alert.id);
    const stopped = (gap: OracleGap): OracleObservation => ({ ...blankObservation("matrix"), gaps: [gap] });
    if (!this.#found) return stopped(NO_POLICY);
    const { file, policy } = this.#found;
    try {
      secretsFor(policy);
    } catch (error) {
      return stopped({ kind: "broken", reason: messageOf(error), next_step: "Set them, and run it again." });
    }
    const runs = await this.#run(this.#found, revisions);
    if (!runs) return null;

    const seen = observationOf(file, runs.base, runs.head);
    const isEdited = this.#context.fix.changes.some(({ basePath }) => basePath === file);
    const notes = [
      ...seen.notes,
      ...(isEdited ? [`The fix changes ${file}. It is judged by the policy on base.`] : []),
    ];
    if (runs.base.lines.has(FIRST_ID.line + index))
      return { ...seen, notes, evidence: [...seen.evidence, "instrumented line"] };
    if (!seen.baseline_exposed) return { ...seen, notes };
    const gap: OracleGap = {
      kind: "unreached",
      reason: `No request of the access policy was seen to run ${at(alert)}.`,
      next_step: `Add to ${file} on base the entry that runs this line.`,
    };
    return { ...seen, notes, gaps: [...seen.gaps, gap] };
  }

  /** `seen` is what `answer` gave for the alert. */
  async emitTest(alert: Alert, seen: OracleObservation | null, request: EmitRequest): Promise<EmittedTest> {
    const { emitMatrixTest } = await import("./matrix-test.ts");
    const [policy, runs] = [this.#found?.policy, await this.#runs];
    const checked = policy && runs ? { policy, cells: runs.head.cells } : undefined;
    return emitMatrixTest(alert, seen, checked, { ...this.#context, ...request });
  }

  /** Nothing is sent unless head ran, since there would be nothing to compare with. */
  async observeDeployment(
    deployed: DeployedOptions,
    revisions: RunningChecks,
  ): Promise<DeploymentObservation | undefined> {
    const runs = this.#found && (await this.#run(this.#found, revisions));
    if (!this.#found || !runs || runs.head.startFailure !== null) return undefined;
    this.#context.progress?.("Checking the deployed build");
    const deployment = await checkDeployed(this.#found.policy, deployed);
    const source = { baseRevision: this.#context.fix.base.revision, base: runs.base.cells, head: runs.head.cells };
    return { ...deployment, source: runs.head.cells, likely_causes: likelyCauses(deployment, source) };
  }

  async #instrument({ edits }: Recording): Promise<void> {
    const { base } = this.#context.fix;
    let blocks = FIRST_ID.block;
    for (const file of new Set(this.#alerts.map((alert) => alert.file))) {
      const runtime = runtimeFor(languageOf(file));
      const lines = new Map(
        this.#alerts.flatMap((alert, index) => (alert.file === file ? [[alert.line, FIRST_ID.line + index]] : [])),
      );
      const text = runtime.instrument(file, (await base.read(file)) ?? "", {
        lines,
        block: () => blocks++,
        number: () => blocks++,
      });
      if (!runtime.link) this.#edits.set(file, text);
      for (const [path, content] of (await runtime.link?.(file, text, base)) ?? [[file, text]]) {
        if (!edits.has(path)) edits.set(path, content);
      }
    }
  }

  #run({ policy }: FoundPolicy, revisions: RunningChecks): Promise<Runs | null> {
    const context = this.#context;
    const run = async (): Promise<Runs | null> => {
      const [baseProgram, headProgram] = await Promise.all([revisions.base, revisions.head]);
      if (!baseProgram || !headProgram) return null;
      if (context.sandbox.isolation === "none") await revisions.observed;
      context.progress?.("Checking the access policy");
      const base = await runInSandbox(policy, baseProgram, context, this.#edits);
      const head = await runInSandbox(policy, headProgram, context);
      if (head.passed === head.total) return { base, head };
      const again = await runInSandbox(policy, headProgram, context);
      const cells = head.cells.map((cell, index) => confirmed(cell, again.cells[index]));
      return { base, head: { ...head, cells, startFailure: again.startFailure === null ? null : head.startFailure } };
    };
    return (this.#runs ??= run());
  }
}

/** A failure rejects only when a fresh process repeats it. */
function confirmed(cell: Cell, again: Cell | undefined): Cell {
  if (cell.result === again?.result) return cell;
  return {
    ...cell,
    passed: false,
    result: "unproven",
    reason: `${cell.name} ends differently from one start to the next.`,
  };
}
