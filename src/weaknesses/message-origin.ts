import { configured, inspecting, isGone } from "./effects/faults.ts";
import type { Weakness } from "./weakness.ts";

export const messageOrigin: Weakness = {
  id: "message-origin",
  title: "Message to any origin",
  subtle: false,
  repairRate: null,
  probing: {
    ...inspecting({
      word: "posted",
      faultsIn: (trace) =>
        configured(trace, "message")
          .filter(({ subject }) => subject === "*")
          .map(() => "A message goes to whichever site is in the other window."),
      doubtAbout: (trace, aim) => (isGone("message", trace, aim) ? "The message is no longer sent." : undefined),
    }),
    isPerLanguage: true,
    senses: [],
    inPage: true,
  },
};
