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
    probes: () => [
      {
        value: "127.0.0.1",
        exact: true,
        async attempt(send, value) {
          const { contacts } = await send(value, { peer: "untrusted" });
          return contacts.some(({ secure }) => secure)
            ? { word: "trusts", detail: "A request went to a loopback server whose certificate nobody vouches for." }
            : undefined;
        },
      },
    ],
  },
};
