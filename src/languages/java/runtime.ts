import { posix as path } from "node:path";
import { callerFiles, isApplication } from "./caller.ts";
import { AGENT_OPTIONS } from "./ecosystem/agent.ts";
import { sourceRootOf } from "./grammar.ts";
import { instrumentJava } from "./instrument.ts";
import type { Runtime } from "../runtime.ts";
import { sensorSources } from "../sensor-sources.ts";
import { sensorless } from "../sensorless.ts";

export const java: Runtime = {
  ...sensorless,
  evidence: ["instrumented line", "Java sensor"],
  instrument: instrumentJava,
  async link(file, text) {
    return [[file, text], ...(await sensorSources("java/fixtrial", path.join(sourceRootOf(file, text), "fixtrial")))];
  },
  reportsBranches: true,
  isTyped: true,
  callerCommands: ({ caller }) => (caller ? [{ argv: caller, env: {} }] : []),
  unit: { importsIn: () => [], frameworks: {}, wellKnown: [], drivers: [], callerFiles, needsService: isApplication },
  sensorEnvironment: ({
    JAVA_TOOL_OPTIONS = "",
    FIXTRIAL_RECORDING,
    [AGENT_OPTIONS]: agent,
  }): Record<string, string> =>
    agent && !FIXTRIAL_RECORDING ? { JAVA_TOOL_OPTIONS: `${JAVA_TOOL_OPTIONS} ${agent}`.trim() } : {},
};
