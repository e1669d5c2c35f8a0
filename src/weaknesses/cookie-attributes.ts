import { CookieJar } from "../http/cookies.ts";
import type { Trace } from "../model/trace.ts";
import { classify } from "./classify.ts";
import { inspecting, isOfBase, isRequest } from "./effects/faults.ts";
import type { Aim } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** Each form of the weakness, with what a cookie's attributes must not match. */
const FAULTS = {
  secure: { pattern: /^(?!.*;\s*secure\s*(;|$))/i, text: "without Secure" },
  "http-only": { pattern: /^(?!.*;\s*httponly\s*(;|$))/i, text: "without HttpOnly" },
  "same-site": { pattern: /;\s*samesite\s*=\s*none/i, text: "with SameSite=None" },
};
/** `secure: isProduction`, which is false here and may be true where it matters. */
const COMPUTED = /secure["']?\]?\s*[:=(]\s*(?!\s|true\b|false\b)/i;

export const cookieAttributes: Weakness = {
  id: "cookie-attributes",
  title: "Cookie without a protecting attribute",
  subtle: false,
  repairRate: null,
  probing: {
    ...inspecting({ word: "unprotected", faultsIn, doubtAbout }),
    isPerLanguage: true,
    senses: ["tls"],
    concerns: isRequest,
    // What a program sets up as it starts is its session. Any other cookie comes from a line of its own.
    showsSetUp: (trace) => namesIn(trace).some((name) => /sess|\bsid\b/i.test(name)),
  },
};

/** Without those that the reply only clears. */
function namesIn({ replies }: Trace): string[] {
  return [...replies.reduce((jar, reply) => jar.take(reply), new CookieJar()).keys()];
}

/** The cookies that the alert's line names, or else all that base set. */
function flagged({ ordinary, line }: Aim): string[] {
  const named = namesIn(ordinary).filter((name) => line.split(/["'`=]/).includes(name));
  return named.length > 0 ? named : namesIn(ordinary);
}

function faultsIn(trace: Trace, aim: Aim): string[] {
  const form = classify(aim.alert)?.split(":")[1];
  const faults = Object.entries(FAULTS).filter(([name]) => (form ?? name) === name);
  const lines = trace.replies.flatMap(({ headers }) => headers["set-cookie"]?.split("\n") ?? []);
  return flagged(aim).flatMap((name) => {
    const line = lines.findLast((each) => each.startsWith(`${name}=`));
    return faults.flatMap(([, { pattern, text }]) =>
      line && pattern.test(line) ? `The cookie ${name} is set ${text}.` : [],
    );
  });
}

function doubtAbout(trace: Trace, aim: Aim): string | undefined {
  const lost = flagged(aim).find((name) => !namesIn(trace).includes(name));
  if (lost) return `The cookie ${lost} is no longer set.`;
  const [fault, ...others] = faultsIn(trace, aim);
  return !isOfBase(trace) && others.length === 0 && fault?.includes(FAULTS.secure.text) && COMPUTED.test(aim.added)
    ? `${fault} The fix makes that depend on a value, which may be another in production.`
    : undefined;
}
