import { call, type Weakness } from "./weakness.ts";

export const requestForgery: Weakness = {
  id: "request-forgery",
  title: "Request forgery",
  cwes: [918],
  rules: /request-forgery|ssrf|^B310$|^G(107|704)$|\bS5144\b/i,
  alertTitles: /request forgery|used in network request/i,
  sinks: {
    javascript: [
      call(
        /^(fetch|got|axios|request|needle|superagent|ky)(\.(get|post|put|head|delete|request))?$|(https?|transport|undici|client)\.(get|request)$/,
      ),
    ],
    python: [
      call(/^(requests|httpx|session|client)\.(get|post|put|head|delete|patch)$|(^|\.)urlopen$/),
      call(/^(requests|httpx)\.request$/, 1),
    ],
    java: [call(/^(URL|URI\.create)$|HttpRequest\.newBuilder$|\.(getForObject|getForEntity|postForObject|exchange)$/)],
    go: [
      call(/^(http|\w*[cC]lient)\.(Get|Post|Head|PostForm)$/),
      call(/^http\.NewRequest$/, 1),
      call(/^http\.NewRequestWithContext$/, 2),
    ],
  },
  subtle: true,
  repairRate: null,
};
