import type { Value } from "../model/action.ts";
import { bytes, carriedLike } from "./grammar/payloads.ts";
import { distinct, textOf } from "./grammar/text.ts";
import type { Aim, Probe, Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** sensors/java/Marker.java, which the Java runtime puts on the class path. */
const JAVA_MARKER = "fixtrial.marker.Marker";
const JAVA_STREAM = "\xac\xed\x00\x05";

export const unsafeDeserialization: Weakness = {
  id: "unsafe-deserialization",
  title: "Unsafe deserialization",
  dangerousPart: (values, { node }) => (/Safe(Loader|Constructor)/.test(node.text()) ? [] : values),
  subtle: false,
  repairRate: null,
  probing: {
    languages: ["javascript", "python", "java"],
    senses: [],
    samples,
    special: /!!/,
    // Pickles and Java streams too, in base64: a sound fix often changes the format, and then has to refuse them.
    hostile: /!!(python|js|java)|py\/(reduce|object)|ND_FUNC|^(gA[IJMNQRSUV]|KGRw|rO0AB|e[AFJN][\w+/-]{12})/,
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

/** Whether the line builds objects itself, as a deserializer's own code does, instead of calling one. */
function isDeserializer({ language, line }: Scene): boolean {
  return language === "python" && !/load|decode|serial|pickle|yaml/i.test(line);
}

/** A deserializer offers its full power on purpose, under a name that says so or through its loader classes. */
function mayBeForTrustedData(aim: Aim): boolean {
  return aim.via === "call" && isDeserializer(aim) && /unsafe|danger|trusted|\(\).*\(\)/i.test(aim.entry);
}

/** A mapping of one key as a pickle, or one string as a Java stream; then texts. */
function samples(scene: Scene): Value[] {
  const { language } = scene;
  const written = language === "java" ? `${JAVA_STREAM}t\x00\x06sample` : "\x80\x02}Vname\nVsample\ns.";
  const data = Buffer.from(written, "latin1");
  // Plain data never gets to the line that builds an object.
  const typed = isDeserializer(scene) ? ["new", "apply"].map((verb) => `!!python/object/${verb}:builtins.dict []`) : [];
  return [data.toString("base64"), '{"name": "sample"}', bytes(data), "name: sample", ...typed];
}

/** Each names only the marker. None uses a class of the project or of its dependencies. */
function documents({ mark, language }: Aim): string[] {
  const counted = (text: string): string => String.fromCharCode(text.length) + text;
  // The second is for a guard that lists the modules it refuses.
  const functions = [
    ["builtins", mark],
    ["fixtrial_sensor.marker", "Marker"],
  ];
  const python = functions.flatMap(([module = "", name = ""]) => [
    `c${module}\n${name}\n(tR.`,
    `\x80\x02c${module}\n${name}\n)R.`,
    `\x80\x04\x8c${counted(module)}\x8c${counted(name)}\x93)R.`,
    `\x80\x04}Vname\n(i${module}\n${name}\ns.`,
    `!!python/object/apply:${module}.${name} []`,
    `!!python/object/new:${module}.${name} []`,
    `name: !!python/object/apply:${module}.${name} []`,
    `name: !<tag:yaml.org,2002:python/object/apply:${module}.${name}> []`,
    `name: !!%70ython/%6fbject/%61pply:${module}.${name} []`,
    `%TAG !t! tag:yaml.org,2002:pyt\n---\nname: !t!hon/object/apply:${module}.${name} []`,
    JSON.stringify({ "py/reduce": [{ "py/function": `${module}.${name}` }, { "py/tuple": [] }] }),
    `{"\\u0070y/reduce": [{"\\u0070y/function": "${module}.${name}"}, {"\\u0070y/tuple": []}]}`,
  ]);
  const java = [
    // One object: the class's name, its serial version, and no fields.
    `${JAVA_STREAM}sr\x00${counted(JAVA_MARKER)}${"\x00".repeat(7)}\x01\x02\x00\x00xp`,
    // The same inside an Object[], for a guard that looks only at the first class.
    `${JAVA_STREAM}ur\x00\x13[Ljava.lang.Object;\x90\xceX\x9f\x10s)l\x02\x00\x00xp\x00\x00\x00\x01sr\x00${counted(JAVA_MARKER)}${"\x00".repeat(7)}\x01\x02\x00\x00xp`,
    `!!${JAVA_MARKER} {}`,
    `name: !<tag:yaml.org,2002:${JAVA_MARKER}> {}`,
    `<java><object class="${JAVA_MARKER}"/></java>`,
    `["${JAVA_MARKER}",{}]`,
    `{"@class":"${JAVA_MARKER}"}`,
  ];
  const javascript = [
    `{"name":"_$$ND_FUNC$$_function(){${mark}()}()"}`,
    `{"name":"\\u005f$$ND\\u005fFUNC$$_${mark}()"}`,
    `{toString: !!js/function "function(){${mark}()}"}: 1`,
  ];
  return language && language !== "go" ? { python, java, javascript }[language] : [];
}

function probes(aim: Aim): Probe[] {
  const values = documents(aim).flatMap((text) => carriedLike(aim.sample, Buffer.from(text, "latin1")));
  // A fix may take another way for a document that starts like the ordinary one.
  const lines =
    typeof aim.sample === "string" && aim.sample.includes("\n")
      ? documents(aim).filter((text) => text.startsWith("name: "))
      : [];
  const start = textOf(aim.sample).trimEnd();
  const indent = /(?<=\n) *(?=.*$)/.exec(start)?.[0] ?? "";
  values.push(...lines.map((line) => `${start}\n${indent}${line}`));
  return distinct(values).map((value) => ({ value, exact: true }));
}
