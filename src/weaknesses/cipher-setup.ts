import type { Trace } from "../model/trace.ts";
import { configured, doubtful, isGone, ordinaryProbe, SLOTLESS } from "./effects/faults.ts";
import { withoutDigests } from "./effects/outputs.ts";
import type { Aim, Effect } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const cipherSetup: Weakness = {
  id: "cipher-setup",
  title: "Weak padding or initialization vector",
  subtle: false,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: ["crypto"],
    comparable: withoutDigests,
    probes: (aim) => [ordinaryProbe(async (send) => effectOf(await send(), await send(), aim))],
  },
};

function effectOf(first: Trace, second: Trace, aim: Aim): Effect | undefined {
  if (isGone("cipher", first, aim)) return doubtful("The program is no longer seen to encrypt.");
  const [ciphers, again] = [configured(first, "cipher"), configured(second, "cipher")];
  const unpadded = ciphers.find(({ subject }) => /^rsa(?!.*oaep)/.test(subject));
  if (unpadded)
    return { word: "weak", detail: `The program encrypts with ${unpadded.subject.toUpperCase()}, without OAEP.` };
  // A block cipher with no vector at all encrypts equal blocks alike too.
  const repeated = ciphers.find(
    ({ subject, value }) =>
      !subject.startsWith("rsa") && again.some((other) => other.subject === subject && other.value === value),
  );
  return (
    repeated && {
      word: "repeats",
      detail: `${repeated.subject.toUpperCase()} encrypts twice without a new initialization vector.`,
    }
  );
}
