import type { Request } from "../model/action.ts";
import { type Action, isRecord } from "../model/action.ts";
import { isSecret } from "./clear-text-logging.ts";
import { followsTruth } from "./effects/differential.ts";
import { visitBefore } from "./grammar/forms.ts";
import type { Client, Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const secretInUrl: Weakness = {
  id: "secret-in-url",
  title: "Secret in a URL",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: () => ["sample-secret-value"],
    looksUp: false,
    concerns: (aim) => aim.place === "query" && isSecret(aim),
    adapted: inBody,
    probes: ({ sample, mark }) => [
      {
        value: sample,
        exact: true,
        async attempt(send, value, note) {
          const other = await send(mark);
          const handedOn = other.events.filter(({ type }) => /sql|stand-in|spawn/.test(type));
          if (JSON.stringify(handedOn).includes(mark) || (await followsTruth(send, value, mark, (text) => text)))
            return { word: "read", detail: "The program acts on a secret in the query, which logs and browsers keep." };
          note("Every client now has to send the secret in the body.");
          return undefined;
        },
      },
    ],
  },
};

/** Where the site has a form for the route, its visitors send just what that says. */
async function inBody(refused: Action, client: Client, scene: Scene): Promise<Action[]> {
  if (refused.kind !== "http" || Object.keys(refused.query).length === 0) return [];
  const { form } = await visitBefore(refused, client, scene);
  const encodings: Request["encoding"][] = !form ? ["json", "form"] : form.method === "GET" ? [] : ["form"];
  return encodings.map((encoding) => ({
    ...refused,
    method: refused.method === "GET" ? "POST" : refused.method,
    query: {},
    body: { ...refused.query, ...(isRecord(refused.body) && refused.body) },
    encoding,
  }));
}
