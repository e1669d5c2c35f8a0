import { mkdtemp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Step } from "../model/checks.ts";
import type { Snapshot } from "../model/fix.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { exported, readWithin } from "./files.ts";
import type { Program } from "./program.ts";
import { combine, workspaceWith } from "./provision.ts";
import { shell } from "./shell.ts";
import { runCommand } from "./steps.ts";
import { toolchainsNamedIn } from "./toolchains.ts";

export interface CommandRequest {
  sandbox: Sandbox;
  /** The command sees these files, unedited and unbuilt. */
  snapshot: Snapshot;
  /** Lends its installed dependencies and toolchains. */
  program?: Program | null | undefined;
  scratch: string;
  /** The shell command, given the path of the file to collect. It runs in the repository's root. */
  script: (outputFile: string) => string;
  timeoutMs?: number;
}

export interface CommandResult {
  step: Step;
  code: number | null;
  /** What the command printed. */
  output: string;
  /** The collected file's text, if the command wrote one. */
  file: string | undefined;
}

/** Runs a user's command, such as a scanner, on one revision without the network. Its programs come from the caller's PATH. */
export async function runOnRevision(request: CommandRequest): Promise<CommandResult> {
  const scratch = resolve(request.scratch);
  const [folder, results] = await Promise.all([exported(request.snapshot, scratch), mkdtemp(join(scratch, "output-"))]);
  try {
    const script = request.script(join(results, "output"));
    const workspace = workspaceWith(folder, combine(request.program?.workspace ?? {}, toolchainsNamedIn(script)));
    const command = { argv: shell(script), directory: "", label: request.script("output") };
    const deadline = request.timeoutMs === undefined ? undefined : AbortSignal.timeout(request.timeoutMs);
    const ran = await runCommand(request.sandbox, workspace, command, {
      keepWrites: true,
      writable: [results],
      deadline,
    });
    return { ...ran, file: await readWithin(results, "output") };
  } finally {
    await Promise.allSettled([folder, results].map((path) => rm(path, { recursive: true, force: true })));
  }
}
