import type { Place } from "../../model/alert.ts";
import { type Case, rowsOf } from "../cases.ts";
import type { PatchedFile, PatchLine } from "../patch.ts";

/** Changed lines that a counterexample speaks against. */
export interface Fault {
  lines: PatchLine[];
  /** What the counterexample showed, such as `still open`. */
  flag: string;
  input: string;
}

/**
 * For each alert that a counterexample rejects, the branch of the fix that decided it. Where the record names none, what
 * the fix changes on that alert's flow is marked whole.
 */
export function faultsOf(cases: Case[], files: PatchedFile[]): Fault[] {
  return cases.flatMap((subject) => {
    const { alert, verdict } = subject.attempt;
    const failing = verdict === "rejected" ? rowsOf(subject, { failing: 1, passing: 0 }) : [];
    return failing.flatMap(({ flag, input, decided_at }) => {
      const deciding = decided_at ? addedLines(files, decided_at.file, decided_at.first, decided_at.last) : [];
      const changes = deciding.length > 0 ? [deciding] : changesOnFlow([alert, ...alert.flow], files);
      return changes.map((lines) => ({ lines, flag, input }));
    });
  });
}

/** The lines of the fix that no input for any of these alerts ran. */
export function neverRun(cases: Case[], files: PatchedFile[]): Set<PatchLine> {
  const [first = [], ...others] = cases.flatMap(({ oracle }) => {
    const blocks = oracle?.coverage?.left_out.flatMap(({ lines }) => (lines?.revision === "head" ? lines : []));
    return blocks ? [blocks.flatMap(({ file, first, last }) => addedLines(files, file, first, last))] : [];
  });
  return new Set(first.filter((line) => others.every((lines) => lines.includes(line))));
}

function addedLines(files: PatchedFile[], file: string, first: number, last: number): PatchLine[] {
  return files
    .filter(({ head }) => head === file)
    .flatMap(({ hunks }) => hunks.flat())
    .filter(({ base, head }) => base === null && head !== null && first <= head && head <= last);
}

/** The change nearest to each step that the diff shows. Failing that, every change to the flow's files. */
function changesOnFlow(steps: Place[], files: PatchedFile[]): PatchLine[][] {
  const touched = files.filter(({ base }) => steps.some(({ file }) => file === base));
  const nearest = new Set<PatchLine[]>();
  const all: PatchLine[][] = [];
  for (const { base, hunks } of touched) {
    for (const hunk of hunks) {
      const changes = changesIn(hunk);
      all.push(...changes);
      for (const step of steps.filter(({ file }) => file === base)) {
        const position = hunk.findIndex((line) => line.base === step.line);
        // What guards a line comes before it.
        const change = changes.findLast(([first]) => first && hunk.indexOf(first) <= position) ?? changes[0];
        if (position >= 0 && change) nearest.add(change);
      }
    }
  }
  return nearest.size > 0 ? [...nearest] : all;
}

/** Each run of removed and added lines. */
function changesIn(hunk: PatchLine[]): PatchLine[][] {
  const runs: PatchLine[][] = [[]];
  for (const line of hunk) {
    if (line.base === null || line.head === null) runs.at(-1)?.push(line);
    else runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}
