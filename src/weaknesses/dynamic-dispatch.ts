import { succeeded } from "../model/trace.ts";
import { followsTruth } from "./effects/differential.ts";
import { product, textOf } from "./grammar/text.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const dynamicDispatch: Weakness = {
  id: "dynamic-dispatch",
  title: "Method chosen by the input",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: () => ["sample"],
    hostile: (text, { own }) => /(^|\.)__\w+__$/.test(text) || Boolean(own.inherited?.includes(text)),
    looksUp: true,
    // The name is often looked up on an earlier line than the call.
    decoded: true,
    concerns: ({ sample, place }) => typeof sample === "string" && place !== "env",
    probes: (aim) => [...namesFor(aim).map((name) => inherited(name, aim)), { value: aim.mark, exact: true }],
    effect({ markerRan, replies: [reply], output }) {
      if (markerRan) return { word: "called", detail: "The input called the global marker function by its name." };
      return reply && reply.status >= 500 && (reply.text + output).includes("is not a function")
        ? { word: "throws", detail: "A name that is no method is called all the same." }
        : undefined;
    },
  },
};

/** A name may also be the last step of a path that starts as the ordinary one does. */
function namesFor({ own, sample }: Aim): string[] {
  return product(["", `${textOf(sample)}.`], own.inherited ?? []);
}

function inherited(name: string, { mark }: Aim): Probe {
  const unknown = `${mark}Method`;
  return {
    value: name,
    exact: true,
    attempt: async (send) =>
      succeeded(await send(name)) && (await followsTruth(send, name, unknown, (text) => text.replaceAll(unknown, name)))
        ? { word: "called", detail: `The input gets to ${name}, which the object only inherits.` }
        : undefined,
  };
}
