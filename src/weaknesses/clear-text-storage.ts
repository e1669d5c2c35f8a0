import { eventsOf, type Trace } from "../model/trace.ts";
import { isSecret, secretProbes } from "./clear-text-logging.ts";
import type { Weakness } from "./weakness.ts";

export const clearTextStorage: Weakness = {
  id: "clear-text-storage",
  title: "Clear-text storage",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: ["files"],
    samples: () => ["sample-secret-value"],
    looksUp: false,
    readsWrittenFiles: true,
    concerns: isSecret,
    // What a file holds is bound to change, but it still has to be written.
    comparable: (trace) => ({
      ...trace,
      events: trace.events.map((event) => (event.type === "file" && event.content ? { ...event, content: "" } : event)),
    }),
    probes: (aim) =>
      secretProbes(aim, stored, {
        word: "stored",
        detail: "The secret can be read from a file or a cookie that the program wrote.",
      }),
  },
};

function stored(trace: Trace): string {
  return [
    ...eventsOf(trace, "file").map(({ content }) => content),
    ...trace.replies.map(({ headers }) => headers["set-cookie"]),
  ].join("\n");
}
