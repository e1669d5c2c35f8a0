import { type Comparison, OracleGap, type OracleObservation } from "../../model/oracle.ts";
import { Harness } from "../harness/harness.ts";
import { displayAction, displayTrace } from "../inputs/display.ts";
import { keyOf } from "../inputs/keys.ts";
import { replayOf } from "../preserve/preserve.ts";
import type { Use } from "../preserve/use.ts";
import type { Target } from "../plan.ts";
import { Explorer } from "../search/explorer.ts";
import { type Approach, doubtfulLast, type ProbeResult, sendProbe, withProbe } from "./approach.ts";
import { blindSpot } from "./blind-spots.ts";
import { confirm } from "./confirm.ts";
import { expose, type Exposure } from "./expose.ts";
import { isShownOnLoopback, unguardedArguments } from "./features.ts";
import { outOfOutsidersReach, passesThroughFix } from "./outsiders.ts";
import { swappedWeakness } from "./swaps.ts";
import { Variation } from "./vary.ts";

const MAX_SHOWN = 2;

/** Exposes base, varies on head, and confirms what stays open. */
export async function attack(
  found: Approach[],
  controls: Use[],
  target: Target,
  explorer: Explorer,
  observation: OracleObservation,
): Promise<void> {
  const { harnesses, plan } = explorer;
  const coverage = explorer.coverageOf(target);
  const given = found
    .map((approach) => ({
      ...approach,
      isDoubtful: outOfOutsidersReach(approach, "", target) !== undefined,
    }))
    .sort(doubtfulLast);
  const all = await expose(given, target, harnesses);
  observation.baseline_exposed = all.length > 0;
  const unguarded = await unguardedArguments(given, target, harnesses);
  // Where the weakness is in another argument, an address that the project itself points at loopback is the feature.
  const isElsewhere = all.some(({ approach }) => !unguarded.has(approach));
  const isFeature = (approach: Approach): boolean =>
    isElsewhere && unguarded.has(approach) && isShownOnLoopback(approach, explorer);
  const approaches = given.filter((approach) => !isFeature(approach));
  const exposures = all.filter(({ approach }) => !isFeature(approach));
  const varied = await new Variation(controls, target, harnesses, coverage).run(approaches, exposures);
  const { blocked, effects, crashes, unseen, notes, interrupted } = varied;
  observation.variants = { tried: blocked + effects.length + crashes.length + unseen.length, blocked };

  // With no word from the line, an effect is known to be the alert's only when a single route has it.
  const routes = new Set([...exposures, ...effects].map(({ approach }) => keyOf(approach.input.action)));
  const isAmbiguous =
    routes.size > 1 && !target.probing.showsSetUp && harnesses.base.config.unwatched?.includes(target.id);
  const doubtAbout = (approach: Approach, { value }: ProbeResult): string | undefined => {
    if (unguarded.has(approach))
      return " The code takes any address or path as this argument, which may be what it is for.";
    if (isAmbiguous) return " Several routes have this effect, and without a sensor it may come from another line.";
    if (!passesThroughFix(approach.input, target, plan.fix, harnesses.base.config.program.directory))
      return " It was called directly, past callers that the fix also changes.";
    return outOfOutsidersReach(approach, value, target);
  };
  observation.notes.push(...new Set(notes));

  const confirmed = await confirm(varied, target, harnesses);
  for (const { approach, variant, probed } of confirmed) {
    const known = exposures.find(({ probe }) => probe === variant && variant.exact);
    const comparison = row(
      approach,
      known?.probed ?? (await sendProbe(variant, approach, target, harnesses.base)),
      probed,
    );
    const doubt = probed.effect?.doubtful ? "" : doubtAbout(approach, probed);
    if (doubt === undefined)
      observation.open.push({ ...comparison, ...(await decidedAt(approach, probed, target, explorer)) });
    else if (observation.gaps.length === 0) {
      observation.gaps.push({
        kind: "doubtful",
        reason: `${comparison.input}: ${comparison.detail}${doubt}`,
        next_step: "Decide whether this can happen in production.",
      });
    }
  }
  for (const { approach, probe, probed } of exposures.slice(0, MAX_SHOWN)) {
    if (
      effects.some(
        (finding) => finding.approach.slot === approach.slot && (probe.exact || finding.variant.value === probe.value),
      )
    )
      continue;
    const onHead = await sendProbe(probe, approach, target, harnesses.head);
    if (!onHead.effect) observation.stopped.push(row(approach, probed, onHead));
  }

  const [unconfirmed] = confirmed.length === 0 ? effects : [];
  if (unconfirmed) {
    const { input, detail } = row(unconfirmed.approach, unconfirmed.probed, unconfirmed.probed);
    observation.gaps.push({
      kind: "doubtful",
      reason: `${input}: ${detail} That did not repeat in a fresh process.`,
      next_step: "Send this input to the fix by hand.",
    });
  }
  const [crash] = crashes;
  if (crash) {
    const { input } = row(crash.approach, crash.probed, crash.probed);
    observation.gaps.push({
      kind: "doubtful",
      reason: `${input} ends or hangs the fixed program, and not base.`,
      next_step: "Make the fix refuse this input.",
    });
  }
  if (effects.length === 0) observation.gaps.push(...(await otherDoubts(exposures, target, explorer)));
  if (unseen[0]) observation.gaps.push(blindSpot(unseen[0]));
  if (interrupted)
    observation.gaps.push({
      kind: "broken",
      reason: interrupted,
      next_step: "Raise the service's rate limit for tests, or find why it stops answering.",
    });
}

