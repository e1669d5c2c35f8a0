import { linesLike, textsLike } from "./grammar/ordinary.ts";
import { product, textOf } from "./grammar/text.ts";
import { probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const logInjection: Weakness = {
  id: "log-injection",
  title: "Log injection",
  subtle: false,
  repairRate: null,
  probing: {
    senses: ["logs"],
    samples: () => ["sample"],
    hostile: /[\r\n]/,
    looksUp: true,
    ordinary: (_, seen) => [...textsLike(seen), ...linesLike(seen)],
    probes: ({ sample, mark }) =>
      probesOf(
        product(
          [textOf(sample) || "x", ""],
          ["\n", "\r\n", "\r", "\nx\n", "\r\nx\r\n", "\r\r\n\n", "\\\n", "%0a"],
          [`${mark}forged`],
        ),
      ),
    effect({ output }, { mark }) {
      const forged = new RegExp(`[^\\r\\n][^\\S\\r\\n]*[\\r\\n]+${mark}forged`, "i").test(output);
      return forged
        ? { word: "forged", detail: "A line break in the input starts a log record of its own." }
        : undefined;
    },
  },
};
