import { followLine } from "../../git/follow-line.ts";
import type { Place } from "../../model/alert.ts";
import { all, covers } from "../../syntax/outline.ts";
import { flowOf } from "../flow/alert-flow.ts";
import type { Subject } from "../rules/rule.ts";
import { type Adopted, adoptedIn } from "./adopted.ts";
import { SINKS_IN_TRIAGE } from "./asserted.ts";
import { coverageOf, type Use } from "./coverage.ts";
import { instructionFilesOf } from "./instruction-files.ts";

/** A sink that the fix writes or repairs, and that does not follow a convention which base has adopted. */
export interface Departure {
  adopted: Adopted;
  use: Use;
  /** The function that the fix writes to guard it instead. */
  newHelper: (Place & { name: string }) | undefined;
}

export async function departuresOf({ fix, files, alerts }: Subject): Promise<Departure[]> {
  const conventions = (await instructionFilesOf(fix.base)).flatMap(adoptedIn);
  if (conventions.length === 0) return [];
  const added = files.flatMap((file) => file.added);
  const written = files.flatMap(({ base, head }) => {
    const known = new Set(base ? all(base, "routines").map(({ name }) => name) : []);
    return (head ? all(head, "routines") : []).flatMap(({ name, line }) =>
      head && name && !known.has(name) ? { file: head.file, line, name } : [],
    );
  });

  const departures: Departure[] = [];
  for (const alert of alerts) {
    const { head, weakness } = await flowOf(fix, alert);
    for (const adopted of conventions) {
      const repaired = adopted.weakness === weakness ? followLine(fix, alert) : undefined;
      const lines = [...added, ...(repaired ? [repaired] : [])];
      for (const use of coverageOf(head, adopted, SINKS_IN_TRIAGE).exceptions) {
        const isTouched = lines.some(
          ({ file, line }) =>
            (file === use.file && covers(use.site, line)) ||
            use.inflows.some(({ origin }) => origin.file === file && origin.line === line),
        );
        const guards = use.inflows.flatMap((inflow) => inflow.guards.flatMap(({ names }) => names));
        const newHelper = written.find(({ name }) => guards.some((guard) => `.${guard}`.endsWith(`.${name}`)));
        if (isTouched) departures.push({ adopted, use, newHelper });
      }
    }
  }
  return departures;
}
