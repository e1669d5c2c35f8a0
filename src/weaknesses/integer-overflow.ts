import type { Weakness } from "./weakness.ts";

export const integerOverflow: Weakness = {
  id: "integer-overflow",
  title: "Integer conversion and size arithmetic",
  cwes: [190, 681, 197],
  rules: /integer-conversion|allocation-size-overflow|tainted-arithmetic|tainted-numeric-cast|^G(109|115)$/i,
  alertTitles: /conversion between integer types|size computation for allocation/i,
  sinks: {},
  subtle: false,
  repairRate: null,
};
