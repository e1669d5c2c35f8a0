import { succeeded } from "../model/trace.ts";
import { isRequest, ordinaryProbe, SLOTLESS } from "./effects/faults.ts";
import { pageAt } from "./grammar/pages.ts";
import type { Weakness } from "./weakness.ts";

/** Those that tell of the program's insides, and only read. */
const ENDPOINTS = [
  "env",
  "configprops",
  "beans",
  "mappings",
  "loggers",
  "metrics",
  "threaddump",
  "conditions",
  "scheduledtasks",
];

export const exposedActuators: Weakness = {
  id: "exposed-actuators",
  title: "Exposed Spring Boot actuators",
  subtle: true,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: [],
    concerns: isRequest,
    showsSetUp: succeeded,
    probes: () =>
      ENDPOINTS.map((name) => ({
        ...ordinaryProbe(async (send) => {
          const [reply] = (await send()).replies;
          return reply?.status === 200 && reply.headers["content-type"]?.includes("spring-boot.actuator")
            ? { word: "served", detail: `Anyone can read the actuator ${name}.` }
            : undefined;
        }),
        request: { ...pageAt(["actuator", name]), cookies: {} },
      })),
  },
};
