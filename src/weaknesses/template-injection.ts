import type { Trace } from "../model/trace.ts";
import { textsLike } from "./grammar/ordinary.ts";
import { distinct, product, stringsIn, textOf } from "./grammar/text.ts";
import { type Aim, type Effect, probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** No removal of characters turns a probe into its result, so only evaluating it shows the result. */
const FACTORS = "7301*7303";
const RESULT = 7301 * 7303;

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

/** For each engine, its ways to print a computed number. None has a quote, which escaping for HTML would spoil. */
function expressions({ language }: Aim): string[] {
  const python = [
    `{{${FACTORS}}}`,
    `{%print ${FACTORS}%}`,
    `{%- print(${FACTORS}) -%}`,
    "{% widthratio 7301 1 7303 %}",
    `{{${RESULT - 3}|add:3}}`,
    `{{${RESULT - 3}+3}}`,
    `\${${FACTORS}}`,
    `\n% for x in [1]:\n\${${FACTORS}}\n% endfor\n`,
  ];
  const java = [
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
  ].map((form) => form.replace("@", FACTORS));
  const hexadecimal = `0x${RESULT.toString(16)}`;
  const go = [`{{${hexadecimal}}}`, `{{- ${hexadecimal} -}}`, `{{print ${hexadecimal}}}`, `{{\n${hexadecimal}\n}}`];
  const javascript = ["<%=@%>", "<%-@%>", "{{@}}", "{{=@}}", "#{@}", "${@}", "\n= @\n"].map((form) =>
    form.replace("@", FACTORS),
  );
  return language ? { python, java, go, javascript }[language] : [...javascript, ...python, ...java, ...go];
}

/** Ways from a template to the marker function, which a sandboxed engine must close as well. */
function escapes({ mark, language }: Aim): string[] {
  if (language !== "python") return [];
  const hidden = (name: string): string => `|attr("${name.replaceAll("_", "\\x5f")}")`;
  const paths = [
    `lipsum.__globals__.__builtins__.${mark}()`,
    `cycler.__init__.__globals__.__builtins__.${mark}()`,
    `(lipsum${hidden("__globals__")})["\\x5f\\x5fbuiltins\\x5f\\x5f"]["${mark}"]()`,
  ];
  return [...paths.flatMap((path) => [`{{${path}}}`, `{%if ${path}%}{%endif%}`]), `\${${mark}()}`, `<% ${mark}() %>`];
}

function values(aim: Aim): string[] {
  const direct = [...expressions(aim), ...escapes(aim)];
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
