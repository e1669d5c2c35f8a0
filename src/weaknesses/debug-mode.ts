import { succeeded } from "../model/trace.ts";
import { configured, inspecting, isGone } from "./effects/faults.ts";
import type { Weakness } from "./weakness.ts";

export const debugMode: Weakness = {
  id: "debug-mode",
  title: "Debug mode",
  subtle: false,
  repairRate: null,
  probing: {
    ...inspecting({
      word: "debugs",
      faultsIn: (trace) =>
        configured(trace, "debugger")
          .filter(({ value }) => value === "on")
          .map(({ subject }) => `The server on port ${subject} starts with its debugger.`),
      // A reply to a request shows that some other server took over.
      doubtAbout: (trace, aim) =>
        aim.via !== "http" && isGone("debugger", trace, aim) && configured(trace, "address").length === 0
          ? "The program no longer starts a server."
          : undefined,
    }),
    isPerLanguage: true,
    senses: ["configuration"],
    showsSetUp: succeeded,
  },
};
