import { assignment, call, type Weakness } from "./weakness.ts";

export const openRedirect: Weakness = {
  id: "open-redirect",
  title: "Open redirect",
  cwes: [601],
  rules: /redirect|\/OR$|\bS5146\b/i,
  alertTitles: /url redirect|open redirect|bad redirect check/i,
  sinks: {
    javascript: [
      call(/(^|\.)redirect$/, 0, 1),
      call(/^(res|response)\.location$|location\.(assign|replace)$/),
      assignment(/(^|\.)location(\.href)?$/),
    ],
    python: [call(/(^|\.)(redirect|RedirectResponse|HttpResponseRedirect|HttpResponsePermanentRedirect)$/)],
    java: [call(/\.sendRedirect$|^RedirectView$/)],
    go: [call(/^http\.Redirect$/, 2), call(/^c\.Redirect$/, 1)],
  },
  subtle: true,
  repairRate: null,
};
