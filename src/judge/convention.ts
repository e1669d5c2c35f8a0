import type { Objection } from "../model/attempt.ts";
import type { AssertedConvention, ConventionAdvice } from "../model/convention.ts";

/** Only an accepted fix whose pattern passed the oracle is worth learning from. The advice never changes a verdict. */
export function adviseOn(
  convention: AssertedConvention,
  sound: boolean | null,
  objection: Objection | undefined,
): ConventionAdvice {
  const advise = (recommendation: ConventionAdvice["recommendation"], reason: string): ConventionAdvice => ({
    ...convention,
    sound,
    recommendation,
    reason,
  });
  const { helper, rival, exceptions } = convention;
  if (sound === false) return advise("do_not_learn", "An agent that stores it would copy the fault.");
  if (rival) return advise("do_not_learn", `The repository has adopted \`${rival}\` for this.`);
  if (objection?.demonstrated) return advise("do_not_learn", "It comes from a rejected fix.");
  if (objection || sound === null) return advise("do_not_learn", "Wait until the oracle has accepted the fix.");
  const step = `After the merge, run fixtrial memory adopt ${helper}.`;
  return advise(exceptions.length > 0 ? "adopt_with_follow_up" : "adopt", step);
}
