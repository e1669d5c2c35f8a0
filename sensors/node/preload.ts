// Loaded into every Node process of the project through NODE_OPTIONS. It reports raw events and judges nothing.
import { syncBuiltinESMExports } from "node:module";
import type { Sense } from "../../src/model/trace.ts";
import { presumeTls, watchConfiguration } from "./configuration.ts";
import { surviveCrashes } from "./crashes.ts";
import { watchCrypto, watchRandomness } from "./crypto.ts";
import { watchFiles } from "./files.ts";
import { watchLines } from "./lines.ts";
import { watchLogs } from "./logs.ts";
import { provideMarker } from "./marker.ts";
import { watchNetwork } from "./network.ts";
import { watchPatterns } from "./patterns.ts";
import { watchProcesses } from "./processes.ts";
import { watchPrototypes } from "./prototypes.ts";
import { recordTraffic } from "./recorder.ts";
import { followActions } from "./report.ts";
import { watchRoutes } from "./routes.ts";
import { watchSql } from "./sql.ts";
import { watchTimers } from "./timers.ts";

const WATCHERS: Partial<Record<Sense, () => void>> = {
  configuration: watchConfiguration,
  tls: presumeTls,
  files: watchFiles,
  processes: watchProcesses,
  sql: watchSql,
  network: watchNetwork,
  patterns: watchPatterns,
  prototypes: watchPrototypes,
  timers: watchTimers,
  logs: watchLogs,
  crypto: watchCrypto,
  randomness: watchRandomness,
};

const recording = process.env.FIXTRIAL_RECORDING === "1";
watchLines(recording);
if (recording) {
  recordTraffic();
} else {
  provideMarker();
  followActions();
  surviveCrashes();
  watchRoutes();
  for (const sense of process.env.FIXTRIAL_SENSES?.split(",") ?? []) WATCHERS[sense as Sense]?.();
  syncBuiltinESMExports();
}
