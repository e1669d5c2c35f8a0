import { delimiter } from "node:path";
import { packagePath } from "../../process/installation.ts";
import { instrumentPython } from "./instrument.ts";
import { unit } from "./unit.ts";
import type { Runtime } from "../runtime.ts";

export const python: Runtime = {
  evidence: ["instrumented line", "Python sensor"],
  instrument: instrumentPython,
  reportsBranches: true,
  hasRegistries: true,
  unit,
  readable: () => [],
  sensorEnvironment: ({ PYTHONPATH }) => ({
    PYTHONPATH: [packagePath("dist/sensors/python"), PYTHONPATH].filter(Boolean).join(delimiter),
    // uvloop opens its sockets in C, out of the sensor's sight.
    UVICORN_LOOP: "asyncio",
  }),
  callerCommands: () => [{ argv: ["python3", "-m", "fixtrial_sensor.caller"], env: {} }],
};
