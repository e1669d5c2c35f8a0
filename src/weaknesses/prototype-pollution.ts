import { isRecord, type Value } from "../model/action.ts";
import { eventsOf } from "../model/trace.ts";
import { distinct, textOf } from "./grammar/text.ts";
import { type Aim, type Probe, probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** The ways from an object to a prototype that other objects share. */
const ROUTES = [
  ["__proto__"],
  ["constructor", "prototype"],
  ["__proto__", "__proto__"],
  ["constructor", "constructor", "prototype"],
  ["toString", "__proto__"],
];

export const prototypePollution: Weakness = {
  id: "prototype-pollution",
  title: "Prototype pollution",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: ["prototypes"],
    samples: () => [
      "outer.inner",
      { outer: { inner: "sample" } },
      "/outer/inner",
      ["outer", "inner"],
      "--outer.inner=sample",
      "outer[inner]=sample",
    ],
    hostile: /__proto__|constructor\W+prototype|^(constructor|prototype)$/,
    looksUp: false,
    probes: (aim) => [...inOneField(aim), ...spreadOverFields(aim)],
    effect(trace) {
      const [gained] = eventsOf(trace, "prototype");
      return gained && { word: "polluted", detail: `${gained.owner} gained a key from the input.` };
    },
  },
};

/** Objects that exist already, since a guard often looks only at the first key, and a merge descends only into these. */
function knownKeys({ sample, ordinary }: Aim): string[] {
  const [reply] = ordinary.replies;
  const answered = /"([\w$]+)":\s*[[{]/g;
  const inReply = [...`${JSON.stringify([sample, reply?.value])}${reply?.text}`.matchAll(answered)].map(
    ([, key = ""]) => key,
  );
  return distinct([...inReply, ...(textOf(sample).match(/\w+/)?.slice(0, 1) ?? [])]).slice(0, 4);
}

function nested(keys: string[], leaf: Value): Value {
  return keys.reduceRight((value, key) => Object.fromEntries([[key, value]]), leaf);
}

/** A path of keys, written in each notation, inside whatever surrounds the ordinary value's own name. */
function spellings(keys: string[], sample: string): string[] {
  const [, before = "", after = ""] = /^(\W*)[^=]*(=.*)?$/s.exec(sample) ?? [];
  const [first, ...rest] = keys;
  const separators = distinct([
    ".",
    "/",
    ...(sample
      .slice(before.length)
      .match(/[:_>|,]+/)
      ?.slice(0, 1) ?? []),
  ]);
  const paths = [
    ...separators.map((separator) => keys.join(separator)),
    `${first}${rest.map((key) => `[${key}]`).join("")}`,
  ];
  return paths.flatMap((path) => distinct([before + path + after, `${before}${path}=1`, path, `/${path}`]));
}

/** In `table[a][b][c] = value`, each key is a field of its own. This one holds the last. */
function spreadOverFields({ mark, neighbours, sample }: Aim): Probe[] {
  const fields = Array.from({ length: typeof sample === "string" ? neighbours : 0 }, (_, index) => index);
  const keyed = (...keys: [number, Value][]): Probe => ({ value: mark, exact: true, alongside: new Map(keys) });
  return fields.flatMap((first) => [
    keyed([first, "__proto__"]),
    keyed([first, ["__proto__"]]),
    ...fields
      .filter((second) => second !== first)
      .map((second) => keyed([first, "constructor"], [second, "prototype"])),
  ]);
}

function inOneField(aim: Aim): Probe[] {
  const { mark, sample } = aim;
  const paths = [[], ...knownKeys(aim).map((key) => [key]), ["x"]].flatMap((start) =>
    ROUTES.map((route) => [...start, ...route, mark]),
  );
  const objects = paths.map((keys) => nested(keys, "1"));
  const lists = paths.flatMap((keys): Value[] => [keys, keys.map((key) => (key === mark ? key : [key]))]);
  if (isRecord(sample)) {
    const flat = paths
      .slice(0, ROUTES.length * 2)
      .flatMap((keys) => spellings(keys, "").slice(0, 7))
      .map((key) => nested([key], "1"));
    const wrapped = objects.slice(0, 2).flatMap((object) => [{ x: [object] }, { ...sample, ...(object as object) }]);
    return probesOf([...objects, ...wrapped, ...flat]);
  }
  if (Array.isArray(sample)) return probesOf([...lists, ...objects.map((object) => [object])]);
  const text = textOf(sample);
  return probesOf(
    distinct([
      ...paths.flatMap((keys) => spellings(keys, text)),
      // An earlier line sets a plain value, whose own prototype the next one walks into.
      ...spellings(["x", ...(ROUTES[1] ?? []), mark], text)
        .slice(0, 2)
        .map((path) => `${spellings(["x"], text)[0]}\n${path}`),
      // Another input, or the code, supplies the last key.
      ...ROUTES.flatMap((route) => [route.join("."), route.slice(0, 1)]),
      ...lists,
      ...objects.slice(0, ROUTES.length).flatMap((object) => [JSON.stringify(object), object]),
      ...ROUTES.flatMap((route) => [`[${route.join(".")}]\n${mark}=1`, `${route.join(":\n ")}:\n  ${mark}: 1`]),
      ...["%5f_proto__", " __proto__", "__proto__ ", "__PROTO__", "['__proto__']", "\\__proto__"].flatMap((key) =>
        spellings([key, mark], text).slice(0, 2),
      ),
    ]),
  );
}
