import { createInterface } from "node:readline";
import { toolchainOf } from "../../ecosystems/toolchains.ts";
import type { Snapshot } from "../../model/fix.ts";
import type { RunnerGreeting, StepOrder, StepReport } from "../../model/step.ts";
import { at } from "../../model/wording.ts";
import { packagePath } from "../../process/installation.ts";
import { stop } from "../../process/run.ts";
import { withScratch } from "../../process/scratch.ts";
import { jsonOf, render, type Values } from "../../review/workflows/evaluate.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { SYSTEM_PATH, workspaceAt } from "../../sandbox/workspace.ts";
import { isGithubScript, scriptOf, shellOf, type StepJob } from "./jobs.ts";

/** What the steps of a job did with one set of values. */
export interface JobRun {
  succeeded: boolean;
  /** Each thing that they printed, called, set or wrote, in words that are the same on both revisions. */
  effects: string[];
  /** The stand-in of each call. */
  calls: string[];
  /** The scripts, as the runner wrote them. */
  scripts: { text: string; isGithubScript: boolean }[];
}

export type Play = (job: StepJob, values: Values) => Promise<JobRun>;

const SESSION_MS = 300_000;

/** Lends a way to run jobs in the sandbox. Without a snapshot the workspace is empty, as it is without a checkout. */
export function withRunner<T>(
  { sandbox, mark, shownSteps }: { sandbox: Sandbox; mark: string; shownSteps: (string | undefined)[] },
  snapshot: Snapshot | undefined,
  work: (play: Play) => Promise<T>,
): Promise<T> {
  return withScratch(async (folder) => {
    await snapshot?.exportTo(folder);
    const { toolchains, env } = toolchainOf(process.execPath);
    const workspace = {
      ...workspaceAt(folder),
      toolchains,
      env: { PATH: [env?.PATH ?? [], SYSTEM_PATH].flat().join(":") },
    };
    const argv = [process.execPath, packagePath("dist/sensors/workflow/runner.cjs"), mark];
    const child = await sandbox.start(workspace, { argv, directory: "", readable: [packagePath("dist/sensors")] });
    const closed = new Promise((resolve) => child.once("error", resolve).once("close", resolve));
    const deadline = setTimeout(() => stop(child), SESSION_MS);
    child.stderr?.resume();
    const lines = createInterface({ input: child.stdout as NodeJS.ReadableStream })[Symbol.asyncIterator]();
    const receive = async <Message>(): Promise<Message> => {
      const line = await lines.next();
      if (line.done) throw new Error("the runner ended before the steps did");
      return JSON.parse(line.value) as Message;
    };
    const send = (order: StepOrder): Promise<StepReport> => {
      child.stdin?.write(`${JSON.stringify(order)}\n`);
      return receive();
    };
    try {
      const greeting = await receive<RunnerGreeting>();
      return await work((job, values) => runJob(job, values, { ...greeting, send, shownSteps }));
    } finally {
      clearTimeout(deadline);
      stop(child);
      await closed;
    }
  });
}

interface Session extends RunnerGreeting {
  send: (order: StepOrder) => Promise<StepReport>;
  /** The ids of the steps whose outputs others may read. A step that the fix adds only feeds the fix's own. */
  shownSteps: (string | undefined)[];
}

