import { toUntrustedPeer } from "./effects/faults.ts";
import type { Weakness } from "./weakness.ts";

export const certificateValidation: Weakness = {
  id: "certificate-validation",
  title: "Disabled certificate validation",
  subtle: false,
  repairRate: null,
  probing: {
    senses: ["network"],
    samples: () => ["https://example.test/page", "example.test"],
    looksUp: false,
    slotless: true,
    checksCertificates: true,
    // A setting of the whole process shows only in a later request.
    showsSetUp: ({ contacts }) => contacts.some(({ secure }) => secure),
    probes: () => [toUntrustedPeer("A request went to a loopback server whose certificate nobody vouches for.")],
  },
};
