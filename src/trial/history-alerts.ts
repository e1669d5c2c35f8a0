import type { NamedAlert } from "../git/history/autofixes.ts";
import { essenceOf, fixedFiles } from "../git/history/footprint.ts";
import type { Alert, Place } from "../model/alert.ts";
import { digestOf } from "../model/digest.ts";
import type { FileChange, Fix, Hunk } from "../model/fix.ts";
import { type SinkSite, sinksIn } from "../review/flow/sinks.ts";
import { isWorkflowFile } from "../review/workflows/calls.ts";
import { readSource } from "../syntax/source.ts";
import { classifyTitle } from "../weaknesses/alert-titles.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";
import { cwesOf } from "../weaknesses/classify.ts";
import type { Weakness } from "../weaknesses/weakness.ts";
import { workflowPermissions } from "../weaknesses/workflow-permissions.ts";

/** How many lines below a change its sink is looked for. */
const REACH = 40;

/** The alerts that a past fix answered, rebuilt from the title in its message and from where it changed the code. */
export async function alertsOfPastFix(fix: Fix, { title }: NamedAlert): Promise<Alert[]> {
  const changes = fixedFiles(fix.changes).filter(({ basePath, hunks }) => basePath !== null && hunks.length > 0);
  const blocks = changes.filter(addsPermissions);
  const untitled = blocks.length > 0 ? workflowPermissions.id : undefined;
  const rule = (title ? classifyTitle(title) : untitled) ?? "unknown";
  const weakness = weaknessOf({ rule, cwe: [] });

  const places =
    weakness === workflowPermissions && blocks.length > 0
      ? blocks.map((change) => ({ file: change.basePath ?? "", line: lineOfBlock(change) }))
      : await placeInCode(fix, changes, weakness);
  return places.map((place) => ({ ...alertAt(place, weakness, title ?? undefined), rule }));
}

/** Stands in for an alert that no scan holds. */
export function alertAt({ file, line }: Place, weakness: Weakness | undefined, title = weakness?.title): Alert {
  const message = title ?? "Unnamed alert";
  const [rule, cwe] = weakness ? [weakness.id, cwesOf(weakness).slice(0, 1)] : ["unknown", []];
  const id = digestOf([message, { file, line }]).slice(0, 16);
  return { file, line, id, tool: "code scanning", rule, cwe, message, origin: "unknown", flow: [] };
}

function addsPermissions({ basePath, hunks }: FileChange): boolean {
  return (
    isWorkflowFile(basePath ?? "") && hunks.some(({ added }) => added.some((line) => /^\s*permissions:/.test(line)))
  );
}

/** A block for the whole workflow answers for every job, which line 1 stands for. A job's block follows its id. */
function lineOfBlock({ hunks }: FileChange): number {
  if (hunks.some(({ added }) => added.some((line) => line.startsWith("permissions:")))) return 1;
  const hunk = hunks.find(({ added }) => added.some((line) => line.includes("permissions:")));
  return Math.max(1, (hunk?.baseStart ?? 1) - 1);
}

/** The weakness's sink nearest to the change, or else the first line of code that the fix replaced or guarded. */
async function placeInCode(fix: Fix, changes: FileChange[], weakness: Weakness | undefined): Promise<Place[]> {
  const candidates: (Place & { cost: number })[] = [];
  for (const { basePath, hunks } of changes) {
    const source = await readSource(fix.base, basePath ?? "");
    if (!source) continue;
    const { file, lines } = source;
    const sinks = weakness ? sinksIn(source, weakness) : [];
    for (const hunk of hunks) {
      const isCode = essenceOf([...hunk.removed, ...hunk.added].join("\n")) !== "";
      const cost = REACH + (isCode ? 0 : 2) + (hunk.removed.length > 0 ? 0 : 1);
      candidates.push({ file, line: Math.min(hunk.baseStart, lines.length), cost });
      if (isCode) candidates.push(...sinks.map((sink) => ({ file, line: sink.line, cost: distance(hunk, sink) })));
    }
  }
  const [best] = candidates.toSorted((a, b) => a.cost - b.cost);
  return best ? [{ file: best.file, line: best.line }] : [];
}

/** A fix works on its sink or upstream of it, so a sink above the change counts as far away. */
function distance({ baseStart, removed }: Hunk, sink: SinkSite): number {
  if (sink.lastLine < baseStart) return (baseStart - sink.lastLine) * 10;
  return Math.max(0, sink.line - (baseStart + removed.length - 1));
}