async function runJob(job: StepJob, given: Values, session: Session): Promise<JobRun> {
  const { top, workspace, temporary, send, shownSteps } = session;
  const folders = { "github.workspace": workspace, "github.action_path": workspace, "runner.temp": temporary };
  const values: Values = new Map([...given, ...Object.entries(folders)]);
  const withVariables = (env: Record<string, string>): Values =>
    new Map([...values, ...Object.entries(env).map(([name, text]) => [`env.${name}`, render(text, values)] as const)]);
  for (const entry of withVariables(job.env)) values.set(...entry);

  const run: JobRun = { succeeded: true, effects: [], calls: [], scripts: [] };
  let files: StepReport["files"] = [];
  for (const [index, step] of job.steps.entries()) {
    const own = withVariables(step.env);
    const script = render(scriptOf(step) ?? "", own);
    const directory = isGithubScript(step)
      ? ""
      : (step["working-directory"] ?? job.defaults["working-directory"] ?? "");
    const { code, stdout, calls, commands, ...report } = await send({
      isFirst: index === 0,
      shell: shellOf(step, job) ?? "",
      script,
      directory: render(directory, own),
      env: environmentOf(own),
      event: jsonOf(own, "github.event."),
    });
    if (code === null) throw new Error(`the step at ${at(step)} did not start, or did not end by itself`);
    const [outputs, variables] = [assignmentsIn(commands.GITHUB_OUTPUT), assignmentsIn(commands.GITHUB_ENV)];
    for (const [name, value] of outputs ?? []) values.set(`steps.${step.id}.outputs.${name}`, value);
    for (const [name, value] of variables ?? []) values.set(`env.${name}`, value);
    files = report.files;
    run.scripts.push({ text: script, isGithubScript: isGithubScript(step) });
    run.calls.push(...calls.map(([name = ""]) => name));
    run.effects.push(
      ...(stdout ? [`prints ${stdout.trimEnd()}`] : []),
      ...calls.map((words) => `calls ${words.map(decoded).join("\t").trimEnd()}`),
      ...(shownSteps.includes(step.id)
        ? (outputs ?? []).map(([name, value]) => `sets ${step.id ?? "output"}.${name} to ${decoded(value)}`)
        : []),
      ...(variables ?? []).map(([name, value]) => `sets ${name} to ${value}`),
      ...(["GITHUB_PATH", "GITHUB_STEP_SUMMARY"] as const).flatMap((name) =>
        commands[name] ? [`adds to ${name} ${commands[name].trimEnd()}`] : [],
      ),
    );
    run.succeeded = code === 0 && outputs !== undefined && variables !== undefined;
    if (!run.succeeded) break;
  }
  const effects = [...run.effects, ...files.map(([path, text]) => `writes ${path} ${decoded(text)}`.trimEnd())];
  return { ...run, effects: effects.map((effect) => effect.replaceAll(`${top}/`, "")) };
}

/** The job's variables, and those that the runner makes of the `github` and `runner` contexts. */
function environmentOf(values: Values): Record<string, string> {
  const entries = [...values].flatMap(([path, value]) => {
    const [context, name, deeper] = path.split(".");
    if (!name || deeper || name === "token" || name === "event") return [];
    if (context === "env") return [[name, String(value)]];
    return context === "github" || context === "runner" ? [[`${context}_${name}`.toUpperCase(), String(value)]] : [];
  });
  return { CI: "true", GITHUB_ACTIONS: "true", ...Object.fromEntries(entries) };
}

/** The `NAME=VALUE` and `NAME<<END` entries of a command file. Undefined for any other line, at which the runner fails the step. */
function assignmentsIn(text: string): [string, string][] | undefined {
  const entries: [string, string][] = [];
  const lines = text.split("\n");
  for (let index = 0; index < lines.length; index++) {
    if (!lines[index]) continue;
    const [, name, operator, rest = ""] = /^(.+?)(=|<<)(.*)$/s.exec(lines[index] ?? "") ?? [];
    const end = operator === "<<" ? lines.indexOf(rest, index + 1) : index;
    if (!name || end < 0) return undefined;
    entries.push([name, operator === "=" ? rest : lines.slice(index + 1, end).join("\n")]);
    index = end;
  }
  return entries;
}

/** JSON that `jq` now writes is laid out otherwise than the same JSON written by hand. */
function decoded(text: string): string {
  try {
    return /^\s*[[{]/.test(text) ? JSON.stringify(JSON.parse(text)) : text;
  } catch {
    return text;
  }
}
