import { MARKUP_ATTACK, markupProbes, scriptUrls } from "./grammar/markup.ts";
import { textsLike } from "./grammar/ordinary.ts";
import { stringsIn } from "./grammar/text.ts";
import { probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const domXss: Weakness = {
  id: "dom-xss",
  title: "DOM cross-site scripting",
  subtle: true,
  repairRate: 0.17,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: () => ["sample", "https://example.test/page"],
    special: /[<>"'&]/,
    hostile: MARKUP_ATTACK,
    looksUp: false,
    ordinary: (aim, seen) => textsLike(seen, aim.sample === "sample"),
    inPage: true,
    probes: (aim) => probesOf([...markupProbes(aim), ...scriptUrls(aim)]),
    async effect({ replies }, { mark }) {
      const { scriptIn } = await import("./effects/html.ts");
      const [destination = "", ...markup] = stringsIn(replies[0]?.value);
      const gained = scriptIn(`<a href="${destination.replaceAll('"', "%22")}"></a>${markup.join("")}`, mark);
      return gained ? { word: "script", detail: `The DOM gained ${gained} from the input.` } : undefined;
    },
  },
};
