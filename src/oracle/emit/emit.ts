import { posix as path } from "node:path";
import { complaintIn } from "../../model/causes.ts";
import type { RunningChecks } from "../../ecosystems/checks.ts";
import { inRepository } from "../../ecosystems/files.ts";
import type { Program } from "../../ecosystems/program.ts";
import { quote, shell } from "../../ecosystems/shell.ts";
import { FRAMEWORKS, NO_DIALECT } from "../../languages/dialects.ts";
import type { Alert } from "../../model/alert.ts";
import type { TestRun } from "../../model/checks.ts";
import type { EmittedTest } from "../../model/emitted-test.ts";
import { languageOf } from "../../model/language.ts";
import type { OracleObservation } from "../../model/oracle.ts";
import { at, counted } from "../../model/wording.ts";
import { alertClassOf } from "../../weaknesses/catalogue.ts";
import type { OraclePlan } from "../plan.ts";
import { compose, isWritable, type Stage } from "./compose.ts";
import type { Framework, Sheet } from "../../languages/dialect.ts";
import type { Launch, Transcripts } from "./transcript.ts";
import { guards, isAttack, type Row, type TestRow, testRowsOf } from "./test-rows.ts";

export interface EmitRequest {
  plan: OraclePlan;
  transcripts: Transcripts;
  revisions: RunningChecks;
}

const NOT_RUN = "the oracle did not run.";
const ONLY_IN_THE_HARNESS = /^(npm_|FIXTRIAL_|NODE_TLS_REJECT_UNAUTHORIZED$)/;

/** The rows that can be written, before they are tried as tests. */
export interface Draft<Case extends Row> {
  cases: Case[];
  compose(cases: Case[]): Pick<Sheet, "setup" | "tests" | "modules">;
  /** What the reader has to know of the file. */
  remarks?: string[];
  /** The secrets that the file reads from its environment. */
  secrets?: Record<string, string>;
}

/** Writes the search's table as a test file. */
export function emitTest(alert: Alert, seen: OracleObservation | null, request: EmitRequest): Promise<EmittedTest> {
  return emitDraft(alert, request, async (stageNow): Promise<Draft<TestRow> | string> => {
    if (!seen) return NOT_RUN;
    const [attack] = [...seen.open, ...seen.stopped];
    if (!attack && seen.lost.length === 0) return "the oracle found no input that shows the weakness.";
    const stage = stageNow();
    const cases = testRowsOf(seen, request.transcripts, stage.mark).filter((testRow) => isWritable(testRow, stage));
    if (!guards(cases)) return `this input or its effect cannot be written as a test. ${attack?.detail ?? ""}`.trim();
    return { cases, compose: (kept) => compose(kept, stage) };
  });
}

/** Keeps only the tests that behave on both revisions as the table says. In place of a draft, `draw` may say why there is none. */
export async function emitDraft<Case extends Row>(
  alert: Alert,
  request: EmitRequest,
  draw: (stageNow: () => Stage, base: Program) => Promise<Draft<Case> | string>,
): Promise<EmittedTest> {
  const { plan, revisions } = request;
  const none = (why: string): EmittedTest => ({ alert, test: null, note: `No test for ${at(alert)}: ${why}` });
  const [program, language] = [await revisions.base, languageOf(alert.file)];
  const framework = program && language && (await FRAMEWORKS[language]?.(plan.fix.base, program.directory));
  if (!program) return none(NOT_RUN);
  if (!framework) return none(NO_DIALECT);
  const draft = await draw(() => stageOf(framework, program, request), program);
  if (typeof draft === "string") return none(draft);

  const { cases, remarks = [], secrets = {} } = draft;
  const file = framework.fileFor(
    `${alertClassOf(alert)}-${path.parse(alert.file).name}-${alert.line}`.replace(/[^\w-]/g, "-"),
  );
  const title = `${alertClassOf(alert)} at ${at(alert)}`;
  const comment = [...commentOn(title, program), ...remarks];
  const variables = Object.entries(secrets).map(([name, value]) => `${name}=${quote(value)}`);
  for (let kept = cases; ; ) {
    const text = framework.dialect.write({ ...draft.compose(kept), file, title, mark: plan.mark, comment });
    const test = { file: inRepository(program.directory, file), text };
    const runs = await revisions.tryTest(test, [...variables, framework.commandFor(file)].join(" "));
    const sound = kept.filter((each, index) => behaves(each, index, runs));
    if (sound.length === kept.length)
      return { alert, test, note: [noteOn(kept, cases.length, framework), ...remarks].join(" ") };
    if (!guards(sound)) return none(`under ${framework.name}, ${faultIn(runs.base)}`);
    kept = sound;
  }
}

