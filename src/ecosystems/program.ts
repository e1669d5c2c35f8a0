import type { Snapshot } from "../model/fix.ts";
import type { Language } from "../model/language.ts";
import type { Workspace } from "../sandbox/sandbox.ts";

/** One way to start a project's service or command. */
export interface StartCommand {
  argv: string[];
  env: Record<string, string>;
  /** Where it was found: `the start script`. */
  origin: string;
  /** A path that answers once the service can be used. */
  ready?: string;
}

/** A revision that is installed and built, so that the oracle can run it. */
export interface Program {
  language: Language | null;
  snapshot: Snapshot;
  workspace: Workspace;
  /** The affected package, from the repository's root; empty for the root itself. */
  directory: string;
  /** Likeliest first; empty for a library. */
  startCommands: StartCommand[];
  /** Nothing says what it depends on, so nothing was installed. */
  isBare?: boolean | undefined;
  /** Where modules have to be compiled to run alone: builds a program that calls them. */
  compile?: (source: CallerSource) => Promise<Compiled>;
  /** The command that starts that program. */
  caller?: string[];
  leftOut?: string[];
}

/** What a program that calls some of the project's packages is built from. Paths start at the repository's root. */
export interface CallerSource {
  /** In place of the revision's own, or beside them. */
  files: Map<string, string>;
  /** Where the program starts, and the packages or files that it calls. */
  entry: string;
  packages: string[];
  /** Further files to call, if they compile. */
  users?: string[];
}

/** The program, the folders that it reads, and the functions that it lacks as they do not compile on base. Or what the compiler says of the packages as they were written. */
export type Compiled = { argv: string[]; folders: string[]; leftOut: string[] } | { failure: string };

/** How the oracle watches base's one test run, to learn how the project is used. */
export interface Recording {
  /** New texts for files of base, written before its build. They keep every line's number. */
  edits: Map<string, string>;
  /** For base's first test run only. It adds to search paths such as `PYTHONPATH`, so it is given the workspace's. */
  env(current: Record<string, string>): Record<string, string>;
  readable: string[];
  writable: string[];
}
