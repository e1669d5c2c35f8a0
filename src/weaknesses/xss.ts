import { assignment, call, type Weakness } from "./weakness.ts";

export const xss: Weakness = {
  id: "xss",
  title: "Cross-site scripting",
  cwes: [79, 80],
  rules:
    /xss|html-constructed|incomplete-url-scheme-check|incomplete-html-attribute|autoescape|^B(308|701|703)$|^G(203|705)$|\bS5131\b/i,
  alertTitles: /cross-site scripting|unsafe html|url scheme check|html attribute sanitization|autoescape/i,
  sinks: {
    javascript: [
      call(/^(res|response|reply|c|ctx|h)\b.*\.(send|end|write|html|response)$/),
      assignment(/^(ctx|context)(\.response)?\.body$/),
    ],
    python: [call(/^(make_response|Response|HTMLResponse|HttpResponse|Markup|mark_safe)$/)],
    java: [call(/(getWriter\(\)|getResponseBody\(\)|out|writer)\.(write|print\w*|append)$/)],
    go: [call(/^w\.Write$|^template\.HTML$/), call(/^(fmt\.Fprint\w*|io\.WriteString)$/, 1, 2, 3)],
  },
  subtle: true,
  repairRate: 0.17,
};
