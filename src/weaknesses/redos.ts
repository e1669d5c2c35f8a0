import { call, type Weakness } from "./weakness.ts";

export const redos: Weakness = {
  id: "redos",
  title: "Regular expression denial of service",
  cwes: [1333, 730],
  rules: /redos|regex-injection|detect-unsafe-regex|\bS5852\b/i,
  alertTitles: /inefficient regular expression|polynomial regular expression|regular expression injection/i,
  sinks: {
    javascript: [call(/^RegExp$/)],
    python: [call(/^re\.(compile|match|fullmatch|search|sub|split|findall|finditer)$/)],
    java: [call(/^Pattern\.(compile|matches)$/)],
  },
  subtle: false,
  repairRate: null,
};
