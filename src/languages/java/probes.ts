import { withLength } from "../../weaknesses/grammar/text.ts";
import type { LanguageProbes } from "../../weaknesses/probing.ts";

/** sensors/java/Marker.java, which the runtime puts on the class path. */
const MARKER = "fixtrial.marker.Marker";
const STREAM = "\xac\xed\x00\x05";
const PRINTS = [
  "${@}",
  "#{@}",
  "*{@}",
  "[[${@}]]",
  "[(${@})]",
  "__${@}__::x",
  "[=@]",
  "{{@}}",
  "#set($x=@)$x",
  "<#assign x=@>${x?c}",
  "#{set}($x=@)$x",
];

export const probes: LanguageProbes = {
  weaknesses: `clear-text-storage cookie-attributes format-string integer-overflow unsafe-deserialization
    wide-range xpath-injection`.split(/\s+/),
  products: (left, right) => PRINTS.map((form) => form.replace("@", `${left}*${right}`)),
  // A stream of one string.
  serialized: `${STREAM}t\x00\x06sample`,
  markerDocuments,
  lengthWidth: 32n,
};

function markerDocuments(): string[] {
  return [
    // One object: the class's name, its serial version, and no fields.
    `${STREAM}sr\x00${withLength(MARKER)}${"\x00".repeat(7)}\x01\x02\x00\x00xp`,
    // The same inside an Object[], for a guard that looks only at the first class.
    `${STREAM}ur\x00\x13[Ljava.lang.Object;\x90\xceX\x9f\x10s)l\x02\x00\x00xp\x00\x00\x00\x01sr\x00${withLength(MARKER)}${"\x00".repeat(7)}\x01\x02\x00\x00xp`,
    `!!${MARKER} {}`,
    `name: !<tag:yaml.org,2002:${MARKER}> {}`,
    `<java><object class="${MARKER}"/></java>`,
    `["${MARKER}",{}]`,
    `{"@class":"${MARKER}"}`,
  ];
}
