import { createHash } from "node:crypto";
import { type Trace, type Reply, succeeded } from "../model/trace.ts";
import { inspecting, isRequest } from "./effects/faults.ts";
import type { Aim } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const POLICY = "content-security-policy";

export const securityHeaders: Weakness = {
  id: "security-headers",
  title: "Disabled security header",
  subtle: false,
  repairRate: null,
  probing: {
    ...inspecting({ word: "missing", faultsIn }),
    isPerLanguage: true,
    senses: [],
    concerns: isRequest,
    // A header can only be missed in a reply that has passed the middleware, which also sets these.
    showsSetUp: (trace) =>
      succeeded(trace) &&
      ["x-content-type-options", "strict-transport-security"].some((name) => trace.replies[0]?.headers[name]),
    comparable: (trace) => ({ ...trace, replies: trace.replies.map(asBrowserRunsIt) }),
  },
};

function faultsIn({ replies: [reply] }: Trace, { alert }: Aim): string[] {
  if (!reply) return [];
  const faults = Object.entries({
    contentSecurityPolicy: !reply.headers[POLICY] && "The reply has no Content-Security-Policy.",
    frameguard:
      !reply.headers["x-frame-options"] &&
      (sourcesOf(reply, "frame-ancestors")?.includes("*") ?? true) &&
      "Any site may show the reply in a frame.",
  });
  const named = faults.filter(([setting]) => alert.message.includes(setting));
  return (named.length > 0 ? named : faults).flatMap(([, fault]) => fault || []);
}

/** The sources of the first of these directives that the policy has. */
function sourcesOf({ headers }: Reply, ...names: string[]): string[] | undefined {
  const directives = (headers[POLICY] ?? "").split(/[;\n]/).map((directive) => directive.trim().split(/\s+/));
  return names.flatMap((name) => directives.filter(([first]) => first === name))[0]?.slice(1);
}

/** A page without the scripts that its own policy blocks, and with the code of each handler that may run. */
function asBrowserRunsIt(reply: Reply): Reply {
  if (!reply.headers["content-type"]?.includes("html")) return reply;
  const forScripts = sourcesOf(reply, "script-src-elem", "script-src", "default-src");
  const forHandlers = sourcesOf(reply, "script-src-attr", "script-src", "default-src");
  const page = reply.text.replace(/<script\b([^>]*)>(.*?)<\/script>/gis, (whole, attributes: string, code: string) =>
    !forScripts || mayRun(attributes, code, forScripts) ? whole : "",
  );
  const handlers = [...page.matchAll(/<[^>]+\son\w+=("[^"]*"|'[^']*')/g)].map(([, code]) => code);
  const runsHandlers = forHandlers?.includes("'unsafe-inline'") ?? true;
  return { ...reply, text: [page, ...(runsHandlers ? handlers : [])].join(" ") };
}

function mayRun(attributes: string, code: string, sources: string[]): boolean {
  const valueOf = (name: string): string | undefined =>
    new RegExp(`\\s${name}=["']?([^"'\\s]+)`, "i").exec(attributes)?.[1];
  const [address, isData] = [valueOf("src"), !/^module$|script/i.test(valueOf("type") ?? "module")];
  if (isData || sources.includes(`'nonce-${valueOf("nonce")}'`)) return true;
  if (address === undefined) {
    const hashes = ["sha256", "sha384", "sha512"].map(
      (name) => `'${name}-${createHash(name).update(code).digest("base64")}'`,
    );
    return ["'unsafe-inline'", ...hashes].some((source) => sources.includes(source));
  }
  const host = /^(?:https?:)?\/\/([^/:]+)/.exec(address)?.[1];
  return sources.some((source) => {
    const allowed = source.replace(/^https?:\/\/|[:/].*/g, "");
    if (/^(\*|https?:)$/.test(source)) return true;
    return host
      ? host === allowed || (allowed.startsWith("*.") && host.endsWith(allowed.slice(1)))
      : source === "'self'";
  });
}
