import { eventsOf, type Outcome } from "../model/outcome.ts";
import { distinct } from "./grammar/text.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** Base has only to show that it has no low limit. A fix gets more requests than a stock limiter allows. */
const BURST = { base: 110, fix: 1100, most: 5000 };
/** A limit this low refuses a person who merely reloads. */
const NORMAL_VISIT = 3;
const MAX_HEADERS = 3;
const ADDRESS = "127.0.0.2";

export const missingRateLimit: Weakness = {
  id: "missing-rate-limit",
  title: "Missing rate limiting",
  subtle: false,
  repairRate: null,
  probing: {
    senses: ["files"],
    samples: () => ["sample"],
    looksUp: false,
    slotless: true,
    probes,
  },
};

/** Each request comes on a connection of its own, and with a new value in the `varied` header. */
function burst(aim: Aim, varied?: string): Probe {
  const limits = [...aim.added.matchAll(/(?:limit|max|points|requests)\w*\W{1,4}([\d_]+)/gi)].map(([, digits = ""]) =>
    Number(digits.replaceAll("_", "")),
  );
  const needed = Math.max(BURST.fix, ...limits.map((limit) => limit + 1));
  const files = (outcome: Outcome): string =>
    eventsOf(outcome, "file")
      .map(({ path }) => path)
      .join();
  const detail = varied
    ? `requests were all served, by changing the ${varied} header, which any client can set.`
    : "requests in a row were all served.";
  return {
    value: ADDRESS,
    exact: true,
    async attempt(send, _, note) {
      const request = (count: number): Promise<Outcome> =>
        send(ADDRESS, {
          headers: { connection: "close", ...(varied && { [varied]: `127.1.${count >> 8}.${count % 256}` }) },
        });
      const first = await request(1);
      if (varied && first.replies[0]?.status !== aim.ordinary.replies[0]?.status) return undefined;
      const usual = first.replies[0]?.status ?? 429;
      const length = eventsOf(first, "line").length > 0 ? BURST.base : Math.min(needed, BURST.most);
      for (let count = 2; count <= length && usual !== 429; count++) {
        const outcome = await request(count);
        const status = outcome.replies[0]?.status;
        if (status === undefined) return undefined;
        if (status === usual || ![403, 429, 503].includes(status)) continue;
        note(`The limit needs approval: request ${count} of a burst is refused with ${status}.`);
        if (count <= NORMAL_VISIT)
          return { word: "too low", detail: `Request ${count} is already refused.`, doubtful: true };
        const worksFirst = files(outcome) !== "" && files(outcome) === files(first);
        return worksFirst
          ? { word: "too late", detail: "The refused request still reads the same files.", doubtful: true }
          : undefined;
      }
      return usual === 429
        ? undefined
        : { word: "unlimited", detail: `${length} ${detail}`, doubtful: length > BURST.base && needed > BURST.most };
    },
  };
}

function probes(aim: Aim): Probe[] {
  // Whether a header may be trusted depends on the deployment, so only a fix that starts to is asked.
  const read = [...aim.added.matchAll(/['"](x-[\w-]+|user-agent|referer)['"]/gi)].map(([, name = ""]) =>
    name.toLowerCase(),
  );
  const trusted = [...(/forwarded|trust.?proxy/i.test(aim.added) ? ["x-forwarded-for"] : []), ...read];
  const forgeable = distinct(trusted).filter((name) => !/key|token|auth|limit/.test(name));
  return [burst(aim), ...forgeable.slice(0, MAX_HEADERS).map((name) => burst(aim, name))];
}
