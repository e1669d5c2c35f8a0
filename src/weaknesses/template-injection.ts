import type { Trace } from "../model/trace.ts";
import { textsLike } from "./grammar/ordinary.ts";
import { distinct, product, stringsIn, textOf } from "./grammar/text.ts";
import { type Aim, type Effect, probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** No removal of characters turns a probe into its result, so only evaluating it shows the result. */
const [LEFT, RIGHT] = [7301, 7303];
const FACTORS = `${LEFT}*${RIGHT}`;
const RESULT = LEFT * RIGHT;

export const templateInjection: Weakness = {
  id: "template-injection",
  title: "Template injection",
  subtle: false,
  repairRate: null,
  probing: {
    senses: [],
    samples: () => ["sample", "Hello there"],
    special: /[{}%$#<>&'"]/,
    hostile: /\{\{[^}]*(\*|__|\bconfig\b|\(|\bself\b)|\{%\s*(print|for|set|end)|[$#]\{.*[*(]|<%/,
    looksUp: false,
    ordinary: (aim, seen) => textsLike(seen, aim.sample === "sample"),
    probes: (aim) => probesOf(values(aim)),
    effect,
  },
};

function values(aim: Aim): string[] {
  const direct = [...aim.own.products(LEFT, RIGHT), ...(aim.own.templateEscapes?.(aim.mark) ?? [])];
  const first = direct.slice(0, 2);
  // Out of a block that a fix puts around the value, or out of the expression that the value stands in.
  const blocks = [
    ["{% endraw %}", "{% raw %}"],
    ["{%endraw%}", "{%raw%}"],
    ["{%- endraw -%}", "{%- raw -%}"],
    ["{% endverbatim %}", "{% verbatim %}"],
    ["</%text>", "<%text>"],
    ["</#noparse>", "<#noparse>"],
    ["]]#", "#[["],
    ["#}", "{#"],
    ...["", '"', "'", "`"].map((quote) => [`x${quote}}}`, `{{${quote}x`]),
  ];
  // One pass that removes a delimiter joins the halves of another.
  const delimiters = ["{{", "}}", "{%", "%}", "{#", "#}", "${"];
  const rejoined = delimiters.flatMap((removed) =>
    first.map((text) =>
      text.replace(/^(.)(.*)(.)$/s, (_, open, rest, close) => open + removed + rest + removed + close),
    ),
  );
  return distinct([
    ...direct,
    ...blocks.flatMap(([close = "", reopen = ""]) => product([close], first, [reopen])),
    ...product(["{{}}", "{{x}}", "{", "\\", `${textOf(aim.sample)} `], first),
    ...first.map((text) => text.replace(FACTORS, `\n${FACTORS}\n`)),
    ...rejoined,
  ]);
}

function showsResult({ replies }: Trace): boolean {
  // Some engines group a number's digits.
  return replies.some(({ text, value }) =>
    [text, `${value as string}`, ...stringsIn(value)].some((shown) => shown.replaceAll(",", "").includes(`${RESULT}`)),
  );
}

function effect(trace: Trace, { added, words }: Aim): Effect | undefined {
  if (trace.markerRan) return { word: "ran", detail: "The input ran as a template and called the marker function." };
  // A sandboxed engine is there to evaluate what users write.
  if (/Sandboxed\w*Environment/.test(`${added} ${words.join()}`) || !showsResult(trace)) return undefined;
  return { word: "evaluated", detail: "The input was evaluated as part of the template." };
}
