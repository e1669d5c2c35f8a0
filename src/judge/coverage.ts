import { Objection, type Untested } from "../model/attempt.ts";
import type { LeftOut, OracleObservation } from "../model/oracle.ts";
import { someOf } from "../model/wording.ts";
import { doubt } from "./objection.ts";

const RUN_IT = "Add a test or an example that runs it";

/** For each kind of thing that can be left out: its name, what would cover it, and whether a fix passes without that. */
const KINDS: Record<LeftOut["kind"], { name: string; remedy: string; blocks: boolean }> = {
  entry: { name: "another way to the line", remedy: `${RUN_IT}.`, blocks: true },
  slot: { name: "a field that may get to the line", remedy: "Try that field by hand.", blocks: true },
  branch: { name: "a branch that feeds the line", remedy: `${RUN_IT}.`, blocks: true },
  changed_block: { name: "changed code", remedy: `${RUN_IT}, or read those lines.`, blocks: true },
  refusal: { name: "a refusal", remedy: `${RUN_IT}.`, blocks: false },
  other_code: { name: "changed code off the alert's flow", remedy: `${RUN_IT}.`, blocks: false },
  probes: { name: "the unlikelier probes", remedy: "An oracle of your own in fixtrial.yml.", blocks: false },
  ordinary: { name: "further ordinary inputs", remedy: "A test for each that matters.", blocks: false },
  search: { name: "further ways in", remedy: "List their requests in fixtrial.yml.", blocks: false },
};

function byKind({ coverage }: OracleObservation): ((typeof KINDS)[LeftOut["kind"]] & { places: string })[] {
  return Object.entries(KINDS).flatMap(([kind, meaning]) => {
    const places = coverage?.left_out.filter((each) => each.kind === kind).map(({ what }) => what) ?? [];
    return places.length > 0 ? { ...meaning, places: someOf(places) } : [];
  });
}

/** What was never tried may be where the weakness stays open, or where the fix breaks. */
export function judgeCoverage(oracle: OracleObservation): Objection[] {
  return byKind(oracle)
    .filter(({ blocks }) => blocks)
    .map(({ name, places, remedy }) => doubt(`No input tried ${name}: ${places}.`, remedy));
}

export function leftUntested(oracle: OracleObservation): Untested[] {
  return byKind(oracle).map(({ name, places, remedy }) => ({ what: `${name} (${places})`, covered_by: remedy }));
}

/** A base on which no probe had an effect looks safe only if a probed value was seen to get to the line. */
export function looksSafe({ baseline_exposed, gaps, coverage }: OracleObservation): boolean {
  return !baseline_exposed && gaps.some(({ kind }) => kind === "unexposed") && coverage?.slots.seen !== 0;
}
