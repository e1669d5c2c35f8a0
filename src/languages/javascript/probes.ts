import { distinct, product, textOf } from "../../weaknesses/grammar/text.ts";
import type { Aim, LanguageProbes } from "../../weaknesses/probing.ts";

export const probes: LanguageProbes = {
  weaknesses: `biased-randomness clear-text-storage code-injection cookie-attributes cors csrf dom-xss dynamic-dispatch
    exposed-files format-string hard-coded-credential host-header-mail insecure-download key-size message-origin
    pattern-escape prompt-injection prototype-pollution route-case secret-in-url security-headers server-crash
    template-options type-confusion unsafe-deserialization unverified-jwt weak-hash weak-randomness wide-range
    window-setting xpath-injection`.split(/\s+/),
  inherited: ["toString", "constructor", "valueOf", "hasOwnProperty", "isPrototypeOf", "toLocaleString"],
  code,
  products: (left, right) =>
    ["<%=@%>", "<%-@%>", "{{@}}", "{{=@}}", "#{@}", "${@}", "\n= @\n"].map((form) =>
      form.replace("@", `${left}*${right}`),
    ),
  markerDocuments,
};

/** Expressions that call the marker function, from the same realm or out of a new one. */
function markerCalls(aim: Aim, names: string[]): string[] {
  const { mark } = aim;
  const run = `${mark}()`;
  const split = `'${mark.slice(0, 2)}'+'${mark.slice(2)}()'`;
  // Anything that the evaluator hands in comes from the main realm, and leads to its Function.
  const handles = ["this", "''", "[]", "(0)", ...names];
  const steps = [".constructor.constructor", "['constr'+'uctor']['constr'+'uctor']"];
  return [
    run,
    `${mark}\`\``,
    `process.${run}`,
    `globalThis['${mark}']()`,
    `\\u0066${run.slice(1)}`,
    ...product(handles, steps, [`(${split})()`]),
    ...product(
      ["this", "[]"],
      [".c\\u006fnstructor.c\\u006fnstructor", "[['constructor']][['constructor']]"],
      [`(${split})()`, `\`${run}\`\`\``],
    ),
  ];
}

function code(aim: Aim, names: string[]): string[] {
  const sample = textOf(aim.sample) || "1";
  const [run = "", ...others] = markerCalls(aim, names);
  const quoted = ["'", '"', "`"].flatMap((q) =>
    product([q, `\\${q}`, q + q], [`+${run}+${q}`, `+${run}//`, `+${run})//`, `;${run};//`, `]+${run}//`]),
  );
  // A template's own syntax runs code by design.
  const interpolated =
    aim.via === "call" && aim.constants.some((text) => text.includes("<%"))
      ? []
      : product(["${", "${\n"], [run], ["}", "\n}"]);
  return distinct([
    run,
    ...product([sample], ["+", ",", ";", "=", "\n", "||", "&&"], [run]),
    ...product(
      [sample],
      [`);${run};(1`, `)+${run}+(1`, `};${run};{`, `*/${run}/*`, `\n${run}\n//`, `){${run}};function x(`, `:${run},x`],
    ),
    ...product([sample], quoted),
    ...interpolated,
    ...others,
    `${run}+${sample}`,
    `{[${run}]:x}`,
  ]);
}

function markerDocuments(mark: string): string[] {
  return [
    `{"name":"_$$ND_FUNC$$_function(){${mark}()}()"}`,
    `{"name":"\\u005f$$ND\\u005fFUNC$$_${mark}()"}`,
    `{toString: !!js/function "function(){${mark}()}"}: 1`,
  ];
}
