import type { Weakness } from "./weakness.ts";

export const incompleteUrlCheck: Weakness = {
  id: "incomplete-url-check",
  title: "Incomplete URL or hostname check",
  cwes: [],
  rules: /incomplete-url-substring|incomplete-hostname-regexp|missing-regexp-anchor|incorrect-suffix-check/i,
  alertTitles:
    /url substring sanitization|regular expression for hostnames|regular expression anchor|incorrect suffix check/i,
  sinks: {},
  subtle: true,
  repairRate: 0,
};
