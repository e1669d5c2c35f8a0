import type { Snapshot } from "../model/fix.ts";
import { textOf } from "./files.ts";
import type { StartCommand } from "./program.ts";
import { launchOf } from "./shell.ts";

/** A shell command that may start the project, and where it was found. */
export type Found = [origin: string, script: string];

const MAX_COMMANDS = 6;

/** The command of a Procfile's web process. */
export async function inProcfile(snapshot: Snapshot, directory: string): Promise<Found[]> {
  const script = /^web:\s*(\S.*?)\s*$/m.exec(await textOf(snapshot, directory, "Procfile"))?.[1];
  return script ? [["the Procfile", script]] : [];
}

/** The likeliest few, each once and without a shell where it needs none. */
export function distinctCommands(found: Found[], env: Record<string, string> = {}): StartCommand[] {
  const commands = new Map<string, StartCommand>();
  for (const [origin, script] of found) {
    const launch = launchOf(script);
    const key = JSON.stringify(launch);
    if (!commands.has(key)) commands.set(key, { argv: launch.argv, env: { ...env, ...launch.env }, origin });
  }
  return [...commands.values()].slice(0, MAX_COMMANDS);
}
