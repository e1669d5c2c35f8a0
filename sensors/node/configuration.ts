import crypto from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage } from "node:http";
import { before } from "./hook.ts";
import { mayReport, report } from "./report.ts";

function noteKey(algorithm: string, bits: unknown): void {
  if (mayReport("configured")) report({ type: "configured", what: "key", subject: algorithm, value: String(bits) });
}

/** Reports the size of each key that the program makes. */
export function watchConfiguration(): void {
  for (const name of ["generateKeyPair", "generateKeyPairSync"]) {
    before(crypto, name, ([algorithm, options]) => {
      const { modulusLength, primeLength, namedCurve = "" } = Object(options) as Record<string, string | undefined>;
      // A curve has its size in its name, and the curves that are algorithms of their own are all large enough.
      noteKey(String(algorithm), modulusLength ?? primeLength ?? /\d{3}/.exec(namedCurve)?.[0] ?? 256);
    });
  }
  before(crypto, "createDiffieHellman", ([prime]) => typeof prime === "number" && noteKey("dh", prime));
}

/** Session libraries set no `Secure` cookie on a plain connection, so each request seems to have come over TLS. */
export function presumeTls(): void {
  subscribe("http.server.request.start", (message) =>
    Object.assign((message as { request: IncomingMessage }).request.socket, { encrypted: true }),
  );
}
