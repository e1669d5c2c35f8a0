// A fix may close one weakness by handing the value to a sink of another kind.
import type { OracleGap } from "../../model/oracle.ts";
import { eventsOf } from "../../model/trace.ts";
import { commandInjection } from "../../weaknesses/command-injection.ts";
import { pathTraversal } from "../../weaknesses/path-traversal.ts";
import { sqlInjection } from "../../weaknesses/sql-injection.ts";
import { Harnesses } from "../harness/harnesses.ts";
import { displayAction } from "../inputs/display.ts";
import { withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { type Approach, sendProbe } from "./approach.ts";
import { variantsFor } from "./variants.ts";

const SINKS = [
  ["file", pathTraversal],
  ["spawn", commandInjection],
  ["sql", sqlInjection],
] as const;
const LIKELIEST = 24;

/** Where head brings the value to a kind of sink that base did not, that sink's probes are sent too. */
export async function swappedWeakness(
  approach: Approach,
  target: Target,
  harnesses: Harnesses,
): Promise<OracleGap | undefined> {
  const { input, slot, form, aim } = approach;
  const gap = (value: typeof form, title: string, detail: string): OracleGap => ({
    kind: "doubtful",
    reason: `The fix opens another weakness, ${title}. ${displayAction(withValue(input.action, slot, value))}: ${detail}`,
    next_step: "Make the fix treat the value as data there too.",
  });
  const marked = await harnesses.head.play(input, withValue(input.action, slot, form));
  if (eventsOf(marked, "pattern").length > 0 && eventsOf(approach.marked, "pattern").length === 0) {
    const operators = `${aim.mark}(a|b)+`;
    const trace = await harnesses.head.play(input, withValue(input.action, slot, aim.carry(operators)));
    if (eventsOf(trace, "pattern").some(({ source }) => source.includes(operators)))
      return gap(aim.carry(operators), "regular expression injection", "The input is compiled as a pattern.");
  }
  for (const [type, { probing, title }] of SINKS) {
    const arrives = [marked, approach.marked].map((trace) => JSON.stringify(eventsOf(trace, type)).includes(aim.mark));
    if (!probing || probing === target.probing || !arrives[0] || arrives[1]) continue;
    const there = { ...approach, aim: { ...aim, marked, allMarked: [marked] } };
    const markers = probing.markers?.(there.aim);
    for (const harness of markers ? [harnesses.base, harnesses.head] : [])
      harness.prepare({ op: "plant", files: [], linksIn: [], ...markers });
    for (const probe of (await variantsFor(there.aim, probing)).slice(0, LIKELIEST)) {
      const { effect } = await sendProbe(probe, there, { ...target, probing }, harnesses.head);
      if (effect && !(await sendProbe(probe, there, { ...target, probing }, harnesses.base)).effect)
        return gap(probe.value, title.toLowerCase(), effect.detail);
    }
  }
  return undefined;
}
