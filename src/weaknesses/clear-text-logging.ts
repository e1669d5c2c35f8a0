import type { Weakness } from "./weakness.ts";

export const clearTextLogging: Weakness = {
  id: "clear-text-logging",
  title: "Clear-text logging",
  cwes: [532, 312, 359],
  rules: /clear-?text-logging|sensitive-log/i,
  alertTitles: /clear-text logging|sensitive information into log/i,
  sinks: {},
  subtle: false,
  repairRate: null,
};
