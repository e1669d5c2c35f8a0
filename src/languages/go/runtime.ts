import type { Runtime } from "../runtime.ts";
import { sensorless } from "../sensorless.ts";
import { callerFiles } from "./caller.ts";
import { instrumentGo } from "./instrument.ts";
import { moduleOf, withGenerics } from "./ecosystem/module.ts";

export const go: Runtime = {
  ...sensorless,
  evidence: ["instrumented line", "Go sensor"],
  instrument: instrumentGo,
  reportsBranches: true,
  link: async (file, text, snapshot) => [[file, withGenerics(text, await moduleOf(file, snapshot))]],
  isTyped: true,
  callerCommands: ({ caller }) => (caller ? [{ argv: caller, env: {} }] : []),
  unit: { importsIn: () => [], frameworks: {}, wellKnown: [], drivers: [], callerFiles },
};
