import { posix as path } from "node:path";
import type { Order } from "../../model/agent.ts";
import { packagePath } from "../../process/installation.ts";
import { unsafeDeserialization } from "../../weaknesses/unsafe-deserialization.ts";
import { callerFiles, isApplication } from "./caller.ts";
import { sourceRootOf } from "./grammar.ts";
import { instrumentJava } from "./instrument.ts";
import type { Runtime } from "../runtime.ts";
import { sensorSources } from "../sensor-sources.ts";
import { sensorless } from "../sensorless.ts";

const COMPILE_MS = 30_000;

export const java: Runtime = {
  ...sensorless,
  evidence: ["instrumented line"],
  instrument: instrumentJava,
  async link(file, text) {
    return [[file, text], ...(await sensorSources("java/fixtrial", path.join(sourceRootOf(file, text), "fixtrial")))];
  },
  reportsBranches: true,
  isTyped: true,
  callerCommands: ({ caller }) => (caller ? [{ argv: caller, env: {} }] : []),
  unit: { importsIn: () => [], frameworks: {}, wellKnown: [], drivers: [], callerFiles, needsService: isApplication },
  // The marker class has to be on both revisions' class paths.
  async preparations({ startCommands: [start] }, probings): Promise<Order[]> {
    const classes = start?.argv.find((_, index) => start.argv[index - 1] === "-cp")?.split(":")[0];
    if (!classes || !probings.some((probing) => probing === unsafeDeserialization.probing)) return [];
    const argv = ["javac", "-d", classes, packagePath("dist/sensors/java/Marker.java")];
    return [{ op: "run", argv, env: {}, input: "", timeoutMs: COMPILE_MS }];
  },
};
