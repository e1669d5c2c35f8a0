import type { Weakness } from "./weakness.ts";

export const weakRandomness: Weakness = {
  id: "weak-randomness",
  title: "Weak randomness",
  cwes: [338, 330],
  rules: /insecure-?random|^B311$|^G404$|PREDICTABLE_RANDOM/i,
  alertTitles: /insecure randomness|insufficient randomness/i,
  sinks: {},
  subtle: false,
  repairRate: null,
};
