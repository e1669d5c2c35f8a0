import { join, relative, resolve } from "node:path";
import { realpathSync } from "node:fs";
import { complaintIn } from "../model/causes.ts";
import type { Program } from "../ecosystems/program.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import { resolveFix } from "../git/resolve-fix.ts";
import { CONFIG_FILES, readConfig } from "../intake/config.ts";
import { parsePolicy, readPolicy } from "../matrix/policy/read.ts";
import type { Policy } from "../matrix/policy/schema.ts";
import { secretsFor } from "../matrix/transcript.ts";
import { InputError } from "../model/errors.ts";
import type { Fix } from "../model/fix.ts";
import { languageOf } from "../model/language.ts";
import type { Column } from "../model/matrix.ts";
import { withScratch } from "../process/scratch.ts";
import { openSandbox } from "../sandbox/open.ts";
import { type TrialContext, startRevisions } from "./context.ts";
import { calledFiles, runInSandbox } from "./matrix-sandbox.ts";
import { anchorOf } from "./setup/main-package.ts";
import { FIXED_SEED, type NamedFix, type Settings } from "./options.ts";

export interface RevisionOptions
  extends Pick<NamedFix, "repo" | "stateDir" | "base">,
    Pick<Settings, "sandbox" | "progress"> {
  /** Candidate fixes. With none, the working tree. */
  head?: string[] | undefined;
}

/** The revisions to check, and the policy that they are judged by. */
export interface Candidates {
  repository: Repository;
  policy: Policy;
  /** False when the working tree is checked by itself. */
  withBase: boolean;
  fixes: { name: string; fix: Fix }[];
  warnings: string[];
}

const WORKING_TREE = "working tree";

export async function readCandidates(file: string, options: RevisionOptions): Promise<Candidates> {
  const repository = await openRepository(options.repo ?? ".", options.stateDir);
  const withBase = options.base !== undefined || options.head !== undefined;
  const fixes: Candidates["fixes"] = [];
  for (const head of options.head ?? [undefined]) {
    const base = fixes[0]?.fix.base.revision ?? (withBase ? options.base : "HEAD");
    // With nothing to compare it with, the working tree is run by its own configuration.
    const isWanted = (path: string): boolean => !withBase && CONFIG_FILES.includes(path);
    const resolved = await resolveFix(repository, { base, head, isWanted });
    const name = head ?? WORKING_TREE;
    if (resolved.kind === "ready") {
      fixes.push({ name, fix: withBase ? resolved.fix : { ...resolved.fix, base: resolved.fix.head } });
    } else if (resolved.kind === "no_candidate") {
      fixes.push({ name, fix: { base: resolved.base, head: resolved.base, changes: [], description: "" } });
    } else throw new InputError(`${name}: ${resolved.reason}`);
  }

  const path = relative(repository.root, realOrGiven(file));
  const editors = fixes.filter(({ fix }) =>
    fix.changes.some(({ basePath, headPath }) => [basePath, headPath].includes(path)),
  );
  const onBase = withBase && !path.startsWith("..") ? await fixes[0]?.fix.base.read(path) : undefined;
  const policy = await (onBase === undefined ? readPolicy(file) : parsePolicy(path, onBase));
  const warnings = (withBase ? editors : []).map(({ name }) =>
    onBase === undefined
      ? `The policy is not on base: it comes with ${name}. Read it before you trust the result.`
      : `The policy is changed by ${name}. Every column is judged by the policy on base.`,
  );
  return { repository, policy, withBase, fixes, warnings };
}

function realOrGiven(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    return resolve(file);
  }
}

/** A column for base and for each candidate, each from a fresh start in the sandbox. */
export async function checkRevisions(candidates: Candidates, options: RevisionOptions): Promise<Column[]> {
  const { repository, policy, withBase, fixes } = candidates;
  secretsFor(policy);
  const sandbox = await openSandbox(options.sandbox);
  return withScratch(async (scratch) => {
    const columns: Column[] = [];
    for (const [index, { name, fix }] of fixes.entries()) {
      options.progress?.(`Checking ${name}`);
      const context: TrialContext = {
        repository,
        config: await readConfig(fix.base),
        // The policy is the only test here.
        withoutTests: true,
        alerts: [],
        fix,
        sandbox,
        scratch: join(scratch, `${index}`),
        seed: FIXED_SEED,
      };
      // With no changed code to go by, the package is the main one.
      const changed = fix.changes.flatMap(({ basePath }) => (basePath && languageOf(basePath) ? basePath : []));
      const revisions = startRevisions(context, [...calledFiles(policy), ...changed, ...(await anchorOf(fix.base))]);
      const column = async (role: "base" | "head", title: string): Promise<Column> => {
        const program = await revisions[role];
        if (!program) {
          const { install, build } = (await revisions.observed)[role];
          throw new InputError(
            `${title} does not build, so no cell can be checked: ${complaintIn((build ?? install).detail)}`,
          );
        }
        const { startFailure, lines: _, ...run } = await runInSandbox(policy, program, context);
        const warnings =
          startFailure === null ? run.warnings : [...run.warnings, startWarning(title, program, startFailure)];
        return { name: title, role, revision: program.snapshot.revision, ...run, warnings };
      };
      await revisions.observed;
      if (withBase && index === 0) columns.push(await column("base", "base"));
      columns.push(await column("head", name));
    }
    return columns;
  });
}

function startWarning(title: string, { startCommands }: Program, output: string): string {
  const cause = startCommands.length === 0 ? "no start command was found" : complaintIn(output);
  return `The service of ${title} did not start (${cause}). Give service.start in fixtrial.yml.`;
}