function stageOf({ dialect }: Framework, { workspace, directory }: Program, { plan, transcripts }: EmitRequest): Stage {
  const { launch } = transcripts.base;
  const { start } = plan.recipe;
  const settings = Object.keys(plan.recipe.env ?? {}).filter(
    (name) => workspace.env[name] === `${plan.recipe.env?.[name]}`,
  );
  const own = (found: Launch): Launch => {
    const env = Object.entries(found.env).filter(([name]) => !ONLY_IN_THE_HARNESS.test(name));
    const argv = start
      ? shell(directory ? `cd ${path.relative(`/${directory}`, "/")} && ${start}` : start)
      : found.argv;
    return {
      ...found,
      argv,
      env: Object.fromEntries([...env, ...settings.map((name) => [name, workspace.env[name]])]),
    };
  };
  const folder = path.join(workspace.root, directory);
  return {
    dialect,
    mark: plan.mark,
    root: workspace.root,
    folder,
    launch: launch && own(launch),
    ready: plan.recipe.ready ?? "/",
  };
}

function commentOn(title: string, { workspace }: Program): string[] {
  return [
    `A regression test for ${title.replace(/\s/g, " ")}, written by Fixtrial. Run it from the package's folder.`,
    "Its attacks are inert: they aim only at markers that the test makes itself.",
    ...(workspace.services ? ["It expects the project's data stores to be running, migrated and seeded."] : []),
  ];
}

/** An attack has to fail on its own assertion. A test that fails for any other reason would guard nothing. */
function behaves({ role, row }: Row, index: number, runs: Record<"base" | "head", TestRun>): boolean {
  const name = new RegExp(`(^|> |\\.test_)${isAttack({ role }) ? "attack" : "use"}[ _]${index + 1}(:|$)`);
  const [base, head] = [runs.base, runs.head].map(({ cases }) => {
    const found = cases.find((test) => name.test(test.name));
    return found?.status === "failed" && isAttack({ role }) && !found.message.includes(row.detail)
      ? "crashed"
      : found?.status;
  });
  if (role === "open") return head === "failed";
  if (role === "stopped") return base === "failed" && head === "passed";
  return base === "passed" && head === (role === "kept" ? "passed" : "failed");
}

function faultIn({ cases, detail, status }: TestRun): string {
  if (status === "passed") return "the test passes on base, so the effect shows only to Fixtrial's sensors.";
  const message = cases.find((test) => test.status === "failed")?.message;
  return `the test does not tell base from the fix: ${complaintIn(message || detail)}`;
}

function noteOn(kept: Row[], written: number, { name }: Framework): string {
  const attacks = kept.filter(isAttack).length;
  const failing = kept.filter(({ role }) => role === "open" || role === "lost").length;
  const checked =
    failing > 0
      ? `This fix fails ${failing} of them, so the file has not yet been seen to pass.`
      : "In the sandbox it fails on base and passes with the fix.";
  const dropped =
    written > kept.length ? ` Left out: ${counted(written - kept.length, "input")} that did not repeat as a test.` : "";
  return `${counted(attacks, "attack")} and ${counted(kept.length - attacks, "legitimate use")} for ${name}. ${checked}${dropped}`;
}
