import type { Weakness } from "./weakness.ts";

export const unboundedLoop: Weakness = {
  id: "unbounded-loop",
  title: "Unbounded loop",
  cwes: [834, 835, 606],
  rules: /loop-bound-injection|unreachable-exit-in-loop|resource-exhaustion/i,
  alertTitles: /loop bound injection|unreachable exit condition|resource exhaustion/i,
  sinks: {},
  subtle: false,
  repairRate: 0.45,
};
