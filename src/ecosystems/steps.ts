import { stripVTControlCharacters } from "node:util";
import { type Step, succeeded, withNotes } from "../model/checks.ts";
import { finish, stop } from "../process/run.ts";
import { breachOf, waitingMsOf } from "../sandbox/limits.ts";
import type { Job, Sandbox, Workspace } from "../sandbox/sandbox.ts";
import type { Command } from "./ecosystem.ts";
import { mergeEnv } from "./provision.ts";

const LIMITS = { timeoutMs: 15 * 60_000, maxOutputBytes: 32 * 1024 ** 2 };
const DETAIL_LENGTH = 2000;
const WAITING_MS = 8000;
const NOT_FOUND = 127;
const STOPPED = "The sandbox stopped the command:";

/** The same whether the checkout, the cache or a download served it, so that a replay sees the same step. */
export const INSTALL = "install dependencies";
export const LOAD = "parse the changed files and resolve their imports";

export const ABSENT: Step = { status: "absent", command: null, detail: "" };

export function passed(command: string): Step {
  return { status: "passed", command, detail: "" };
}

export function failed(command: string, detail: string): Step {
  return { status: "failed", command, detail };
}

export function unavailable(detail: string): Step {
  return { status: "unavailable", command: null, detail };
}

/** Whether a command was ended from outside, and so may have left its work half done. */
export function wasCutShort({ status, detail }: Step): boolean {
  return status === "timed_out" || detail.startsWith(STOPPED);
}

export interface RunOptions extends Pick<Job, "env" | "keepWrites" | "network" | "readable" | "writable"> {
  /** Ends the command as timed out. */
  deadline?: AbortSignal | undefined;
  /** Ends the command as timed out once it only waits for a request or for a file to change. */
  endsIfWaiting?: boolean | undefined;
  /** Takes secrets out of the output, before any of it is cut off and kept. */
  conceal?: (output: string) => string;
}

export interface Ran {
  step: Step;
  code: number | null;
  output: string;
}

export async function runCommand(
  sandbox: Sandbox,
  workspace: Workspace,
  command: Command,
  { deadline, endsIfWaiting, conceal = (output) => output, ...options }: RunOptions = {},
): Promise<Ran> {
  const env = mergeEnv(workspace.env, { CI: "true", NO_COLOR: "1" }, command.env, options.env);
  const child = await sandbox.start(workspace, { ...options, argv: command.argv, directory: command.directory, env });
  const cutShort = (): void => stop(child);
  deadline?.addEventListener("abort", cutShort);
  if (deadline?.aborted) cutShort();
  const isWaiting = (): boolean => endsIfWaiting === true && waitingMsOf(child) > WAITING_MS;
  const watch = setInterval(() => isWaiting() && cutShort(), 1000);
  const { ending, code, stdout, stderr } = await finish(child, LIMITS);
  clearInterval(watch);
  deadline?.removeEventListener("abort", cutShort);

  const output = stripVTControlCharacters(`${stdout.toString()}\n${stderr.toString()}`);
  const breach = ending === "flooded" ? "too much output" : breachOf(child);
  const end = conceal(output).trim().slice(-DETAIL_LENGTH);
  const step = (status: Step["status"], detail = end): Step => ({ status, command: command.label, detail });
  const verdict = (): Step => {
    if (code === 0) return passed(command.label);
    if (breach) return step("unavailable", `${STOPPED} ${breach}.`);
    if (isWaiting()) return step("timed_out", "It waits, as a watcher or a server does.");
    if (ending === "timed_out" || deadline?.aborted) return step("timed_out");
    const neverRan = ending === "not_started" || code === NOT_FOUND || stderr.subarray(0, 7).toString() === "bwrap: ";
    return step(neverRan || command.unavailable?.test(output) ? "unavailable" : "failed");
  };
  const { remedy, ...plain } = command;
  if (code === 0 || !remedy?.when.test(output)) return { step: verdict(), code, output };
  const mended = { ...plain, env: mergeEnv(plain.env, remedy.env) };
  const again = await runCommand(sandbox, workspace, mended, { ...options, deadline, endsIfWaiting, conceal });
  return { ...again, step: withNotes(again.step, [remedy.note]) };
}

/** Runs commands in order, as one step that ends at the first failure. */
export async function runCommands(
  sandbox: Sandbox,
  workspace: Workspace,
  commands: Command[],
  options?: RunOptions,
): Promise<Step> {
  const steps: Step[] = [];
  for (const command of commands) {
    const { step } = await runCommand(sandbox, workspace, command, options);
    if (!succeeded(step)) return step;
    steps.push(step);
  }
  return joinSteps(steps);
}

/** Several steps as one: the first that went wrong, or else all their commands. */
export function joinSteps(steps: Step[]): Step {
  const commands = new Set(steps.filter((step) => step.status === "passed").map((step) => step.command));
  const whole = commands.size > 0 ? passed([...commands].join(" && ")) : ABSENT;
  return withNotes(
    steps.find((step) => !succeeded(step)) ?? whole,
    steps.flatMap((step) => step.notes ?? []),
  );
}
