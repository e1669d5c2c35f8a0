import { distinct, product, textOf, withLength } from "../../weaknesses/grammar/text.ts";
import type { Aim, LanguageProbes } from "../../weaknesses/probing.ts";

/** sensors/java/hook/Marker.java, which every process has on its boot class path. */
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
  weaknesses: `cipher-setup clear-text-storage code-injection cookie-attributes csrf exposed-actuators format-string
    hard-coded-credential header-injection integer-overflow key-size ldap-injection unsafe-deserialization unverified-jwt weak-hash
    weak-randomness wide-range xpath-injection`.split(/\s+/),
  code,
  products: (left, right) => PRINTS.map((form) => form.replace("@", `${left}*${right}`)),
  // A stream of one string.
  serialized: `${STREAM}t\x00\x06sample`,
  markerDocuments,
  lengthWidth: 32n,
};

/** What makes the marker in SpEL, OGNL, MVEL, Groovy, JEXL and Jakarta's EL, or in a style sheet. */
function code({ sample }: Aim): string[] {
  const text = textOf(sample) || "1";
  if (text.includes("/XSL/Transform"))
    return ["xalan://", "http://xml.apache.org/xalan/java/"].flatMap((scheme) =>
      product([`<$2value-of xmlns:m="${scheme}${MARKER}" select="m:`], ["new()", "new ()", "&#110;ew()"], ['"/>']).map(
        (call) => text.replace(/(<(\w+:)template\b[^>]*>)/, `$1${call}`),
      ),
    );
  const name = `'${MARKER.slice(0, 3)}'.concat('${MARKER.slice(3)}')`;
  const made = [
    `new ${MARKER}()`,
    `new('${MARKER}')`,
    `T(${MARKER}).newInstance()`,
    ...product(
      ["''.getClass()", "''.class", "''['class']", '"".getClass()'],
      [`.forName('${MARKER}')`, `.forName(${name})`],
      [".newInstance()"],
    ),
  ];
  return distinct([
    ...made,
    ...["${", "#{", "%{"].flatMap((start) => product([start], made, ["}"])),
    ...product([`${text}+`, `${text};`, " ", "\n"], made),
    ...["'", '"'].flatMap((quote) => product([`${quote}+`], made, [`+${quote}`])),
  ]);
}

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
