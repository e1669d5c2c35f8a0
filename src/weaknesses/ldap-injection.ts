import { eventsOf } from "../model/trace.ts";
import { textOf } from "./grammar/text.ts";
import { probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const ldapInjection: Weakness = {
  id: "ldap-injection",
  title: "LDAP injection",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: ["directory"],
    samples: () => ["sample"],
    special: /[()*\\,]/,
    hostile: /\)\(|\*/,
    looksUp: true,
    probes: ({ mark }) =>
      probesOf([`x)(${mark}=x`, `${mark}*${mark}`, `*${mark}*${mark}`, `x,${mark}=x`, `x\\,${mark}=x`]),
    effect(trace, { mark }) {
      const searches = eventsOf(trace, "stand-in").filter(({ name }) => name.endsWith(".search"));
      const isChanged = searches.some(
        ({ given: [base = "", filter = ""] }) =>
          [`)(${mark}=`, `${mark}*${mark}`].some((part) => textOf(filter).includes(part)) ||
          textOf(base).replace(/\\./g, "").includes(`,${mark}=`),
      );
      return isChanged ? { word: "injected", detail: "The input became part of the search's structure." } : undefined;
    },
  },
};
