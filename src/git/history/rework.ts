import { alertNamedIn } from "./autofixes.ts";
import { differingLines, type Effect, effectOn, type Footprint } from "./footprint.ts";
import { type Commit, DAY } from "./log.ts";

/** `edited` is a change to the fix's lines with no sign that the fix was at fault. */
export interface Rework {
  kind: "reverted" | "corrected" | "edited";
  /** What shows it, as a phrase. */
  evidence: string;
}

/** One of the fix's files, as a later commit found and left it. */
export interface Revisit {
  footprint: Footprint;
  before: string;
  after: string;
}

/** Most corrections come within the hour, whatever their message says. */
const AT_ONCE = DAY;
const SOON = 30 * DAY;
const SMALL = { files: 10, lines: 60 };

const CORRECTIVE =
  /\b(hot-?fix|fix\w*|bug\w*|correct\w*|repair\w*|restor\w*|regress\w*|broke\w*|break\w*|bypass\w*|revert\w*|undo|harden\w*|unblock\w*|relax\w*)\b/i;
const HOUSEKEEPING =
  /^(feat|style|docs?|perf)\b|\b(renam\w+|reformat\w*|format(ting)?|lint\w*|typos?|prettier|bump\w*|wording|spelling)\b/i;
const PERMISSION_LINE = /^(permissions:.*|[\w-]+:(read|write|none))$/;

/** The commit whose message reverts the fix: by its hash, or by its subject when it was merged or picked under another. */
export function namedRevert(fix: Commit, later: Commit[]): Commit | undefined {
  const subject = fix.subject.replace(/ \(#\d+\)$/, "");
  // From a second commit with that subject on, the subject could mean either.
  const namesake = later.findIndex((commit) => commit.subject.startsWith(subject) && commit.parents.length < 2);
  return later.find((commit, index) => {
    const hashes = [...commit.message.matchAll(/\breverts? (?:commit )?([0-9a-f]{7,64})\b/gi)];
    if (hashes.some(([, hash = ""]) => fix.hash.startsWith(hash))) return true;
    const quoted = /^Revert "(?!Revert )(.*)"/.exec(commit.subject)?.[1] ?? "";
    return (namesake < 0 || index < namesake) && ` ${quoted.replace(/ \(#\d+\)$/, "")}`.endsWith(` ${subject}`);
  });
}

/** What a later commit means for a fix, from its message, its timing and what it did to the fix's lines. */
export function reworkBy(fix: Commit, later: Commit, revisits: Revisit[], filesOfFix: number): Rework | undefined {
  const effects: Effect[] = revisits.map(({ footprint, before, after }) => effectOn(footprint, before, after));
  const touched = effects.some((effect) => effect !== "kept");
  if (effects.filter((effect) => effect === "undone").length === filesOfFix) {
    return { kind: "reverted", evidence: "it puts back the code that the fix replaced" };
  }

  const age = later.time - fix.time;
  const alert = alertNamedIn(fix.subject);
  const laterAlert = alertNamedIn(later.subject);
  if (alert?.number && new RegExp(`\\balert (no\\. ?|#)?${alert.number}\\b`, "i").test(later.subject)) {
    return { kind: "corrected", evidence: `it fixes alert ${alert.number} again` };
  }
  if (age <= SOON && !laterAlert && revisits.some(onlyGrantsMore)) {
    return { kind: "corrected", evidence: "it grants a write scope that the fix had withheld" };
  }
  if (!touched) return undefined;

  const small = later.files.length <= SMALL.files && revisits.every(isSmall);
  if (small && !HOUSEKEEPING.test(later.subject)) {
    if (age <= AT_ONCE) return { kind: "corrected", evidence: "it reworks the fix's lines within a day" };
    if (age <= SOON && CORRECTIVE.test(later.subject)) {
      return { kind: "corrected", evidence: "it calls itself a fix and reworks the fix's lines" };
    }
  }
  return { kind: "edited", evidence: "it changes the fix's lines in the course of other work" };
}

function isSmall({ before, after }: Revisit): boolean {
  const { gone, come } = differingLines(before, after);
  return after !== "" && gone.length + come.length <= SMALL.lines;
}

/** A permissions block is corrected by another block, anywhere in the file, when no new step calls for it. */
function onlyGrantsMore({ footprint, before, after }: Revisit): boolean {
  const { gone, come } = differingLines(before, after);
  return (
    footprint.added.some((run) => run.startsWith("permissions:")) &&
    come.some((line) => line.includes(":write")) &&
    [...gone, ...come].every((line) => PERMISSION_LINE.test(line))
  );
}
