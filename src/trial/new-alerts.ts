import type { Alone } from "../ecosystems/alone.ts";
import { writeWithin } from "../ecosystems/files.ts";
import type { Alert } from "../model/alert.ts";
import type { Fix, Snapshot } from "../model/fix.ts";
import type { NewAlert, Rescan } from "../model/observations.ts";
import type { Comparison } from "../model/oracle.ts";
import { at } from "../model/wording.ts";
import { planOracle } from "../oracle/plan.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";
import { type TrialContext, search, sideBySide, startRevisions } from "./context.ts";

/** Probes the new alerts that the fix is blamed for. One that is not exposed still needs review. */
export async function exposeNewAlerts(rescan: Rescan, context: TrialContext): Promise<Rescan> {
  const files = new Set(await context.fix.head.files());
  const suspects = rescan.new_alerts.filter(
    (found) => found.blames_fix && files.has(found.file) && weaknessOf(found)?.probing,
  );
  if (suspects.length === 0) return rescan;

  context.progress?.("Probing the new alerts");
  const inputs = await inputsOpenedBy(suspects.map(asAlert), context);
  const new_alerts = rescan.new_alerts.map((found) => ({
    ...found,
    exposure: inputs[suspects.indexOf(found)] ?? null,
  }));
  return { ...rescan, new_alerts };
}

/**
 * A new alert's flow exists only on head, so the search runs backwards: an input that undoing the fix stops is one that
 * the fix lets in. Only the search sees the revisions swapped. Installing trusts base, and must know which that is.
 */
async function inputsOpenedBy(alerts: Alert[], context: TrialContext): Promise<(Comparison | undefined)[]> {
  const { fix, scratch, seed } = context;
  const plan = await planOracle({
    fix: undone(fix),
    targets: alerts.map((alert) => ({ alert, siblings: [] })),
    scratch,
    seed,
    recipe: context.config.service,
  });
  const instrumented = { ...fix, head: withEdits(fix.head, plan.recording.edits) };
  const revisions = startRevisions(
    { ...context, fix: instrumented },
    alerts.map(({ file }) => file),
  );
  const alone: Alone = async (imports) => {
    const programs = await revisions.alone(imports);
    return programs && { ...programs, base: programs.head, head: programs.base };
  };
  const rebuilt: typeof revisions.rebuilt = (side, edits) =>
    revisions.rebuilt(side === "base" ? "head" : "base", edits);
  const swapped = { ...revisions, base: revisions.head, head: revisions.base, alone, rebuilt };
  const [oracles] = await sideBySide([search(plan, swapped, context), revisions.observed]);
  return oracles.map((oracle) => oracle?.stopped.map((row) => ({ ...row, base: row.head, head: row.base }))[0]);
}

function asAlert(found: NewAlert): Alert {
  const { file, line, rule, cwe, message } = found;
  return { id: `${rule} ${at(found)}`, tool: "rescan", rule, cwe, message, origin: "unknown", file, line, flow: [] };
}

function undone({ base, head, changes }: Fix): Fix {
  return {
    base: head,
    head: base,
    description: "",
    changes: changes.map(({ basePath, headPath, type, hunks }) => ({
      basePath: headPath,
      headPath: basePath,
      type,
      hunks: hunks.map((hunk) => ({
        baseStart: hunk.headStart,
        headStart: hunk.baseStart,
        removed: hunk.added,
        added: hunk.removed,
      })),
    })),
  };
}

function withEdits(snapshot: Snapshot, edits: Map<string, string>): Snapshot {
  return {
    ...snapshot,
    async exportTo(folder, partly) {
      await snapshot.exportTo(folder, partly);
      for (const [file, text] of edits) await writeWithin(folder, file, text);
    },
  };
}
