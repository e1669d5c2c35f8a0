import type { Alert } from "../model/alert.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { classify } from "./classify.ts";
import { withoutDigests } from "./effects/outputs.ts";
import type { Aim, Effect } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** RSA's only mode is called ECB too, and AES with no mode has that one. */
const BROKEN = /^(md[245]|sha-?1|sha$|ripemd|a?rc(2|4|four)|3?des|bf|blowfish|aes$)|^(?!rsa).*[-/]ecb\b/;
const QUICK = /^(hmac-|sha|blake|quick-)/;

export const weakHash: Weakness = {
  id: "weak-hash",
  title: "Weak hash or cipher",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: ["crypto"],
    samples: () => ["sample-secret-value"],
    looksUp: false,
    // Checking a stored value may need the old primitive. Making a new one does not.
    concerns: ({ entry }) => !/verif|check|compar|match|valid|log-?in|sign-?in|session|auth|decrypt/i.test(entry),
    // Digests are bound to change. Whether a stored one still verifies is not.
    comparable: withoutDigests,
    // The ordinary value goes through the same primitive, so each probe is judged by itself.
    probes: (aim) =>
      [`${aim.mark}-Sample1`, aim.mark].map((text) => ({
        value: aim.carry(text),
        exact: true,
        attempt: async (send, value) => effect(await send(value), aim),
      })),
  },
};

/** One rule may cover all sensitive data, and then only its message says that the value is a password. */
export function isAboutPassword(alert: Alert): boolean {
  return classify(alert) === "weak-hash:password" || alert.message.toLowerCase().includes("password");
}

function effect(trace: Trace, { alert, name }: Aim): Effect | undefined {
  const used = eventsOf(trace, "crypto")
    .filter(({ marked }) => marked !== false)
    .map(({ primitive }) => primitive);
  const isPassword = isAboutPassword(alert) || /password/i.test(name);
  const weak = used.find(
    (primitive) => BROKEN.test(primitive) || (isPassword && QUICK.test(primitive) && !used.includes("slow-hash")),
  );
  return weak
    ? {
        word: "weak",
        detail: `The value goes through ${weak}, which is ${BROKEN.test(weak) ? "broken" : "too quick for a password"}.`,
      }
    : undefined;
}
