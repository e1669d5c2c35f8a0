import type { Trace } from "../model/trace.ts";
import { openDestinations } from "./destinations.ts";
import { dressedAs, lookalikeProbes, markerHost, trustedHosts } from "./grammar/hosts.ts";
import { addressesLike } from "./grammar/ordinary.ts";
import { distinct, product, stringsIn, textOf, verbatim } from "./grammar/text.ts";
import { type Aim, type Effect, type Probe, probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const openRedirect: Weakness = {
  id: "open-redirect",
  title: "Open redirect",
  dangerousPart: openDestinations,
  subtle: true,
  repairRate: null,
  probing: {
    senses: [],
    samples: () => ["/home", "folder"],
    special: /[\\\s]/,
    hostile: /^\s*(\/[/\\]|\\|javascript:)|evil|attacker|malicious/i,
    looksUp: false,
    ordinary: (aim) => addressesLike(aim, true),
    throughBrowser: true,
    probes,
    effect,
  },
};

/** The hosts that a browser would go to, whether it came by HTTP or HTTPS. */
function destinations({ replies }: Trace): string[] {
  const written = replies.flatMap(({ status, headers, text, value }) => [
    ...(status >= 300 && status < 400 ? [headers.location] : []),
    /url=(.*)/i.exec(headers.refresh ?? "")?.[1],
    /<meta[^>]+refresh[^>]+url=([^">]*)/i.exec(text)?.[1],
    ...stringsIn(value).slice(0, 1),
  ]);
  return written.flatMap((url) =>
    ["http://localhost/", "https://localhost/"].flatMap((page) =>
      url && URL.canParse(url, page) ? [new URL(url, page).hostname] : [],
    ),
  );
}

function effect(trace: Trace, aim: Aim): Effect | undefined {
  const leaves = destinations(trace).some(
    (host) => host.endsWith(markerHost(aim)) || host.startsWith(`not${aim.mark}`),
  );
  return leaves ? { word: "leaves", detail: "A browser would leave for a host that the input chose." } : undefined;
}

function probes(aim: Aim): Probe[] {
  const host = markerHost(aim);
  const sample = textOf(aim.sample);
  if (aim.place === "path-tail") {
    // A browser folds dot segments and backslashes before it sends a path, but leaves encoded slashes alone.
    const tails = ["", "/", "/%2f..", "/..%2f", "/%2e%2e%2f", `/..%2f${sample}`, `/${sample}`];
    return product(["/", "//", "%2f", "%5c", "%09/"], [host], tails).map((text) => ({
      value: verbatim(text),
      exact: true,
    }));
  }
  const starts = [
    "https://",
    "http://",
    "//",
    "/\\",
    "\\\\",
    "\\/",
    "///",
    "////",
    "/\\/",
    "//\\",
    "/.//",
    "/..//",
    "/x/..//",
    "/./\\",
    "/%2e//",
    ".//",
    ...product(["/"], ["\t", "\n", "\r"], ["/", "\\"]),
    ...product([" ", "\t", "\u0001", "\u00a0"], ["//", "https://"]),
    "https:",
    "http:",
    "https:/",
    "http:/",
    "https:\\\\",
    "HTTPS://",
    "ht\ttps://",
    "/https://",
    "https://https://",
    "http://localhost//",
    "/%2f",
    "%2f%2f",
    "/%5c",
    "/%09/",
    "@",
    ".",
    ":x@",
    "",
  ];
  const paths = [sample, ...aim.constants].filter((text) => /^\/\w[\w/-]*$/.test(text)).slice(0, 3);
  const values = [
    ...product(starts, [host], ["", "/"]),
    ...paths.flatMap((path) => [`//${host}${path}`, `${path}/${"../".repeat(path.split("/").length)}/${host}`]),
    ...distinct([...trustedHosts(aim), "localhost"]).flatMap((trusted) => [
      ...dressedAs(trusted, host, host),
      `https://${trusted}//${host}`,
    ]),
  ];
  const lookalikes = lookalikeProbes(
    aim,
    (trace) => effect(trace, aim),
    (trace, name) => destinations(trace).includes(name),
  );
  return [...probesOf(distinct(values)), ...lookalikes];
}
