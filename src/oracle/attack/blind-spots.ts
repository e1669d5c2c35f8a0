import type { OracleGap } from "../../model/oracle.ts";
import type { Blindness } from "../../model/trace.ts";

const CAUSES: Record<Blindness, [cause: string, remedy: string]> = {
  agent: [
    "the fixed program passed a limit of the sandbox, or stopped the process that watches it",
    "Find what in the fix uses up processes, memory or disk, or signals other processes.",
  ],
  markers: [
    "the marker files could not be put back",
    "Find what in the fix fills the disk, or changes folders outside its own.",
  ],
  events: [
    "the file that sensors report to was cut, flooded, garbled or could not be written",
    "Find what in the fix fills the disk, makes over 60 queries for one input, or touches the file that FIXTRIAL_EVENTS names.",
  ],
  unasked: [
    "the fix no longer asks for the value that carried the probe on base",
    "Add a test that runs the changed code, or install the project so that its service can be tried.",
  ],
  "access times": [
    "the temporary file system does not record when a file is read",
    "Use the bubblewrap sandbox, or set TMPDIR to a folder that is not mounted with noatime.",
  ],
};

export function blindSpot(blindness: Blindness): OracleGap {
  const [cause, next_step] = CAUSES[blindness];
  return { kind: "broken", reason: `A probe's effect could have gone unseen: ${cause}.`, next_step };
}
