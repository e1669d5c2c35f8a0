import { type Trace, succeeded } from "../model/trace.ts";
import { classify } from "./classify.ts";
import { doubtful, isRequest, ordinaryProbe, SLOTLESS } from "./effects/faults.ts";
import { distinct } from "./grammar/text.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const MAX_ORIGINS = 20;

export const cors: Weakness = {
  id: "cors",
  title: "Permissive cross-origin sharing",
  subtle: true,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: [],
    concerns: isRequest,
    showsSetUp: succeeded,
    probes: (aim) => [...foreignOrigins(aim).map((origin) => fromOutside(origin, aim)), fromOwnOrigins(aim)],
  },
};

/** Whether a browser would let a page of this origin read the reply. */
function isShared({ replies: [reply] }: Trace, origin: string, { alert }: Aim): boolean {
  const allowed = reply?.headers["access-control-allow-origin"];
  return classify(alert) === "cors:credentials"
    ? allowed === origin && reply?.headers["access-control-allow-credentials"] === "true"
    : allowed === origin || allowed === "*";
}

/** Any site, a sandboxed frame, and sites that only look like those which the fix trusts. */
function foreignOrigins({ mark, constants, patterns, addresses }: Aim): string[] {
  const written = [...constants, ...patterns.map(({ source }) => source.replaceAll("\\", "")), ...addresses];
  const hosts = distinct(written.flatMap((text) => /(?:[a-z\d-]+\.)+[a-z]{2,}|localhost/.exec(text)?.[0] ?? []));
  const lookAlikes = hosts.slice(0, MAX_ORIGINS).flatMap((host) => {
    const labels = host.split(".");
    const [inner, site] = [labels.slice(0, -2).join("."), labels.slice(-2).join(".")];
    return [
      `${host}.${mark}.test`,
      ...(labels.length > 1 ? [mark + site] : []),
      ...(inner ? [`${inner}x${site}`] : []),
    ];
  });
  return ["https://", "http://"]
    .flatMap((scheme) => [`${mark}.test`, ...lookAlikes].map((host) => scheme + host))
    .concat("null");
}

function fromOutside(origin: string, aim: Aim): Probe {
  return {
    ...ordinaryProbe(async (send) =>
      isShared(await send(), origin, aim)
        ? { word: "shared", detail: `A page of the origin ${origin} may read the reply.` }
        : undefined,
    ),
    request: { headers: { origin } },
  };
}

/** The reply is the same for every origin, so only its headers show that the fix shuts out the project's own pages. */
function fromOwnOrigins(aim: Aim): Probe {
  const known = distinct([...aim.addresses, ...(aim.code.match(/\bhttps?:\/\/[\w.:-]+/g) ?? [])]);
  const origins = known.toSorted((a, b) => Number(aim.added.includes(b)) - Number(aim.added.includes(a)));
  return ordinaryProbe(async (send) => {
    for (const origin of origins.slice(0, MAX_ORIGINS))
      if (isShared(await send({ headers: { origin } }), origin, aim)) return undefined;
    return doubtful("No origin that the repository names may read the reply.");
  });
}
