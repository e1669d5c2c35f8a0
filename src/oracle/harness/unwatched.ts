import { readWithin } from "../../ecosystems/files.ts";
import type { Program } from "../../ecosystems/program.ts";
import { languageOf } from "../../model/language.ts";
import type { Trace } from "../../model/trace.ts";
import type { OraclePlan, Target } from "../plan.ts";

/** The lines that cannot report: their language has no sensor, or base did not build with it. */
export async function unwatchedLines(targets: Target[], { recording }: OraclePlan, base: Program): Promise<number[]> {
  const ids: number[] = [];
  for (const { id, place } of targets) {
    const built = await readWithin(base.workspace.folder, place.file);
    if (!languageOf(place.file) || built !== recording.edits.get(place.file)) ids.push(id);
  }
  return ids;
}

/** Any request that a handler took may have run such a line. Only an effect shows that one did. */
export function withPresumedLines(trace: Trace, ids: number[]): Trace {
  const status = trace.replies[0]?.status;
  const isHandled = status !== undefined && (!/^40[1345]$/.test(`${status}`) || trace.touched.length > 0);
  const presumed = (isHandled ? ids : []).map((id) => ({ type: "line" as const, id, values: [] }));
  return { ...trace, events: [...trace.events, ...presumed] };
}
