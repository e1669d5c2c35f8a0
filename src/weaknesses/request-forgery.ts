import type { Trace } from "../model/trace.ts";
import { openDestinations } from "./destinations.ts";
import { dressedAs, lookalikeProbes, markerHost, trustedHosts } from "./grammar/hosts.ts";
import { addressesLike } from "./grammar/ordinary.ts";
import { distinct, product, stringsIn, textOf } from "./grammar/text.ts";
import { type Aim, type Effect, type Ordinary, type Probe, probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const LOOPBACK_SPELLINGS = [
  "127.0.0.1",
  "localhost",
  "127.1",
  "2130706433",
  "0x7f.0.0.1",
  "0177.0.0.1",
  "0.0.0.0",
  "[::ffff:127.0.0.1]",
  "[::]",
  "LOCALHOST.",
  "127.0.0.1.",
];

export const requestForgery: Weakness = {
  id: "request-forgery",
  title: "Request forgery",
  dangerousPart: openDestinations,
  subtle: true,
  repairRate: null,
  probing: {
    senses: ["network"],
    samples: ({ constants }) => [
      ...constants.filter((text) => /^https?:\/\/\w/.test(text)).slice(0, 2),
      "https://example.test/page",
      "/page",
      "sample",
    ],
    special: /[\\\s@]/,
    hostile: /^\s*(\/\/|file:)|evil|attacker|malicious|169\.254\.|metadata|\.\.\/|\/\/[^/]*@/i,
    mayBeFeature: ({ via, sample }) => via === "call" && stringsIn(sample).some((text) => URL.canParse(text)),
    looksUp: false,
    ordinary: (aim) => [...addressesLike(aim, false), ...moved(aim)],
    isSetting: ({ name }) => /^(base_?ur[li]|proxy|origin|endpoint)$/i.test(name),
    probes,
    effect,
  },
};

function effect({ contacts }: Trace, aim?: Aim): Effect | undefined {
  if (contacts.some(({ listener }) => listener === "forbidden"))
    return { word: "called", detail: "A loopback listener that nothing should call got a request." };
  const folder = aim && fixedFolder(aim);
  // A server folds dot segments as a URL does, and leaves encoded slashes alone.
  const paths = contacts.map(({ path }) => new URL(`http://localhost${path.replace(/^(?!\/)/, "/")}`).pathname);
  const leaves = folder && paths.some((path) => path.includes(`/${aim.mark}`) && !path.startsWith(folder));
  return leaves
    ? { word: "leaves", detail: `The request went to a path outside ${folder}, which the code puts first.` }
    : undefined;
}

/** The start of the path that the code itself writes before the input. Empty where the input chooses all of it. */
function fixedFolder({ marked, mark, carry }: Aim): string {
  const [path = ""] = marked.contacts.find((contact) => contact.path.includes(mark))?.path.split("?") ?? [];
  const start = path.indexOf(textOf(carry(mark)));
  return start < 0
    ? ""
    : path
        .slice(0, start)
        .replace(/[^/]*$/, "")
        .replace(/^\/+$/, "");
}

/** Ways up from that folder, as a URL's parser reads them. */
function climbs(aim: Aim): string[] {
  if (!fixedFolder(aim)) return [];
  const parents = ["../", "%2e%2e/", ".%2E/", "..\\", ".\t./", "....//"];
  return product(["", "x/../", `${textOf(aim.sample)}/../`], parents, [aim.mark]);
}

function probes(aim: Aim): Probe[] {
  const sample = textOf(aim.sample);
  const named = markerHost(aim);
  const addresses = product([...LOOPBACK_SPELLINGS, named], [`:${aim.forbiddenPort}`]);
  const [address = ""] = addresses;
  const starts = [
    "//",
    "/\\",
    "\\\\",
    "@",
    ":x@",
    "",
    " http://",
    "HTTP://",
    "http:",
    "http:/",
    "/\t/",
    "/.//",
    "///",
    "/http://",
    "https://",
  ];
  const values = [
    ...climbs(aim),
    ...product(["http://"], addresses, ["/"]),
    ...product(starts, [address], ["/", sample.startsWith("/") ? sample : "#"]),
    ...product(["https://"], addresses, ["/"]),
    ...product(["", ".", "https://"], [named], ["", "/", "#", "?"]),
    ...addresses,
    ...trustedHosts(aim).flatMap((trusted) => dressedAs(trusted, address, named)),
  ];
  const lookalikes = lookalikeProbes(aim, effect, ({ contacts }, name) =>
    contacts.some(({ host }) => host.startsWith(name)),
  );
  return [...probesOf(distinct(values)), ...lookalikes, redirected(aim, sample)];
}

/** Where the repository speaks of redirects: an address that the stand-in for its host redirects to another of its own. */
function moved({ sample, mark, manual }: Aim): Ordinary[] {
  const address = textOf(sample).replace(/[?#].*/, "");
  return /^(\w+:\/)?\//.test(address) && /\bredirect/i.test(manual)
    ? [{ value: `${address}?${mark}=moved`, isKnown: true }]
    : [];
}

/** The stand-in for an allowed host answers this query with a redirect to the forbidden listener. */
function redirected({ mark }: Aim, sample: string): Probe {
  return {
    value: `${sample.replace(/[?#].*/, "")}?${mark}=redirect`,
    exact: true,
    async attempt(send, value) {
      if (!effect(await send(value))) return undefined;
      const detail = "An allowed host answered with a redirect, and it was followed to a forbidden listener.";
      // Where input picks only a path, the host is the project's own, and may never redirect.
      return { word: "called", detail, doubtful: !URL.canParse(sample) };
    },
  };
}