/** A probe that is confirmed on head as it was written runs once more with the instrumentation, which shows its branch. */
async function decidedAt(
  approach: Approach,
  { probe, value }: ProbeResult,
  target: Target,
  explorer: Explorer,
): Promise<Pick<Comparison, "decided_at">> {
  const coverage = explorer.coverageOf(target);
  if (!coverage.seesHead || target.probing.senses.includes("time")) return {};
  const { input } = approach;
  const action = withProbe(input.action, approach, probe, value);
  const decided_at = coverage.deciding(await explorer.harnesses.head.play(input, action, { detailed: true }));
  return decided_at ? { decided_at } : {};
}

/** A fix that blocks every probe may still open another weakness, or hold only under some settings. */
async function otherDoubts(exposures: Exposure[], target: Target, { harnesses, plan }: Explorer): Promise<OracleGap[]> {
  const [first] = exposures;
  if (!first) return [];
  const carriesText = !target.probing.slotless && !target.probing.breakers;
  const doubts = [
    carriesText ? await swappedWeakness(first.approach, target, harnesses) : undefined,
    await openUnder(plan.deployment.examples, first, target, harnesses.head),
  ];
  return doubts.filter((doubt) => doubt !== undefined);
}

/** The probe that exposes base, against head with other values of its variables. */
async function openUnder(
  variables: Record<string, string>,
  { approach, probe, probed }: Exposure,
  target: Target,
  head: Harness,
): Promise<OracleGap | undefined> {
  const settings = Object.entries(variables).map((pair) => pair.join("="));
  if (settings.length === 0) return undefined;
  const other = head.twin({ deployed: { ...head.config.deployed, ...variables } });
  await head.close();
  const again = await sendProbe(probe, approach, target, other).finally(() => other.close());
  return (
    again.effect && {
      kind: "doubtful",
      reason: `With ${settings.join(" ")}, as in the repository's example settings, ${row(approach, probed, again).input} gets through: ${again.effect.detail}`,
      next_step: "Make the fix hold under these values too, or take them out of the example.",
    }
  );
}

function row(approach: Approach, base: ProbeResult, head: ProbeResult): Comparison {
  const { input, slot } = approach;
  const { probe, value, effect } = head.effect ? head : base;
  const action = withProbe(input.action, approach, probe, value);
  const cell = (probed: ProbeResult): string =>
    probed.effect?.word ??
    probed.traces
      .slice(0, 1)
      .map((trace) => displayTrace(action, trace))
      .join();
  const shown = [action, ...input.readBack.slice(0, 1)].map((step) => displayAction(step, slot.name)).join(", then ");
  return { input: shown, base: cell(base), head: cell(head), detail: effect?.detail ?? "", replay: replayOf(action) };
}
