import type { OwnOracle } from "../../intake/recipe.ts";
import type { OracleGap, OracleObservation } from "../../model/oracle.ts";
import { someOf } from "../../model/wording.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import type { OraclePlan } from "../plan.ts";
import type { OracleContext } from "../run.ts";
import { consult } from "./consult.ts";
import { noLegitimateUse } from "./gaps.ts";
import { isFor } from "./is-for.ts";

/** Adds to the search's observation of each alert what the user's own oracles for it show. Each runs once. */
export async function withOwnOracles(
  searched: (OracleObservation | null)[],
  oracles: OwnOracle[],
  plan: OraclePlan,
  { sandbox, progress, revisions }: OracleContext,
): Promise<(OracleObservation | null)[]> {
  const [base, head] = await Promise.all([revisions.base, revisions.head]);
  if (!base || !head) return searched;
  const answers = new Map<OwnOracle, OracleObservation>();
  for (const oracle of oracles.filter((own) => plan.trials.some(({ alert }) => isFor(own, alert)))) {
    progress?.("Running the project's own oracle");
    answers.set(oracle, await consult(oracle, plan, { sandbox, base, head }));
  }
  return plan.trials.map(({ alert }, index) => {
    const own = [...answers].flatMap(([oracle, seen]) => (isFor(oracle, alert) ? [seen] : []));
    const search = searched[index] ?? null;
    if (!search || oracles.length === 0) return search;
    if (own.length > 0) return joined(search, own);
    // A misspelt `for` must not switch a check off unseen.
    const note = `No oracle of fixtrial.yml is for this alert. They are for ${someOf(oracles.flatMap((oracle) => oracle.for ?? []))}.`;
    return { ...search, notes: [...search.notes, note] };
  });
}

/** A demonstration by either stands. What one of them could not do matters only where the other could not either. */
function joined(search: OracleObservation, own: OracleObservation[]): OracleObservation {
  const all = [...own, search];
  const sum = (count: (seen: OracleObservation) => number): number =>
    all.reduce((total, seen) => total + count(seen), 0);
  const exposed = all.some((seen) => seen.baseline_exposed);
  const legitimate = { tried: sum((seen) => seen.legitimate.tried), kept: sum((seen) => seen.legitimate.kept) };
  const isAnswered = ({ kind }: OracleGap): boolean =>
    kind === "nothing_kept" ? legitimate.kept > 0 : exposed && /^(unsupported|unreached|unexposed)$/.test(kind);
  // A search that never got to the line has seen nothing of the fix, whatever stopped it.
  const searchGaps = exposed && search.entry === null ? [] : search.gaps;
  const found = distinct([...own.flatMap((seen) => seen.gaps), ...searchGaps]);
  const gaps = found.filter((gap) => !isAnswered(gap));
  const open = all.flatMap((seen) => seen.open);
  if (exposed && legitimate.tried + gaps.length + open.length === 0) gaps.push(noLegitimateUse());
  return {
    method: "command",
    harness: search.harness ?? own.find((seen) => seen.harness)?.harness,
    stand_ins: search.stand_ins,
    entry: all.find((seen) => seen.baseline_exposed)?.entry ?? search.entry ?? own[0]?.entry ?? null,
    evidence: distinct(all.flatMap((seen) => seen.evidence)),
    stopped: all.flatMap((seen) => seen.stopped),
    baseline_exposed: exposed,
    open,
    variants: { tried: sum((seen) => seen.variants.tried), blocked: sum((seen) => seen.variants.blocked) },
    kept: all.flatMap((seen) => seen.kept),
    lost: all.flatMap((seen) => seen.lost),
    legitimate,
    load_failure: all.find((seen) => seen.load_failure !== null)?.load_failure ?? null,
    confirmed_places: search.confirmed_places,
    gaps,
    notes: distinct([...all.flatMap((seen) => seen.notes), ...found.filter(isAnswered).map(({ reason }) => reason)]),
  };
}
