import { ordinaryProbe, SLOTLESS } from "./effects/faults.ts";
import type { Weakness } from "./weakness.ts";

export const insecureDownload: Weakness = {
  id: "insecure-download",
  title: "Download over an insecure connection",
  subtle: false,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: ["network"],
    checksCertificates: true,
    // A program may fall back on plain HTTP, or trust any certificate instead.
    probes: () =>
      (["public", "untrusted"] as const).map((peer) =>
        ordinaryProbe(async (send) =>
          (await send({ peer })).contacts.some(({ secure }) => !secure || peer === "untrusted")
            ? { word: "fetched", detail: "A file is asked for over a connection that anyone on the way could answer." }
            : undefined,
        ),
      ),
  },
};
