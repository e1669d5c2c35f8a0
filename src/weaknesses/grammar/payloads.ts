import { deflateSync, gzipSync } from "node:zlib";
import { asSpecial, type Value } from "../../model/action.ts";

/** How serialized data travels, each with the look of a value that travels so. */
const CARRIERS: { looks: RegExp; carry: (data: Buffer) => Value }[] = [
  { looks: /^([\da-f]{2}){4,}$/, carry: (data) => data.toString("hex") },
  { looks: /^e[AFJN]/, carry: (data) => deflateSync(data).toString("base64") },
  { looks: /^H4sI/, carry: (data) => gzipSync(data).toString("base64") },
  { looks: /^[\w+/-]{8,}=*$/, carry: (data) => data.toString("base64") },
  { looks: /^[\w-]{8,}=*$/, carry: (data) => data.toString("base64").replaceAll("+", "-").replaceAll("/", "_") },
];

export function bytes(data: Buffer): Value {
  return { $fixtrial: "bytes", base64: data.toString("base64") };
}

/** The data in each form that the ordinary value may be in: encoded as that seems to be, then plain, then base64. */
export function carriedLike(sample: Value, data: Buffer): Value[] {
  const text = typeof sample === "string" ? sample : "";
  const isText = data.every((byte) => byte < 0x80) && !asSpecial(sample);
  return [
    ...CARRIERS.filter(({ looks }) => looks.test(text)).map(({ carry }) => carry(data)),
    isText ? data.toString() : bytes(data),
    data.toString("base64"),
  ];
}
