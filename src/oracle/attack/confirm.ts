import type { Harness } from "../harness/harness.ts";
import { Harnesses } from "../harness/harnesses.ts";
import { withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { sendProbe } from "./approach.ts";
import type { Finding } from "./batch.ts";
import { leavesTraces, likeliestCause, lingerMsFor, type Sent } from "./late.ts";
import type { Varied } from "./vary.ts";

const MAX_CONFIRMED = 3;
const SHRINK_ATTEMPTS = 24;
/** How far back the cause of a late effect is looked for. */
const MAX_LEAD_UP = 512;

/** Shrinks counterexamples in the live process, then keeps those that repeat in a fresh one of head as it was written. */
export async function confirm({ effects, leadUp }: Varied, target: Target, harnesses: Harnesses): Promise<Finding[]> {
  const chosen = effects
    .toSorted((a, b) => Number(Boolean(a.probed.effect?.doubtful)) - Number(Boolean(b.probed.effect?.doubtful)))
    .slice(0, MAX_CONFIRMED);
  const [first] = chosen;
  if (!first) return [];
  const shortest = await shrunk(first, target, harnesses.head);
  await harnesses.head.close();
  const head = await harnesses.asWritten(
    chosen.map(({ approach, probed }) => withValue(approach.input.action, approach.slot, probed.value)),
  );
  return repeating(chosen, shortest, leadUp, target, head).finally(() => head.close());
}

async function repeating(
  chosen: Finding[],
  shortest: Finding,
  leadUp: Sent[],
  target: Target,
  head: Harness,
): Promise<Finding[]> {
  const [first = shortest] = chosen;
  const confirmed: Finding[] = [];
  for (const finding of chosen) {
    const again =
      (finding === first && shortest !== first && (await repeated(shortest, target, head))) ||
      (await repeated(finding, target, head));
    if (again) confirmed.push(again);
  }
  if (confirmed.length > 0 || first.variant.attempt || !first.probed.traces.some(leavesTraces)) return confirmed;
  const cause = await likeliestCause(leadUp.slice(-MAX_LEAD_UP), target, head);
  await head.restart();
  const late = cause && (await repeated(cause, target, head));
  return late ? [late] : [];
}

async function repeated({ approach, variant }: Sent, target: Target, head: Harness): Promise<Finding | undefined> {
  // An effect that ordinary input has as well is not the probe's doing.
  if (!variant.attempt && (await target.probing.effect?.(await head.play(approach.input), approach.aim)))
    return undefined;
  const probed = await sendProbe(variant, approach, target, head, {
    lingerMs: variant.attempt ? 0 : lingerMsFor(target).suspect,
  });
  return probed.effect && { approach, variant, probed };
}

/** Drops the words and separators that the effect does not need. */
async function shrunk(finding: Finding, target: Target, head: Harness): Promise<Finding> {
  const { variant, approach } = finding;
  if (typeof variant.value !== "string" || variant.exact || variant.attempt || approach.input.readBack.length > 0)
    return finding;
  let parts: string[] = variant.value.match(/\w+\W*|\W+/g) ?? [];
  for (let index = 0, spent = 0; index < parts.length && spent < SHRINK_ATTEMPTS; spent++) {
    const without = parts.toSpliced(index, 1);
    const { effect } = await sendProbe({ value: without.join("") }, approach, target, head);
    if (effect?.word === finding.probed.effect?.word) parts = without;
    else index += 1;
  }
  const value = parts.join("");
  return value === variant.value ? finding : { ...finding, variant: { ...variant, value } };
}
