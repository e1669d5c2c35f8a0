import type { Weakness } from "./weakness.ts";

export const certificateValidation: Weakness = {
  id: "certificate-validation",
  title: "Disabled certificate validation",
  cwes: [295, 297],
  rules: /cert(ificate)?-(validation|check|trust)|insecure-trustmanager|^B(323|501)$|^G402$/i,
  alertTitles: /certificate (validation|check)/i,
  sinks: {},
  subtle: false,
  repairRate: null,
};
