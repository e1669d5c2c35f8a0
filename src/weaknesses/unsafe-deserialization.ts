import type { Value } from "../model/action.ts";
import { bytes, carriedLike } from "./grammar/payloads.ts";
import { distinct, textOf } from "./grammar/text.ts";
import type { Aim, Probe, Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const unsafeDeserialization: Weakness = {
  id: "unsafe-deserialization",
  title: "Unsafe deserialization",
  dangerousPart: (values, { node }) => (/Safe(Loader|Constructor)/.test(node.text()) ? [] : values),
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples,
    special: /!!/,
    // Pickles and Java streams too, in base64: a sound fix often changes the format, and then has to refuse them.
    hostile:
      /!!(python\/(object|name|module)|js|java)|py\/(reduce|object)|ND_FUNC|^(gA[IJMNQRSUV]|KGRw|rO0AB|e[AFJN][\w+/-]{12})/,
    looksUp: false,
    decoded: true,
    probes,
    effect: ({ markerRan }, aim) => {
      if (!markerRan) return undefined;
      const doubtful = mayBeForTrustedData(aim);
      const doubt = doubtful ? " The library may keep this way in for trusted data." : "";
      return {
        word: "ran",
        detail: `The data chose what was called to build it, and called the marker.${doubt}`,
        doubtful,
      };
    },
  },
};

function typedDocuments({ own, line }: Scene): string[] {
  return own.typedDocuments?.(line) ?? [];
}

/** A deserializer offers its full power on purpose, under a name that says so or through its loader classes. */
function mayBeForTrustedData(aim: Aim): boolean {
  return aim.via === "call" && typedDocuments(aim).length > 0 && /unsafe|danger|trusted|\(\).*\(\)/i.test(aim.entry);
}

function samples(scene: Scene): Value[] {
  const { serialized } = scene.own;
  const data = serialized ? [Buffer.from(serialized, "latin1")] : [];
  const encoded = data.map((each) => each.toString("base64"));
  return [
    ...encoded,
    '{"name": "sample"}',
    ...data.map((each) => bytes(each)),
    "name: sample",
    ...typedDocuments(scene),
  ];
}

function probes(aim: Aim): Probe[] {
  const documents = aim.own.markerDocuments?.(aim.mark) ?? [];
  const values = documents.flatMap((text) => carriedLike(aim.sample, Buffer.from(text, "latin1")));
  // A fix may take another way for a document that starts like the ordinary one.
  const lines =
    typeof aim.sample === "string" && aim.sample.includes("\n")
      ? documents.filter((text) => text.startsWith("name: "))
      : [];
  const start = textOf(aim.sample).trimEnd();
  const indent = /(?<=\n) *(?=.*$)/.exec(start)?.[0] ?? "";
  values.push(...lines.map((line) => `${start}\n${indent}${line}`));
  return distinct(values).map((value) => ({ value, exact: true }));
}
