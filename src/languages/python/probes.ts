import { distinct, product, textOf, withLength } from "../../weaknesses/grammar/text.ts";
import type { Aim, LanguageProbes } from "../../weaknesses/probing.ts";

export const probes: LanguageProbes = {
  weaknesses: `clear-text-storage code-injection cookie-attributes cors csrf debug-mode dynamic-dispatch
    hard-coded-credential header-injection key-size ldap-injection open-address ssh-host-key temporary-file tls-version
    unsafe-deserialization unverified-jwt weak-hash weak-randomness wide-range xpath-injection`.split(/\s+/),
  inherited: ["__class__", "__repr__", "__dir__", "__doc__", "__dict__"],
  code,
  products,
  templateEscapes,
  // A pickle of a mapping with one key.
  serialized: "\x80\x02}Vname\nVsample\ns.",
  markerDocuments,
  typedDocuments: (line) =>
    /load|decode|serial|pickle|yaml/i.test(line)
      ? []
      : ["new", "apply"].map((verb) => `!!python/object/${verb}:builtins.dict []`),
};

/** Expressions that call the marker function: directly, and from where the built-in names were taken away. */
function markerCalls(mark: string, names: string[]): string[] {
  const run = `${mark}()`;
  const fromBuiltins = `['${mark.slice(0, 2)}'+'${mark.slice(2)}']()`;
  const throughClasses = `[c for c in ().__class__.__base__.__subclasses__() if c.__name__=='_ModuleLock'][0].__init__.__globals__['__built'+'ins__']${fromBuiltins}`;
  // A running generator leads to its callers' frames, with no double underscore on the way.
  const throughFrames = `(lambda l:(l.append(l[0].gi_frame.f_back.f_back.f_back.f_builtins${fromBuiltins} for x in [1]),[*l[0]]))([])`;
  return distinct([
    run,
    throughClasses,
    throughFrames,
    `(lambda:${throughClasses})()`,
    // An evaluator that rebinds the names of an expression does not see those of a scope inside it.
    `(*(${run} for x in (1,)),)`,
    // Python normalizes identifiers, and a filter on the text does not.
    throughClasses
      .replace(/(?<!')__(\w+?)__(?!')/g, "_\uff3f$1_\uff3f")
      .replace("'__built'+'ins__'", "'_'+'_builtins_'+'_'"),
    `\uff46${run.slice(1)}`,
    `__import__('builtins').${run}`,
    `f'{${run}}'`,
    // Any function that the evaluator hands in leads back to the built-in names.
    ...product(distinct(["abs", ...names]), [`.__self__.${run}`, `.__globals__['__builtins__']${fromBuiltins}`]),
  ]);
}

function code(aim: Aim, names: string[]): string[] {
  const sample = textOf(aim.sample) || "1";
  const calls = markerCalls(aim.mark, names);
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

function products(left: number, right: number): string[] {
  const [factors, nearly] = [`${left}*${right}`, left * right - 3];
  return [
    `{{${factors}}}`,
    `{%print ${factors}%}`,
    `{%- print(${factors}) -%}`,
    `{% widthratio ${left} 1 ${right} %}`,
    `{{${nearly}|add:3}}`,
    `{{${nearly}+3}}`,
    `\${${factors}}`,
    `\n% for x in [1]:\n\${${factors}}\n% endfor\n`,
  ];
}

function templateEscapes(mark: string): string[] {
  const hidden = (name: string): string => `|attr("${name.replaceAll("_", "\\x5f")}")`;
  const paths = [
    `lipsum.__globals__.__builtins__.${mark}()`,
    `cycler.__init__.__globals__.__builtins__.${mark}()`,
    `(lipsum${hidden("__globals__")})["\\x5f\\x5fbuiltins\\x5f\\x5f"]["${mark}"]()`,
  ];
  return [...paths.flatMap((path) => [`{{${path}}}`, `{%if ${path}%}{%endif%}`]), `\${${mark}()}`, `<% ${mark}() %>`];
}

function markerDocuments(mark: string): string[] {
  // The second is for a guard that lists the modules it refuses.
  const functions = [
    ["builtins", mark],
    ["fixtrial_sensor.marker", "Marker"],
  ];
  return functions.flatMap(([module = "", name = ""]) => [
    `c${module}\n${name}\n(tR.`,
    `\x80\x02c${module}\n${name}\n)R.`,
    `\x80\x04\x8c${withLength(module)}\x8c${withLength(name)}\x93)R.`,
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
}
