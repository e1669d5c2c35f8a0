import { call, type Weakness } from "./weakness.ts";

export const logInjection: Weakness = {
  id: "log-injection",
  title: "Log injection",
  cwes: [117],
  rules: /log-?injection|log-forging|CRLF_INJECTION_LOGS|\bS5145\b/i,
  alertTitles: /log injection|log entries created from/i,
  sinks: {
    javascript: [call(/(^|\.)(console|log|logger)\.(log|info|warn|error|debug)$/, 0, 1, 2)],
    python: [call(/(^|\.)(logging|log|logger|LOGGER|LOG)\.(info|warning|error|debug|exception|critical)$/, 0, 1, 2)],
    java: [call(/^(log|logger|LOG|LOGGER)\.(info|warn\w*|error|debug|severe)$/, 0, 1, 2)],
    go: [call(/^(log|logger)\.(Print|Info|Warn|Error)\w*$/, 0, 1, 2)],
  },
  subtle: false,
  repairRate: null,
};
