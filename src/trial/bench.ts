import type { Program } from "../ecosystems/program.ts";
import type { Fix } from "../model/fix.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";

/** Both revisions, installed and built once, for every stage that runs them. A program is null when it did not build. */
export interface Bench {
  fix: Fix;
  sandbox: Sandbox;
  base: Promise<Program | null>;
  head: Promise<Program | null>;
  /** Settles when base's tests have run, and with them the recording of how the project is used. */
  recorded: Promise<void>;
  scratch: string;
  seed: number;
  progress?: (text: string) => void;
}
