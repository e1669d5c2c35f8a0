import { SLOTLESS, toUntrustedPeer } from "./effects/faults.ts";
import type { Weakness } from "./weakness.ts";

export const sshHostKey: Weakness = {
  id: "ssh-host-key",
  title: "Unchecked SSH host key",
  subtle: false,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: ["network", "ssh"],
    samples: () => ["example.test", "sample"],
    probes: () => [toUntrustedPeer("The program logs in to a loopback server whose key is not among the known hosts.")],
  },
};
