import { randomInt } from "node:crypto";
import type { Repository } from "../git/repository.ts";
import type { DeployedOptions } from "../matrix/deployed/check.ts";
import type { Alert } from "../model/alert.ts";
import type { Objection } from "../model/attempt.ts";
import type { Fix } from "../model/fix.ts";
import type { EmittedTest } from "../model/emitted-test.ts";
import type { TrialRecord } from "../record/record.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";

/** A fix and its alerts, named as on the command line. With neither `head` nor `patch`, the fix is the working tree. */
export interface NamedFix {
  /** Defaults to the current folder. */
  repo?: string;
  /** Defaults to `FIXTRIAL_STATE_DIR`, then to `.fixtrial/` in the repository. */
  stateDir?: string;
  base?: string;
  head?: string;
  /** The path of a patch file. */
  patch?: string;
  /** The path of a scan of base, or alerts that are already placed in base. */
  alerts?: string | Alert[];
  /** Each `FILE:LINE` or a GitHub alert number, to pick alerts from the scan or, with `cwe`, to do without one. */
  alert?: string[];
  cwe?: number[];
  /** Untracked files that are no part of a fix in the working tree. */
  leftOut?: string[];
}

/** For a caller that has read the fix and placed its alerts itself. */
export interface FixInHand {
  repository: Repository;
  fix: Fix;
  alerts: Alert[];
}

/** A trial that has read the diff and is about to run code. */
export interface Interim {
  /** What the diff alone holds against the fix, the gravest first. */
  objections: Objection[];
  /** The trial as it stands, as if it had been stopped now. That record is never an acceptance, and is not stored. */
  recordSoFar: () => Promise<TrialRecord>;
}

export interface Settings {
  /** The fixer's words, beside its commit messages. */
  description?: string;
  /** The path of a scan of head. */
  rescan?: string;
  /** A team's own repair rates by alert class, from 0 to 1. They replace the published ones. */
  repairRates?: Record<string, number>;
  sandbox?: Sandbox["isolation"];
  /** Chooses the markers. By default a random one, which the record keeps. */
  seed?: number;
  /** Keeps back a part of the variants, chosen by the seed. For drafts, whose author sees the result. */
  holdOut?: boolean;
  /** `FILE:NAME`: the fix may change only this function's body, which has to be pure. */
  pureFunction?: string;
  /** Leaves the build and the tests to the caller's CI, and lets the oracle decide. */
  skipChecks?: boolean;
  /** Seconds of oracle time, spent in route order. */
  budget?: number;
  /** Asks for a regression test for each alert that the search runs on. */
  onTest?: (test: EmittedTest) => void;
  /** A deployed build to compare with the fix, through the access policy. */
  deployed?: DeployedOptions;
  /** Called once, before any project code runs. */
  onInterim?: (interim: Interim) => void;
  progress?: (text: string) => void;
}

/** How `verify` enters its attempts in the ledger. */
export interface Accounting {
  /** A SQLite file or a PostgreSQL URL, or false for none. Defaults to `FIXTRIAL_LEDGER`, then to the state folder. */
  ledger?: string | false;
  fixer?: string;
  pullRequest?: string;
  tier?: string;
  /** Defaults to `owner/name` from the clone's origin, then to the folder's name. */
  repositoryName?: string;
  /** A draft that its fixer does not offer for review. It is kept, and counts in no rate. */
  provisional?: boolean;
  /** Runs that share this key are recorded once. */
  run?: string;
}

export type TrialOptions = (NamedFix | FixInHand) & Settings;

/** For runs that try no fix, so that nothing could be fitted to their markers. */
export const FIXED_SEED = 1;

/** A fix could single out markers that are the same in every trial. */
export function randomSeed(): number {
  return randomInt(1e9);
}
