import { CRASHED } from "../model/trace.ts";
import { breakers } from "./exception-exposure.ts";
import type { Weakness } from "./weakness.ts";

export const serverCrash: Weakness = {
  id: "server-crash",
  title: "Server crash",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: () => ["sample"],
    looksUp: false,
    breakers,
    probes: (aim) => breakers(aim.sample, aim).map((value) => ({ value, exact: true })),
    effect: ({ ending, replies }) =>
      ending === "died" || replies[0]?.status === CRASHED
        ? { word: "crashes", detail: "An error that nothing catches ends the server." }
        : undefined,
  },
};
