import type { Program, StartCommand } from "../../ecosystems/program.ts";

/** Hands out the numbers by which a sensor names lines and blocks. */
export interface Watch {
  /** The watched lines of this file, with their ids. */
  lines: Map<number, number>;
  /** A new id for a block. A function's block has the function's name. */
  block(name?: string): number;
}

/** What the oracle needs of a language. Everything else in it is the same for all. */
export interface Runtime {
  /** What a record says could be seen with it, beside markers and replies. */
  evidence: string[];
  /** The file with calls to the sensor on the watched lines and at the start of each block. */
  instrument(file: string, text: string, watch: Watch): string;
  /** Folders of Fixtrial's installation that its sensor needs. */
  readable(): string[];
  /** Loads the sensor into a process that would otherwise have this environment. */
  sensorEnvironment(current: Record<string, string>): Record<string, string>;
  /** Starts the sensor that calls the project's functions; empty when the language has none. */
  callerCommands(program: Program): Omit<StartCommand, "origin">[];
  /** The file, changed so that the caller can reach a function that it does not export. */
  exposeFunction?(file: string, text: string, name: string): string | undefined;
}
