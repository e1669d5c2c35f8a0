import type { Trace } from "../model/trace.ts";
import { dressedAs, hostsIn, markerHost } from "./grammar/hosts.ts";
import { distinct, textOf } from "./grammar/text.ts";
import type { Aim, Probe, Scene, Send } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const incompleteUrlCheck: Weakness = {
  id: "incomplete-url-check",
  title: "Incomplete URL or hostname check",
  subtle: true,
  repairRate: 0,
  probing: {
    senses: ["network"],
    samples: (scene) => [
      ...checkedHosts(scene).flatMap((host) => [`https://${host}/page`, host]),
      "https://example.test/page",
    ],
    hostile: isLookalike,
    looksUp: false,
    isAboutFunction: true,
    probes,
  },
};

/** The hosts that the alert's own check names, or else the code around it. */
function checkedHosts({ alert, line, constants, patterns }: Scene): string[] {
  const named = hostsIn(
    `${alert.message} ${line}`.replaceAll("\\.", ".").match(/([a-z\d-]+\.)+[a-z]{2,}(?=['"`/\\$)|:])/gi) ?? [],
  );
  const inCode = hostsIn([
    ...constants,
    ...patterns.flatMap(({ source }) => source.replaceAll("\\.", ".").match(/([a-z\d-]+\.)+[a-z]{2,}/gi) ?? []),
  ]);
  const own = named.filter((host) => inCode.includes(host));
  return (own.length > 0 ? own : inCode).slice(0, 3);
}

/** A value that mentions a checked host without being at it. */
function isLookalike(text: string, scene: Scene): boolean {
  const [host = ""] = URL.canParse(text) && new URL(text).hostname ? [new URL(text).hostname] : hostsIn([text]);
  const mentioned = checkedHosts(scene).filter((name) => text.includes(name));
  return mentioned.length > 0 && !mentioned.some((name) => host === name || host.endsWith(`.${name}`));
}

/** The words of an answer that the input did not bring. */
async function answerTo(send: Send, value: string): Promise<Set<string>> {
  const { replies, contacts }: Trace = await send(value);
  const said = replies.map(
    ({ status, headers, text, value: returned }) =>
      `status${status} ${Object.keys(headers).join()} ${text} ${JSON.stringify(returned)}`,
  );
  const echoed: string[] = `${value} ${encodeURIComponent(value)}`.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const written = said.join().replaceAll(JSON.stringify(value).slice(1, -1), " input ").replaceAll(value, " input ");
  // A value that comes back whole is one word. One that was taken apart leaves its pieces, which say nothing.
  const words: string[] = written.match(/[\w-]+/g) ?? [];
  return new Set([
    ...words.filter((word) => written.includes(" input ") || !echoed.includes(word.toLowerCase())),
    ...(contacts.length > 0 ? ["a call"] : []),
  ]);
}

function probes(aim: Aim): Probe[] {
  const marker = markerHost(aim);
  const sample = textOf(aim.sample);
  return checkedHosts(aim).flatMap((host) => {
    const genuine = sample.includes(host) ? sample : /^\w+:\/\//.test(sample) ? `https://${host}/page` : host;
    const at = (name: string): string => genuine.replace(host, name);
    const labels = host.split(".");
    const sibling = labels.length > 2 ? at(["sibling", ...labels.slice(1)].join(".")) : undefined;
    const nearby = [at(`not${aim.mark}${host}`), ...(sibling ? [at(host.replace(".", "x"))] : [])];
    const elsewhere = [
      at(`${host}.${marker}`),
      ...(genuine.includes("//") ? [at(`${host}@${marker}`), ...dressedAs(host, marker, marker)] : []),
    ];

    // Code that picks addresses out of a text rightly finds the genuine one behind a start that has no scheme.
    const values = distinct([...elsewhere, ...nearby]).filter((value) => !/^\/\/.*:\/\//.test(value));
    return values.map((value) => ({
      value,
      exact: true,
      async attempt(send: Send) {
        const given = await answerTo(send, value);
        const neutral = await answerTo(send, value.replace(new RegExp(host, "g"), "neutral.test"));
        if ([...given].every((word) => neutral.has(word))) return undefined;
        const foreign = await answerTo(send, at(marker));
        const trust = [...(await answerTo(send, genuine))].filter((word) => !foreign.has(word));
        const earned = trust.filter((word) => given.has(word) && !neutral.has(word));
        // Where any sibling passes, the parent domain is trusted on purpose.
        const siblings = sibling && value === nearby[0] ? await answerTo(send, sibling) : new Set();
        if (earned.every((word) => siblings.has(word))) return undefined;
        return { word: "trusted", detail: `A host that only looks like ${host} is treated as it is.` };
      },
    }));
  });
}
