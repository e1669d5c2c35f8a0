import { succeeded } from "../model/trace.ts";
import { configured, inspecting, isGone } from "./effects/faults.ts";
import { rewritten } from "./effects/outputs.ts";
import type { Weakness } from "./weakness.ts";

/** The sizes with 112 bits of strength, which is the least that NIST SP 800-57 allows. */
const LEAST_BITS = { curve: 224, modulus: 2048 };

export const keySize: Weakness = {
  id: "key-size",
  title: "Weak key size",
  subtle: false,
  repairRate: null,
  probing: {
    ...inspecting({
      word: "weak",
      faultsIn: (trace) =>
        configured(trace, "key")
          .filter(
            ({ subject, value }) =>
              Number(value) < LEAST_BITS[/^(rsa|dsa|dh|diffie)/.test(subject) ? "modulus" : "curve"],
          )
          .map(({ subject, value }) => `The program makes a key of ${value} bits for ${subject.toUpperCase()}.`),
      doubtAbout: (trace, aim) =>
        isGone("key", trace, aim) ? "The program is no longer seen to make a key." : undefined,
    }),
    isPerLanguage: true,
    senses: ["configuration"],
    showsSetUp: succeeded,
    // Keys, signatures and their sizes are bound to change.
    comparable: (trace) => rewritten(trace, (text) => text.replace(/[\w+/=-]{40,}(\s+[\w+/=]+)*|\d+/g, "key")),
  },
};
