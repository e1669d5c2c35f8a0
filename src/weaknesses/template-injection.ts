import { call, type Weakness } from "./weakness.ts";

export const templateInjection: Weakness = {
  id: "template-injection",
  title: "Template injection",
  cwes: [1336],
  rules: /template-injection|ssti|render-template-string/i,
  alertTitles: /template injection/i,
  sinks: {
    python: [call(/(^|\.)(render_template_string|Template|from_string)$/)],
  },
  subtle: false,
  repairRate: null,
};
