// Most probes have no effect, and a second process can show that for half of them on another processor.
import { eventsOf } from "../../model/trace.ts";
import { Harness } from "../harness/harness.ts";
import type { Harnesses } from "../harness/harnesses.ts";
import type { Target } from "../plan.ts";
import type { Use } from "../preserve/use.ts";
import type { Approach, ProbeResult } from "./approach.ts";
import { BATCH_SIZE, blindnessOf } from "./batch.ts";
import { stillWorks } from "./controls.ts";
import { leavesTraces, lingerMsFor } from "./late.ts";
import { isUneventful, sendAhead } from "./send-ahead.ts";
import { type Variant, variantsFor } from "./variants.ts";

/** Fewer probes than this are done before another process has started. Those that start a program or fill a page take longer. */
const WORTH_SHARING = { plain: 400, slow: 60 };

/** Starts the second process while legitimate use is compared, if there are probes enough for two. */
export async function startSecondHead(approaches: Approach[], target: Target, harnesses: Harnesses): Promise<void> {
  const seen = approaches.filter((approach) => approach.seen);
  const [first] = seen;
  if (!first || !mayShare(target)) return;
  const { length } = await variantsFor(first.aim, target.probing);
  const least = WORTH_SHARING[target.inPage || eventsOf(first.ordinary, "spawn").length > 0 ? "slow" : "plain"];
  if (length * seen.length >= least) void harnesses.secondOf("head")?.loadAhead(first.input.action);
}

/** Two processes would slow each other down where time is measured, and would each have a limiter of their own. */
export function mayShare({ probing }: Target): boolean {
  return !probing.senses.includes("time") && !probing.slotless;
}

/**
 * The results of these variants, if none has an effect and the program goes on working. At anything else it gives up, and the
 * first process gets them all, so the findings do not depend on which of the two is quicker.
 */
export async function harmlessInSecond(
  variants: Variant[],
  approach: Approach,
  control: Use | undefined,
  target: Target,
  second: Harness,
  signal: AbortSignal,
): Promise<ProbeResult[] | undefined> {
  const results: ProbeResult[] = [];
  while (results.length < variants.length) {
    const batch = variants.slice(results.length, results.length + BATCH_SIZE);
    for await (const [, probed] of sendAhead(batch, approach, target, second, batch.length)) {
      if (signal.aborted || probed.effect || blindnessOf(approach, probed, target) || !isUneventful(probed))
        return undefined;
      results.push(probed);
    }
    const lingerMs = results.length < variants.length ? 0 : lingerMsFor(target).atEnd;
    const after = await second.play(control?.input ?? approach.input, control?.action, { lingerMs });
    if ((control && !stillWorks(control, after)) || leavesTraces(after)) return undefined;
  }
  return results;
}

export function halves(variants: Variant[]): [own: Variant[], shared: Variant[]] {
  return [variants.slice(0, variants.length >> 1), variants.slice(variants.length >> 1)];
}
