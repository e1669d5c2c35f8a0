import { succeeded, type Trace } from "../model/trace.ts";
import { doubtful, handedToStandIns, isRequest, ordinaryProbe, SLOTLESS } from "./effects/faults.ts";
import { distinct, stringsIn } from "./grammar/text.ts";
import type { Aim, Effect } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const hostHeaderMail: Weakness = {
  id: "host-header-mail",
  title: "Host header in a mail",
  subtle: false,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: [],
    needsStandIns: true,
    concerns: isRequest,
    probes: (aim) =>
      ["host", "x-forwarded-host"].flatMap((header) =>
        hostsFor(aim).map((host) => ({
          ...ordinaryProbe(async (send) => effectOf(await send(), aim)),
          request: { headers: { [header]: host } },
        })),
      ),
  },
};

/** Any site, and sites that only start like one which the code names. */
function hostsFor({ mark, constants }: Aim): string[] {
  const named = constants.flatMap((text) => /(?:[a-z\d-]+\.)+[a-z]{2,}|localhost/.exec(text)?.[0] ?? []);
  return distinct(["", ...named.map((host) => `${host}.`)]).map((start) => `${start}${mark}.test`);
}

function effectOf(trace: Trace, { mark, ordinary }: Aim): Effect | undefined {
  const linksIn = (each: Trace): string[] => stringsIn(handedToStandIns(each)).filter((text) => text.includes("://"));
  if (linksIn(trace).some((text) => text.includes(`${mark}.test`)))
    return { word: "mailed", detail: "The mail links to a host that the request's sender chose." };
  return succeeded(trace) && linksIn(trace).length === 0 && linksIn(ordinary).length > 0
    ? doubtful("No mail with a link is sent any more.")
    : undefined;
}
