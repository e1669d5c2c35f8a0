import type { CallerSource, Program, StartCommand } from "../ecosystems/program.ts";
import type { Snapshot } from "../model/fix.ts";
import type { SyntaxNode } from "../syntax/parse.ts";

/** Hands out the numbers by which a sensor names lines and blocks. */
export interface Watch {
  /** The watched lines of this file, with their ids. */
  lines: Map<number, number>;
  block(block: Block): number;
  /** A new id, for a comparison or for a name that must differ between files. */
  number(): number;
  /** Whether the watched lines are about the routes that they declare. */
  handlers?: boolean;
}

/** Statements that run together: from a line to the end of the braces around it. */
export interface Block {
  line: number;
  lastLine: number;
  /** The function that it is the start of. */
  name?: string | undefined;
  /** If it handles an error, the line on which its `try` starts. */
  catches?: number | undefined;
  /** What it runs, or the one value that it chooses. */
  statements?: SyntaxNode[];
}

/** A package or a module that a file imports, with the names that it gets from it. */
export interface Import {
  from: string;
  names: string[];
}

export interface CallerRequest {
  /** The files whose functions are to be called, those with a watched line first. */
  files: string[];
  /** The files that use those, directly or not. */
  users: string[];
  /** The affected package, from the repository's root. */
  directory: string;
  /** The code near those lines, which names the fields that matter. */
  code: string;
  /** The instrumented files. */
  edits: Map<string, string>;
}

/** What the `unit` harness needs of a language whose modules can run alone. */
export interface UnitSupport {
  importsIn(file: string, text: string): Import[];
  /** Packages that decide what an input can be by the time that it arrives, each with those that it needs beside it. */
  frameworks: Record<string, string[]>;
  /** More of those, which are installed only as the project declares them. Some matter only to an alert about markup. */
  hosts?(isAboutMarkup: boolean): Record<string, string[]>;
  /** Other packages that are what their names say, even where a script has no manifest to declare them. */
  wellKnown: string[];
  /** The framework whose application a plug-in takes in a parameter of this name. */
  hostNamed?(parameter: string, code: string): string | undefined;
  /** Well-known guards. One that base imports already needs no manifest either, but one that the fix brings in does. */
  guards?: string[];
  /** The repository's own packages, which its code imports by name, with their folders. */
  members?(snapshot: Snapshot): Promise<Record<string, string>>;
  /** Packages that are of no use without a server, so that their stand-ins record what is sent. */
  drivers: string[];
  /** A test file in which an input can replace each text that the test hands on. */
  instrumentTest?(file: string, text: string): string;
  /** The packages that a test file needs to run: those that it imports, less those that the caller stands in for. */
  testPackages?(file: string, text: string): string[];
  /** Where the caller is compiled with the project: what it is built from. */
  callerFiles?(snapshot: Snapshot, request: CallerRequest): Promise<CallerSource>;
  /** Whether the project answers requests, which this caller cannot send to a module alone. */
  needsService?(base: Snapshot): Promise<boolean>;
  /** The name that an error says is not defined, where a host could have defined it. */
  undefinedName?(error: string): string | undefined;
  /** The package that an error says is missing, which another package may load by its name. */
  missingPackage?(error: string): string | undefined;
  /** Whether this file runs in a browser, as far as its name tells. */
  isComponent?(file: string): boolean;
}

/** What the oracle needs of a language. Everything else in it is the same for all. */
export interface Runtime {
  /** What a record says could be seen with it, beside markers and replies. */
  evidence: string[];
  /** The file with calls to the sensor on the watched lines and at the start of each block. */
  instrument(file: string, text: string, watch: Watch): string;
  /** Whether that gives every branch a block, so that what never ran can be told. */
  reportsBranches?: boolean;
  /** Where the sensor is compiled with the project: the instrumented file and all else that it needs to build. */
  link?(file: string, text: string, base: Snapshot): Promise<[file: string, text: string][]>;
  /** Folders of Fixtrial's installation that its sensor needs. */
  readable(): string[];
  /** Loads the sensor into a process that would otherwise have this environment. */
  sensorEnvironment(current: Record<string, string>): Record<string, string>;
  /** Starts the sensor that calls the project's functions; empty when the language has none. */
  callerCommands(program: Program): Omit<StartCommand, "origin">[];
  /** Its libraries take settings as parameters with defaults, and pick handlers from registries that a call can change. */
  hasRegistries?: boolean;
  /** Its caller makes each argument of the parameter's type, and hints at that as `text`, `number`, `object` and so on. */
  isTyped?: boolean;
  unit?: UnitSupport;
}
