import type { Trace } from "../model/trace.ts";
import { doubtful, ordinaryProbe, SLOTLESS } from "./effects/faults.ts";
import { rewritten, textsOf } from "./effects/outputs.ts";
import type { Weakness } from "./weakness.ts";

const STATE = /(?<=[?&;]state=)[^&"'\s]+/g;
/** A counter or a time is shorter than this, and a random value is not. */
const LEAST_LENGTH = 16;

export const constantState: Weakness = {
  id: "constant-state",
  title: "Constant OAuth state",
  subtle: false,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: [],
    comparable: (trace) => rewritten(trace, (text) => text.replace(STATE, "state")),
    probes: () => [
      ordinaryProbe(async (send) => {
        const [first, second] = [stateIn(await send()), stateIn(await send())];
        if (!first) return doubtful("The way to the login holds no state.");
        if (first === second) return { word: "repeats", detail: "Two logins get the same state." };
        return first.length < LEAST_LENGTH || /^\d+$/.test(first) ? doubtful("The state may be guessed.") : undefined;
      }),
    ],
  },
};

function stateIn({ replies }: Trace): string | undefined {
  return replies
    .flatMap((reply) => [reply.headers.location, ...textsOf(reply)])
    .join(" ")
    .match(STATE)?.[0];
}
