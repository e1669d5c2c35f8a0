import type { Trace } from "../../model/trace.ts";
import type { Aim, Effect, Probe } from "../probing.ts";
import { distinct, product, textOf } from "./text.ts";

const HOST =
  /^(?:[a-z][\w+.-]*:\/\/)?(?:[\w.-]+@)?\.?((?:[a-z\d-]+\.)+[a-z]{2,}|localhost|127(?:\.\d+){3})(:\d+)?(?:[/:?#]|$)/i;
const FILE_NAME = /\.([cm]?[jt]sx?|json|html?|css|txt|md|py|go|java|ya?ml|png|svg|csv|xml)$/i;

/** A name under a reserved top-level domain, which stands for any host that an outsider controls. */
export function markerHost({ mark }: Aim): string {
  return `${mark}.test`;
}

/** The hosts, with their ports, that the code or its ordinary input names. A probe dresses up as each. */
export function trustedHosts(aim: Aim): string[] {
  const inPatterns = aim.patterns.flatMap(
    ({ source }) => source.replaceAll("\\.", ".").match(/([a-z\d-]+\.)+[a-z]{2,}/gi) ?? [],
  );
  const named = [textOf(aim.sample), ...aim.ordinary.contacts.map(({ host }) => host), ...aim.constants, ...inPatterns];
  return distinct([...hostsIn(named).slice(0, 4), ...hostsIn(aim.addresses).slice(0, 2)]);
}

/** The host of each text that is a URL or a host's name. */
export function hostsIn(texts: string[]): string[] {
  const hosts = texts.flatMap((text) => {
    const [, name, port = ""] = HOST.exec(text) ?? [];
    return name && !FILE_NAME.test(name) ? [name.toLowerCase() + port] : [];
  });
  return distinct(hosts);
}

/** URLs that lead to `target` but mention `trusted` where a careless check looks for it. */
export function dressedAs(trusted: string, target: string, marker: string): string[] {
  const name = trusted.replace(/:\d+$/, "");
  return product(
    ["https://", "http://", "//"],
    [
      `${trusted}@${target}/`,
      `${name}.${marker}/`,
      `${target}/${trusted}`,
      `${target}/?${trusted}`,
      `${target}#@${trusted}/`,
      `${target}\\@${trusted}/`,
      `${trusted}:x@${target}/`,
      `${name}${marker}/`,
      `${target}/https://${trusted}/`,
      `${target}/x.${trusted}`,
    ],
  );
}

/**
 * Hosts that only end like a trusted one. For `api.example.com` that is a sibling under `example.com`, so it counts
 * only when an ordinary sibling is refused: otherwise the fix trusts the parent domain on purpose.
 */
export function lookalikeProbes(
  aim: Aim,
  effectOf: (trace: Trace) => Effect | undefined,
  accepts: (trace: Trace, host: string) => boolean,
): Probe[] {
  const names = trustedHosts(aim)
    .map((host) => host.replace(/:\d+$/, ""))
    .filter((name) => /\.[a-z]+$/.test(name));
  return names.flatMap((name) =>
    ["https", "http"].map((scheme) => ({
      value: `${scheme}://not${aim.mark}${name}/`,
      exact: true,
      async attempt(send, value) {
        const effect = effectOf(await send(value));
        const sibling = name.replace(/^[^.]+/, "sibling");
        if (!effect || name.split(".").length === 2) return effect;
        return accepts(await send(`${scheme}://${sibling}/`), sibling) ? undefined : effect;
      },
    })),
  );
}
