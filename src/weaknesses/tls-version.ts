import type { Trace } from "../model/trace.ts";
import { configured, inspecting, isGone } from "./effects/faults.ts";
import type { Weakness } from "./weakness.ts";

const OBSOLETE = ["TLSv1", "TLSv1_1"];

export const tlsVersion: Weakness = {
  id: "tls-version",
  title: "Obsolete version of TLS",
  subtle: false,
  repairRate: null,
  probing: {
    ...inspecting({
      word: "allows",
      faultsIn: (trace) =>
        allowedVersions(trace)
          .filter((versions) => versions.some((version) => OBSOLETE.includes(version)))
          .map(([lowest]) => `A TLS context allows ${lowest}.`),
      doubtAbout(trace, aim) {
        if (isGone("tls", trace, aim)) return "The program no longer makes a TLS context.";
        const isTooStrict = allowedVersions(trace).some((versions) =>
          ["TLSv1_2", ...OBSOLETE].every((version) => !versions.includes(version)),
        );
        return isTooStrict ? "A TLS context refuses TLSv1_2 as well, which many peers still need." : undefined;
      },
    }),
    isPerLanguage: true,
    senses: ["configuration", "network"],
  },
};

/** For each context, what it allows after its last change. */
function allowedVersions(trace: Trace): string[][] {
  return [...new Map(configured(trace, "tls").map(({ subject, value }) => [subject, value.split(" ")])).values()];
}
