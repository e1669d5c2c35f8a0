import type { Lab } from "../lab/lab.ts";
import type { Target } from "../plan.ts";
import { shoot } from "./approach.ts";
import type { Finding } from "./vary.ts";

const MAX_CONFIRMED = 3;
const SHRINK_ATTEMPTS = 24;

/** Shrinks counterexamples in the live process, then keeps those that repeat in a fresh one. */
export async function confirm(findings: Finding[], target: Target, head: Lab): Promise<Finding[]> {
  if (findings.length === 0) return [];
  const ordered = findings.toSorted(
    (a, b) => Number(Boolean(a.shot.effect?.doubtful)) - Number(Boolean(b.shot.effect?.doubtful)),
  );
  const chosen: Finding[] = [];
  for (const [index, finding] of ordered.slice(0, MAX_CONFIRMED).entries())
    chosen.push(index === 0 ? await shrunk(finding, target, head) : finding);
  await head.restart();

  const confirmed: Finding[] = [];
  for (const finding of chosen) {
    const { approach } = finding;
    // An effect that ordinary input has as well is not the probe's doing.
    if (!finding.variant.attempt && (await target.probing.effect?.(await head.play(approach.seed), approach.aim)))
      continue;
    for (const variant of [finding.variant, finding.previous ?? []].flat()) {
      const shot = await shoot(variant, approach, target, head, { linger: !variant.attempt });
      if (!shot.effect) continue;
      confirmed.push({ ...finding, variant, shot });
      break;
    }
  }
  return confirmed;
}

/** Drops the words and separators that the effect does not need. */
async function shrunk(finding: Finding, target: Target, head: Lab): Promise<Finding> {
  const { variant, approach } = finding;
  if (typeof variant.value !== "string" || variant.exact || variant.attempt || approach.seed.readBack.length > 0)
    return finding;
  let parts: string[] = variant.value.match(/\w+\W*|\W+/g) ?? [];
  for (let index = 0, spent = 0; index < parts.length && spent < SHRINK_ATTEMPTS; spent++) {
    const without = parts.toSpliced(index, 1);
    const { effect } = await shoot({ value: without.join("") }, approach, target, head);
    if (effect?.word === finding.shot.effect?.word) parts = without;
    else index += 1;
  }
  return {
    ...finding,
    variant: { ...variant, value: parts.join("") },
    previous: parts.join("") === variant.value ? finding.previous : variant,
  };
}
