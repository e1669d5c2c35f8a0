// What the oracle and the runner of workflow steps in the sandbox say to each other, a line of JSON at a time.

/** The runner's first line. */
export interface RunnerGreeting {
  /** The private folder that holds all that steps work in. */
  top: string;
  workspace: string;
  temporary: string;
}

export interface StepOrder {
  /** Whether to first undo what earlier steps wrote. */
  isFirst: boolean;
  /** As in a step: a shell's name, or a command with `{0}` in place of the script's file. */
  shell: string;
  script: string;
  /** From the workspace. */
  directory: string;
  env: Record<string, string>;
  /** The event's payload, as JSON. */
  event: string;
}

/** The variables that name the files through which a step talks to the runner. */
export type CommandFile = "GITHUB_OUTPUT" | "GITHUB_ENV" | "GITHUB_PATH" | "GITHUB_STEP_SUMMARY";

export interface StepReport {
  /** Null when the step did not start, or was stopped. */
  code: number | null;
  stdout: string;
  /** Each call of a stand-in: its name, its arguments, and last its input. */
  calls: string[][];
  commands: Record<CommandFile, string>;
  /** The files that differ from before the first step, with their text. */
  files: [path: string, text: string][];
}
