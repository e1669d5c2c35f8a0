// Tries a helper where it is used. With no fix to compare, both of the oracle's sides are the same revision.
import type { Alert } from "../../model/alert.ts";
import { InputError } from "../../model/errors.ts";
import type { FileChange } from "../../model/fix.ts";
import type { OracleObservation } from "../../model/oracle.ts";
import { at, counted } from "../../model/wording.ts";
import { planOracle } from "../../oracle/plan.ts";
import { withScratch } from "../../process/scratch.ts";
import { isGuardedInPlace, type Use } from "../../review/conventions/coverage.ts";
import { definitionsNamed } from "../../review/conventions/helpers.ts";
import { openSandbox } from "../../sandbox/open.ts";
import { routinesAround } from "../../syntax/outline.ts";
import { search, sideBySide, startRevisions } from "../../trial/context.ts";
import { alertAt } from "../../trial/history-alerts.ts";
import { FIXED_SEED } from "../../trial/options.ts";
import type { Branch } from "../branch.ts";
import type { Tie } from "./tie.ts";

export interface Probed {
  result: "bypassed" | "held" | "undecided";
  detail: string;
}

/** One helper behaves alike everywhere. A second and a third place make up for one that cannot be reached. */
const MAX_PLACES = 3;

export async function probeHelper(branch: Branch, { convention, coverage }: Tie): Promise<Probed> {
  const { weakness, guards } = convention;
  // An effect in a function that also has an exception may be the exception's.
  const others = new Set([...coverage.exceptions, ...coverage.unclear].map(functionOf));
  const uses = coverage.followed.filter((use) => !others.has(functionOf(use))).slice(0, MAX_PLACES);
  if (!weakness.probing) return { result: "undecided", detail: "There is no oracle for this weakness." };
  if (uses.length === 0) return { result: "undecided", detail: "No place uses the helper alone." };

  const alerts = uses.map((use) => alertAt(use, weakness));
  try {
    const observations = await observe(branch, alerts, { changes: asAdditions(branch, guards) });
    const results = uses.map((use, index) => resultAt(use, observations[index] ?? null, guards));
    const first = (wanted: Probed["result"]): Probed | undefined => results.find(({ result }) => result === wanted);
    return first("bypassed") ?? first("held") ?? (results[0] as Probed);
  } catch (error) {
    // A machine without a sandbox can still read the code.
    if (error instanceof InputError) return { result: "undecided", detail: error.message };
    throw error;
  }
}

/** With `skipChecks` only the unit harness runs, and the project is neither installed nor built. */
export async function observe(
  branch: Branch,
  alerts: Alert[],
  { changes, skipChecks }: { changes: FileChange[]; skipChecks?: boolean },
): Promise<(OracleObservation | null)[]> {
  const { repository, snapshot, config, options } = branch;
  const fix = { base: snapshot, head: snapshot, changes, description: "" };
  const sandbox = await openSandbox(options.sandbox);
  return withScratch(async (scratch) => {
    const bench = {
      repository,
      config,
      alerts,
      fix,
      sandbox,
      scratch,
      seed: FIXED_SEED,
      progress: options.progress,
      skipChecks,
    };
    const targets = alerts.map((alert) => ({ alert, siblings: [] }));
    const plan = await planOracle({
      fix,
      targets,
      scratch,
      seed: FIXED_SEED,
      recipe: skipChecks ? {} : config.service,
    });
    const files = alerts.map(({ file }) => file);
    const revisions = startRevisions(bench, files, plan.recording);
    if (!skipChecks) return (await sideBySide([search(plan, revisions, bench), revisions.observed]))[0];
    return search(plan, revisions, { ...bench, harness: "unit" });
  });
}

/** The search builds probes from the constants of the lines that a fix adds, which here are the helper's. */
function asAdditions({ codebase }: Branch, helpers: string[]): FileChange[] {
  return helpers
    .flatMap((name) => definitionsNamed(codebase, name))
    .map(({ source, at: { line, lastLine } }) => ({
      basePath: null,
      headPath: source.file,
      type: "text",
      hunks: [{ baseStart: line, headStart: line, removed: [], added: source.lines.slice(line - 1, lastLine) }],
    }));
}

function resultAt(use: Use, observation: OracleObservation | null, guards: string[]): Probed {
  if (!observation) return { result: "undecided", detail: "The project does not install or build." };
  const { open, gaps, variants, legitimate } = observation;
  const bypass = open.find(({ input }) => /^[A-Z]+ \//.test(input) || isGuardedInPlace(use, guards));
  if (bypass) return { result: "bypassed", detail: `At ${at(use)}, ${bypass.input}: ${bypass.detail}` };
  if (open.length > 0)
    return { result: "undecided", detail: `${at(use)} was reached only by a call that skips the helper.` };
  const gap = gaps.find(({ kind }) => kind !== "unexposed");
  if (gap || variants.blocked === 0 || legitimate.kept === 0) {
    return { result: "undecided", detail: gap?.reason ?? `No probe arrived at ${at(use)}.` };
  }
  return {
    result: "held",
    detail: `It stopped ${counted(variants.blocked, "probe")} at ${at(use)}, where ordinary input works.`,
  };
}

function functionOf({ site }: Use): unknown {
  return routinesAround(site.source, site)[0] ?? site.source;
}
