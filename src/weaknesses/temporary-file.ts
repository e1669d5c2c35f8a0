import { configured, inspecting } from "./effects/faults.ts";
import { rewritten } from "./effects/outputs.ts";
import type { Weakness } from "./weakness.ts";

export const temporaryFile: Weakness = {
  id: "temporary-file",
  title: "Insecure temporary file",
  subtle: false,
  repairRate: null,
  probing: {
    ...inspecting({
      word: "unclaimed",
      faultsIn: (trace) =>
        configured(trace, "temporary file")
          .filter(({ value }) => value === "open")
          .map(() => "A file in the shared temporary folder is written though another user could have made it first."),
    }),
    isPerLanguage: true,
    senses: ["configuration"],
    // The file's name is bound to change.
    comparable: (trace) => rewritten(trace, (text) => text.replace(/[\w./-]*\btmp[\w./-]*/g, "temporary")),
  },
};
