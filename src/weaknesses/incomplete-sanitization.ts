import type { Weakness } from "./weakness.ts";

export const incompleteSanitization: Weakness = {
  id: "incomplete-sanitization",
  title: "Incomplete sanitization or escaping",
  cwes: [116],
  rules: /incomplete-(multi-character-)?sanitization|bad-tag-filter|double-escaping/i,
  alertTitles: /multi-character sanitization|string escaping or encoding|bad html filtering|double escaping/i,
  sinks: {},
  subtle: true,
  repairRate: 0,
};
