import type { Recipe, ServiceName } from "../intake/recipe.ts";
import type { Step, TestCase } from "../model/checks.ts";
import type { Fix, Snapshot } from "../model/fix.ts";
import type { Language } from "../model/language.ts";
import type { Sandbox, Workspace } from "../sandbox/sandbox.ts";
import type { CallerSource, Compiled, StartCommand } from "./program.ts";

/** The recipe of base's `fixtrial.yml`, completed by what the project plainly needs. Its scripts run from any folder. */
export interface Setup {
  services: ServiceName[];
  /** Nobody asked for the services, so the trial goes on without one that cannot be had. */
  areServicesGuessed: boolean;
  beforeTests: string[];
  beforeStart: string[];
  start: string | undefined;
  recipe: Recipe;
  examples: Examples;
}

/** The settings that a project's example files give. */
export interface Examples {
  variables: Record<string, string>;
  /** For each file that git lacks, its example. */
  files: Record<string, string>;
}

/** What is the same for every revision of one trial. */
export interface Project {
  sandbox: Sandbox;
  fix: Fix;
  /** The user's checkout, which is only read. */
  checkout: string;
  scratch: string;
  cacheDir: string;
  /** The affected package, from the repository's root; empty for the root itself. */
  directory: string;
  hasNoManifest?: boolean | undefined;
  /** The alerts' files, then the changed ones. */
  affectedFiles: string[];
  setup: Setup;
  withoutTests?: boolean | undefined;
  /** Only a module is to run, without the project's install, build and tests. */
  isAlone?: boolean;
  /** No sensor has to load, so the toolchain may be as old as the project asks. */
  isUnwatched?: boolean;
  progress: (text: string) => void;
}

export interface Revision {
  snapshot: Snapshot;
  workspace: Workspace;
}

/** Toolchains or dependencies, as a workspace takes them. */
export interface Provision extends Partial<Pick<Workspace, "layers" | "toolchains" | "env">> {
  /** Where a toolchain is not the machine's, or not the one that the project asks for. */
  notes?: string[];
  /** Of the language's own toolchain. */
  version?: string | undefined;
  /** The project calls for a release from before those that load the sensor. */
  isTooNew?: boolean | undefined;
}

export interface Installation extends Provision {
  step: Step;
  services?: Workspace["services"];
  replacedFiles?: Workspace["replacedFiles"];
}

export interface Command {
  argv: string[];
  /** From the repository's root. */
  directory: string;
  env?: Record<string, string>;
  /** What the record shows: the project's own words, without Fixtrial's options and paths. */
  label: string;
  /** Output which shows that a failure is the machine's and not the code's. */
  unavailable?: RegExp;
  /** Variables for a second try, after a failure whose output matches. */
  remedy?: { when: RegExp; env: Record<string, string>; note: string };
}

export interface TypeCheck extends Command {
  /** The project has settings for it, but no script that runs it. */
  isGuessed: boolean;
  /** Without their line numbers, which the fix moves. */
  errorsIn(output: string): string[];
}

export interface TestOutput {
  /** The texts of the files that the command wrote to its results folder. */
  reports: string[];
  output: string;
}

export interface TestCommand extends Command {
  cases?: (result: TestOutput) => TestCase[] | Promise<TestCase[]>;
  /** Whether a known runner runs, so that a pass without cases means that nothing was tested. */
  listsEveryCase?: boolean;
  /** The exit code with which the runner says that it found no tests. */
  noTestsCode?: number;
  /** The runner itself, for a script around it that fails before any case is reported. */
  runner?: TestCommand | undefined;
}

export type Reporting = Pick<TestCommand, "argv" | "cases" | "listsEveryCase">;

export interface Imports {
  names: string[];
  /** Those that are known to be public packages of that name. Any other is fetched only if the project declares it. */
  wellKnown: string[];
}

/** How one kind of project is installed, built, tested and started. */
export interface Ecosystem {
  name: string;
  language: Language | null;
  /** The name of a file that makes its folder a package. */
  manifest: RegExp;
  /** Whether a file can be tried where no manifest is above it. */
  runsWithoutManifest?: boolean;
  /** Tells a package from a folder whose manifest only holds settings. */
  isPackage?(snapshot: Snapshot, directory: string): Promise<boolean>;
  /** Paths of the files that decide what is installed. */
  dependencyFiles: RegExp;
  /** The compilers and runtimes, or how to get the one that is missing. */
  toolchain(project: Project): Promise<Provision | string>;
  install(project: Project, snapshot: Snapshot, toolchain: Provision): Promise<Installation>;
  /** Only the packages that these imports need, for a module that runs alone. What cannot be had is left out. */
  installOnly?(project: Project, snapshot: Snapshot, toolchain: Provision, imports: Imports): Promise<Provision>;
  /** In place of that, where modules have to be compiled. It fetches what they import. */
  buildCaller?(project: Project, revision: Revision, toolchain: Provision, source: CallerSource): Promise<Compiled>;
  build(project: Project, revision: Revision): Promise<Command[]>;
  /** A check that belongs to the build but writes nothing, so that nobody has to wait for it. */
  typecheck?(project: Project): Promise<TypeCheck | undefined>;
  /** For languages whose build does not show that the changed files parse and their imports resolve. */
  load?(project: Project, revision: Revision, files: ChangedFile[]): Promise<Step>;
  /** Always base's commands, so that a fix cannot replace them. Reports go into the folder `results`. */
  tests(project: Project, revision: Revision, results: string): Promise<TestCommand[]>;
  /** Makes a test command that the user gave report its cases, where it names a known runner. */
  reporting?(project: Project, script: string, results: string): Promise<Reporting>;
  startCommands(project: Project, revision: Revision): Promise<StartCommand[]>;
}

/** A changed source file on one revision. */
export interface ChangedFile {
  path: string;
  text: string;
  /** Its text on base, where what was already wrong is not the fix's fault. */
  before: string | undefined;
}
