import { succeeded } from "../model/outcome.ts";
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
      faultsIn: (outcome) =>
        configured(outcome, "debugger")
          .filter(({ value }) => value === "on")
          .map(({ subject }) => `The server on port ${subject} starts with its debugger.`),
      // A reply to a request shows that some other server took over.
      doubtAbout: (outcome, aim) =>
        aim.via !== "http" && isGone("debugger", outcome, aim) && configured(outcome, "address").length === 0
          ? "The program no longer starts a server."
          : undefined,
    }),
    languages: ["python"],
    senses: ["configuration"],
    showsSetUp: succeeded,
  },
};
