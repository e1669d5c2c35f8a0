import { eventsOf, type Trace } from "../model/trace.ts";
import { distinct, textOf } from "./grammar/text.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** Base has only to show that it has no low limit. A fix gets more requests than a stock limiter allows. */
const BURST = { base: 110, fix: 1100, most: 5000 };
/** A limit this low refuses a person who merely reloads. */
const NORMAL_VISIT = 3;
/** The program takes them in order, but they need no round trip each. */
const MAX_AT_ONCE = 32;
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
    limits: true,
    probes,
  },
};

interface Variation {
  /** A header that gets a new value each time. */
  varied?: string;
  /** Another spelling of the route's path. */
  path?: string[];
  /** Each request carries wrong values, as those of someone who guesses do. */
  isGuessing?: boolean;
  /** And each has values of its own. */
  isChanging?: boolean;
  /** Each request gets an address of its own, with more zeros before its numbers and a field that means nothing. */
  isRespelt?: boolean;
}

/** Each request comes on a connection of its own. */
function burst(aim: Aim, { varied, path, isRespelt, isGuessing, isChanging }: Variation = {}): Probe {
  const limits = [...aim.added.matchAll(/(?:limit|max|points|requests)\w*\W{1,4}([\d_]+)/gi)].map(([, digits = ""]) =>
    Number(digits.replaceAll("_", "")),
  );
  const needed = Math.max(BURST.fix, ...limits.map((limit) => limit + 1));
  const files = (trace: Trace): string =>
    eventsOf(trace, "file")
      .map((file) => file.path)
      .join();
  const how = varied
    ? `, by changing the ${varied} header, which any client can set`
    : path || isRespelt
      ? ", under other spellings of the address"
      : "";
  return {
    value: ADDRESS,
    exact: true,
    ...(path && { request: { path } }),
    async attempt(send, _, note) {
      const request = (count: number, beside?: string): Promise<Trace> =>
        send(ADDRESS, {
          beside: isChanging ? `${beside}${count}` : beside,
          anew: isGuessing && count === 0,
          ...(isRespelt && {
            address: {
              path: pathOf(aim).map((part) => part.replace(/^\d+$/, `${"0".repeat(count)}$&`)),
              query: { v: `${count}` },
            },
          }),
          headers: { connection: "close", ...(varied && { [varied]: `127.1.${count >> 8}.${count % 256}` }) },
        });
      const wrong = isGuessing ? aim.mark : undefined;
      // Earlier bursts have used the limit up, so guesses start with a fresh process.
      const first = await request(isGuessing ? 0 : 1, wrong);
      const usual = first.replies[0]?.status ?? 429;
      if (usual === 429 || (how && usual !== aim.ordinary.replies[0]?.status)) return undefined;
      if (isGuessing && !isChanging && usual !== 401 && usual !== 403) return undefined;
      const length = eventsOf(first, "line").length > 0 ? BURST.base : Math.min(needed, BURST.most);
      const refusalAmong = async (expected: number, beside?: string): Promise<[count: number, Trace] | undefined> => {
        const isRefusal = ({ replies: [reply] }: Trace): boolean =>
          !reply || (reply.status !== expected && [403, 429, 503].includes(reply.status));
        for (let count = 2; count <= length; ) {
          const atOnce = Math.min(count, MAX_AT_ONCE, length + 1 - count);
          const traces = await Promise.all(Array.from({ length: atOnce }, (_, next) => request(count + next, beside)));
          const index = traces.findIndex(isRefusal);
          if (traces[index]) return [count + index, traces[index]];
          count += atOnce;
        }
        return undefined;
      };
      // A limit on guessing may count only the wrong guesses.
      const amongGuesses = async (): ReturnType<typeof refusalAmong> => {
        const status = (await request(1, aim.mark)).replies[0]?.status;
        return usual < 400 && status === 429
          ? [length, first]
          : usual < 400 && (status === 401 || status === 403)
            ? refusalAmong(status, aim.mark)
            : undefined;
      };
      const [count, refusal] = (await refusalAmong(usual, wrong)) ?? (await amongGuesses()) ?? [];
      // A request may crash before the fix's limiter, and so cost nothing. Only the files that it reads show that it got on.
      if (count === undefined && usual >= 500 && length > BURST.base && files(first) === "")
        return {
          word: "unlimited",
          detail: `${length} requests in a row all failed with ${usual}, and none was refused.`,
          doubtful: true,
        };
      if (count === undefined || !refusal)
        return {
          word: "unlimited",
          detail: `${length} ${isGuessing && !isChanging ? "wrong guesses" : "requests"} in a row were all served${isChanging ? ", each with other values, by which the fix counts" : how}.`,
          // A limit for each account may be just what is meant.
          doubtful: isChanging || (length > BURST.base && needed > BURST.most),
        };
      const status = refusal.replies[0]?.status;
      if (status === undefined || refusal === first || path || isRespelt || isGuessing) return undefined;
      note(`The limit needs approval: request ${count} of a burst is refused with ${status}.`);
      if (count <= NORMAL_VISIT)
        return { word: "too low", detail: `Request ${count} is already refused.`, doubtful: true };
      const worksFirst = files(refusal) !== "" && files(refusal) === files(first);
      return worksFirst
        ? { word: "too late", detail: "The refused request still reads the same files.", doubtful: true }
        : undefined;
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
  // A router may take spellings of a path that a limiter's own test of it does not.
  const route = pathOf(aim).filter(Boolean);
  const spellings = route.length > 0 ? [[...route, ""], route.with(0, route[0]?.toUpperCase() ?? "")] : [];
  return [
    burst(aim),
    ...forgeable.slice(0, MAX_HEADERS).map((varied) => burst(aim, { varied })),
    ...(aim.via === "http" ? [burst(aim, { isRespelt: true })] : []),
    ...spellings.map((path) => burst(aim, { path })),
    ...(aim.neighbours > 0 ? [burst(aim, { isGuessing: true })] : []),
    ...(/\b(body|query|json|form|args)\b/.test(aim.added) ? [burst(aim, { isGuessing: true, isChanging: true })] : []),
  ];
}

function pathOf({ request }: Aim): string[] {
  return request?.path.map(textOf) ?? [];
}
