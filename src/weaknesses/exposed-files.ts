import { parseJson } from "../model/json.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { isRequest, ordinaryProbe, SLOTLESS } from "./effects/faults.ts";
import { distinct } from "./grammar/text.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const MAX_PREFIXES = 8;
const SETTINGS = /(^|\/)(\.env[^/]*|package-lock\.json|yarn\.lock|pnpm-lock\.yaml)$/;

export const exposedFiles: Weakness = {
  id: "exposed-files",
  title: "Exposure of private files",
  subtle: true,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: ["files"],
    concerns: isRequest,
    // Only a file that is served shows that the fix still serves the right ones.
    showsSetUp: ({ replies: [reply] }) => reply?.status === 200 && "last-modified" in reply.headers,
    probes,
  },
};

/** Manifests, settings and the server's own source, under each path at which a folder may be served. */
function probes({ constants, files, alert }: Aim): Probe[] {
  const prefixes = ["", ...constants.filter((text) => /^(\/[\w.@-]+)+\/?$/.test(text)).slice(0, MAX_PREFIXES)];
  const own = [alert.file, ...files.filter((file) => SETTINGS.test(file))];
  const tails = own.flatMap((file) => file.split("/").map((_, start, parts) => parts.slice(start).join("/")));
  const names = distinct(["package.json", "express/package.json", "node_modules/express/package.json", ...tails]);
  return prefixes.flatMap((prefix) =>
    names.map((name) => ({
      ...ordinaryProbe(async (send) =>
        serves(await send(), name, own) ? { word: "served", detail: `Anyone can download ${name}.` } : undefined,
      ),
      request: { method: "GET", path: `${prefix}/${name}`.split("/").filter(Boolean), query: {} },
    })),
  );
}

/** A page that answers every path is no such file. */
function serves(trace: Trace, name: string, own: string[]): boolean {
  const [reply] = trace.replies;
  if (reply?.status !== 200) return false;
  if (name.endsWith("package.json"))
    return ["version", "dependencies"].some((key) => key in Object(parseJson(reply.text)));
  return eventsOf(trace, "file").some(
    ({ operation, path }) => operation === "createReadStream" && own.some((file) => path.endsWith(`/${file}`)),
  );
}
