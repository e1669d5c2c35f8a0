import { call, type Weakness } from "./weakness.ts";

export const weakHash: Weakness = {
  id: "weak-hash",
  title: "Weak hash or cipher",
  cwes: [327, 328, 916],
  rules: /weak-(cryptographic|sensitive-data-hashing)|insufficient-password-hash|^B(303|324)$|^G(401|501|505)$/i,
  alertTitles: /weak cryptographic|insufficient computational effort/i,
  sinks: {
    javascript: [call(/(^|\.)createHash$/)],
    python: [call(/^hashlib\.(md5|sha1|new)$/)],
    java: [call(/^MessageDigest\.getInstance$/)],
    go: [call(/^(md5|sha1)\.(New|Sum)$/)],
  },
  subtle: false,
  repairRate: null,
};
