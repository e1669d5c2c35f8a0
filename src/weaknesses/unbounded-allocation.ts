import type { Weakness } from "./weakness.ts";

/** Go refuses the first with a panic, and the sandbox's limit the second, so no memory is really taken. */
const SIZES = [2 ** 52, 2 ** 36];
const REFUSED = /makeslice: \w+ out of range|out of memory|cannot allocate memory/;

export const unboundedAllocation: Weakness = {
  id: "unbounded-allocation",
  title: "Unbounded allocation",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: () => [3, "3"],
    hostile: /^\d{9,}$/,
    looksUp: false,
    decoded: true,
    probes: ({ sample }) =>
      SIZES.map((size) => ({ value: typeof sample === "number" ? size : `${size}`, exact: true })),
    effect: ({ output, replies }) =>
      REFUSED.test(output + replies.map(({ text }) => text).join())
        ? { word: "allocates", detail: "The program asks for as much memory as the input says." }
        : undefined,
  },
};
