import type { Weakness } from "./weakness.ts";

export const missingRateLimit: Weakness = {
  id: "missing-rate-limit",
  title: "Missing rate limiting",
  cwes: [770, 307],
  rules: /rate-?limit/i,
  alertTitles: /missing rate limiting/i,
  sinks: {},
  subtle: false,
  repairRate: null,
};
