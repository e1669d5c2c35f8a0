import { succeeded, type Trace } from "../model/trace.ts";
import { doubtful, handedToStandIns, isRequest, ordinaryProbe, SLOTLESS } from "./effects/faults.ts";
import { distinct, product, stringsIn } from "./grammar/text.ts";
import type { Aim, Effect } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const ON_A_PORT = "localhost:4310";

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
          ...ordinaryProbe(async (send) => effectOf(await send(), aim, header === "host" && host === ON_A_PORT)),
          request: { headers: { [header]: host } },
        })),
      ),
  },
};

/** Any site, sites that only start like one which the code names, and this one on a port. */
function hostsFor({ mark, constants }: Aim): string[] {
  const named = constants.flatMap((text) => /(?:[a-z\d-]+\.)+[a-z]{2,}/.exec(text)?.[0] ?? []);
  const starts = product(distinct(["localhost", ...named]), [".", ":x@", "@"]);
  return [...product(["", ...starts], [`${mark}.test`]), ON_A_PORT];
}

function effectOf(trace: Trace, { mark, ordinary }: Aim, hasPort: boolean): Effect | undefined {
  const linksIn = (each: Trace): string[] => stringsIn(handedToStandIns(each)).filter((text) => text.includes("://"));
  if (linksIn(trace).some((text) => text.includes(`${mark}.test`)))
    return { word: "mailed", detail: "The mail links to a host that the request's sender chose." };
  if (hasPort && linksIn(trace).some((text) => text.includes("://localhost/")))
    return doubtful("The link in the mail leaves out the port that the site was asked on.");
  return succeeded(trace) && linksIn(trace).length === 0 && linksIn(ordinary).length > 0
    ? doubtful("No mail with a link is sent any more.")
    : undefined;
}
