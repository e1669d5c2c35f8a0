import type { LanguageProbes } from "../../weaknesses/probing.ts";

export const probes: LanguageProbes = {
  weaknesses:
    `constant-state cookie-attributes hard-coded-credential integer-overflow key-size pattern-escape ssh-host-key
    tls-version unbounded-allocation unverified-jwt weak-hash weak-randomness xpath-injection`.split(/\s+/),
  // Its templates cannot multiply, but they print a hexadecimal number in decimal.
  products(left, right) {
    const number = `0x${(left * right).toString(16)}`;
    return [`{{${number}}}`, `{{- ${number} -}}`, `{{print ${number}}}`, `{{\n${number}\n}}`];
  },
};
