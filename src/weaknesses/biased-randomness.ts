import { grouped } from "../model/groups.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { doubtful, ordinaryProbe, SLOTLESS } from "./effects/faults.ts";
import { answerOf, rewritten } from "./effects/outputs.ts";
import type { Effect } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

// Sampling would take thousands of values to show a small bias, so the sensor supplies each value of one byte in turn.

const BYTES = Array.from({ length: 256 }, (_, byte) => byte);

type Draw = (first: number, rest: number) => Promise<Trace>;

export const biasedRandomness: Weakness = {
  id: "biased-randomness",
  title: "Biased secure randomness",
  subtle: false,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    samples: () => [8, "sample"],
    isPerLanguage: true,
    senses: ["randomness"],
    comparable: (trace) => rewritten(trace, () => "value"),
    probes: () => [ordinaryProbe((send) => bias((first, rest) => send({ given: { "random bytes": [first, rest] } })))],
  },
};

async function bias(draw: Draw): Promise<Effect | undefined> {
  const plain = await draw(0, 0);
  const used = eventsOf(plain, "crypto").map(({ primitive }) => primitive);
  if (!used.includes("secure-random")) return doubtful("No secure generator is called.");
  // The runtime's own functions for a range have no bias, and take no supplied bytes.
  if (!used.includes("supplied-random")) return undefined;
  const answersWith = async (rest: number): Promise<string[]> => {
    const answers: string[] = [];
    for (const byte of BYTES) answers.push(answerOf(await draw(byte, rest)));
    return answers;
  };
  const [zeros, ones] = [await answersWith(0), await answersWith(1)];
  const changedIn = (answer = ""): number[] =>
    Array.from(answerOf(plain)).flatMap((character, at) => (character === answer[at] ? [] : at));
  if (changedIn(zeros[0]).length > 0) return doubtful("The answer does not follow from the random bytes alone.");
  if (changedIn(zeros[1]).some((at) => changedIn(ones[0]).includes(at)))
    return doubtful("Several bytes decide one value, so its bias was not counted.");
  // A byte that is thrown away leaves the choice to the next one.
  const kept = zeros.filter((answer, byte) => answer !== zeros[0] || ones[byte] !== ones[1]);
  const shares = grouped(kept, (answer) => answer).map(({ length }) => length);
  const [least, most] = [Math.min(...shares), Math.max(...shares)];
  return least < most
    ? { word: "biased", detail: `Of a byte's 256 values, ${most} give one result and ${least} another.` }
    : undefined;
}
