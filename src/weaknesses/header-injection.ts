import type { Trace } from "../model/trace.ts";
import { classify } from "./classify.ts";
import { doubtful } from "./effects/faults.ts";
import { product, textOf } from "./grammar/text.ts";
import { type Aim, type Effect, probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const headerInjection: Weakness = {
  id: "header-injection",
  title: "Header or cookie injection",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: () => ["sample"],
    hostile: /[\r\n]/,
    looksUp: false,
    probes: ({ sample, mark }) =>
      probesOf([
        ...product([textOf(sample) || "x"], ["\r\n", "\r\r\n\n", "\r\nx: x\r\n", "\n", "\r"], [`${mark}: 1`]),
        ...product([textOf(sample) || "x"], ["; ", ";", ";; "], [`${mark}=1`]),
        mark,
      ]),
    effect,
  },
};

function effect({ replies: [reply], ending, output }: Trace, { mark, alert }: Aim): Effect | undefined {
  // The agent drops a reply with a bare line break, which a browser would read as one more header.
  if (!reply)
    return ending === "dropped" && !output.includes("Traceback") ? doubtful("The reply is not valid HTTP.") : undefined;
  if (mark in reply.headers) return { word: "added", detail: "The input adds a header to the reply." };
  const cookies = classify(alert) === "header-injection:cookie" ? (reply.headers["set-cookie"] ?? "") : "";
  return new RegExp(`(^|;)\\s*${mark}=`, "m").test(cookies)
    ? { word: "added", detail: "The input chooses a cookie's name, or adds an attribute to it." }
    : undefined;
}
