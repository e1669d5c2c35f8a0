import { assignment, call, type Weakness } from "./weakness.ts";

export const prototypePollution: Weakness = {
  id: "prototype-pollution",
  title: "Prototype pollution",
  cwes: [1321, 915, 471],
  rules: /prototype-?pollut|remote-property-injection|detect-object-injection/i,
  alertTitles: /prototype-pollut|remote property injection/i,
  sinks: {
    javascript: [
      assignment(/\[[A-Za-z_$][^"'`]*\]$/),
      call(/(^|\.)(merge|mergeWith|defaultsDeep|deepExtend|deepMerge)$|^(_|lodash)\.set(With)?$/, 1, 2),
    ],
  },
  subtle: false,
  repairRate: null,
};
