import type { Weakness } from "./weakness.ts";

export const exceptionExposure: Weakness = {
  id: "exception-exposure",
  title: "Exception exposure",
  cwes: [209, 497],
  rules: /stack-trace-exposure|error-message-exposure/i,
  alertTitles: /exposure through (an exception|a stack trace|an error message)/i,
  sinks: {},
  subtle: false,
  repairRate: null,
};
