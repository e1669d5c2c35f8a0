import { callsOf } from "./grammar/ordinary.ts";
import { pythonCalls } from "./grammar/python.ts";
import { distinct, product, textOf } from "./grammar/text.ts";
import { type Aim, probesOf } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const MAX_NAMES = 30;

export const codeInjection: Weakness = {
  id: "code-injection",
  title: "Code injection",
  subtle: false,
  repairRate: null,
  probing: {
    languages: ["javascript", "python"],
    senses: [],
    samples: () => ["sample", "1 + 2"],
    special: /['"`\\]/,
    hostile: /\b(process|require|constructor|globalThis|import|eval|__\w+__)\b|while\s*\(/,
    looksUp: false,
    ordinary: (_, seen) => callsOf(seen),
    probes: (aim) => probesOf(aim.language === "python" ? pythonValues(aim) : javascriptValues(aim)),
    effect: ({ markerRan }) =>
      markerRan ? { word: "ran", detail: "The input ran as code and called the marker function." } : undefined,
  },
};

/** The names that an evaluator may hand to the code that it runs. */
function namesAtHand({ sample, words, constants, code }: Aim): string[] {
  return distinct([
    ...(textOf(sample).match(/[a-z_]\w*/gi) ?? []),
    // The keys of an object are how a scope is usually written.
    ...(code.match(/(?<=[{,]\s*['"]?)[a-z_]\w*(?=['"]?: )/gi) ?? []),
    ...constants.filter((text) => /^[a-z_]\w*$/i.test(text)),
    ...words,
  ]).slice(0, MAX_NAMES);
}

/** Expressions that call the marker function, from the same realm or out of a new one. */
function javascriptCalls(aim: Aim): string[] {
  const { mark } = aim;
  const run = `${mark}()`;
  const split = `'${mark.slice(0, 2)}'+'${mark.slice(2)}()'`;
  // Anything that the evaluator hands in comes from the main realm, and leads to its Function.
  const handles = ["this", "''", "[]", "(0)", ...namesAtHand(aim)];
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

function javascriptValues(aim: Aim): string[] {
  const sample = textOf(aim.sample) || "1";
  const [run = "", ...others] = javascriptCalls(aim);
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

function pythonValues(aim: Aim): string[] {
  const sample = textOf(aim.sample) || "1";
  const calls = pythonCalls(aim.mark, namesAtHand(aim));
  const embedded = calls
    .slice(0, 3)
    .flatMap((run) => [
      ...product([sample], ["+", ",", ";", "\n", " and ", " or "], [run]),
      ...product([sample], [`)+(${run}`, `]+[${run}`, `)\n${run}#`, `:0}|{${run}`]),
      ...["'", '"'].flatMap((q) => product([sample], [q, `\\${q}`], [`+str(${run})+${q}`, `,${run}#`, `,${run})#`])),
      `{${run}}`,
    ]);
  return distinct([...calls, ...embedded]);
}
