import { devNull } from "node:os";
import { InputError } from "../model/errors.ts";
import { type Finished, type Launch, run } from "../process/run.ts";

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
}

const LIMITS = { timeoutMs: 600_000, maxOutputBytes: 256 * 2 ** 20 };

/** The user's configuration is still read, for `safe.directory` and ignore rules, but these settings are overruled. */
const SETTINGS = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.untrackedCache=false",
  "core.safecrlf=false",
  "core.quotePath=false",
  "color.ui=false",
  "log.showSignature=false",
  "i18n.logOutputEncoding=UTF-8",
  "i18n.commitEncoding=UTF-8",
  "apply.ignoreWhitespace=no",
].flatMap((setting) => ["-c", setting]);

/** Inside a git hook, the other `GIT_` variables would point every command at the hook's repository and index. */
const KEPT_VARIABLE = /^(?!GIT_)|^GIT_(CONFIG_|EXEC_PATH|SSH|SSL_|CEILING_)/;

export function gitLaunch(cwd: string, args: string[], env: Record<string, string> = {}): Launch {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT_VARIABLE.test(name)));
  const fixed = { LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", GIT_NO_REPLACE_OBJECTS: "1" };
  return { argv: ["git", ...SETTINGS, ...args], cwd, env: { ...inherited, ...fixed, ...env } };
}

/** Runs git to its end. The exit code is the caller's to judge. */
export async function runGit(cwd: string, args: string[], { input, env }: GitOptions = {}): Promise<Finished> {
  const finished = await run(gitLaunch(cwd, args, env), LIMITS, input);
  switch (finished.ending) {
    case "exited":
      return finished;
    case "not_started":
      throw new InputError(`git could not be started (${complaintOf(finished)}). Install git and put it on the PATH.`);
    case "flooded":
      throw new InputError(
        `The output of git ${args[0]} is over the limit of 256 MB. Choose a base nearer to the fix.`,
      );
    case "timed_out":
      throw new Error(`git ${args[0]} did not finish in ten minutes`);
  }
}

/** What git said was wrong, on one line. */
export function complaintOf({ stderr }: Finished): string {
  const lines = stderr.toString().trim().split("\n");
  const errors = lines.filter((line) => /^(error|fatal): /.test(line));
  return (errors.length > 0 ? errors : lines)
    .slice(0, 2)
    .map((line) => line.replace(/^(error|fatal): /, ""))
    .join("; ");
}
