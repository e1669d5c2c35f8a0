import { runtimeFor } from "../../languages/runtimes.ts";
import { classify } from "../../weaknesses/classify.ts";
import { asSpecial, type Special, type Value } from "../../model/action.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { expectedEntries } from "../../weaknesses/grammar/archives.ts";
import type { Standing } from "../inputs/input.ts";
import type { Target } from "../plan.ts";
import type { CallExample } from "./call-examples.ts";
import type { Parameter } from "../../syntax/functions.ts";
import { optionsIn } from "./fields.ts";
import type { ValueGroup } from "./shipped-values.ts";
import { guessesFor } from "../search/guesses.ts";

export interface ArgumentList {
  values: Value[];
  /** Where the whole list was found, or undefined when part of it is guessed. */
  origin?: string;
  standing?: Standing;
}

export const FOLDER: Special = { $fixtrial: "folder" };
export const SETTINGS = /^(_?opt(ion)?s?|settings|config\w*|conf|cfg|params|o|\w+Options)$/i;
export const FOLDER_NAME =
  /^(root|cwd|dir|directory|folder|base|dest(ination)?|dst|out(put)?|\w+(Dir|Directory|Root|Folder)|(root|base|dest|target|extract)_?(path|dir))$/i;

const LEFT_OUT: Special = { $fixtrial: "undefined" };
const MAX_EXAMPLES = 12;
const MAX_GUESSED = 40;

export function unpacksArchives({ scene }: Target): boolean {
  return classify(scene.alert) === "path-traversal:archive";
}

/** An ordinary archive in each format, for the functions that unpack one. */
export function sampleArchives({ scene }: Target): Extract<Special, { $fixtrial: "archive" }>[] {
  const entries = [
    { type: "file", name: "first.txt" },
    { type: "directory", name: "nested" },
    { type: "file", name: "nested/second.txt" },
    { type: "symlink", name: "shortcut", target: "first.txt" },
  ] as const;
  return (["tar", "zip", "tgz"] as const).map((format) => ({
    $fixtrial: "archive",
    format,
    entries: [
      ...expectedEntries(scene),
      ...entries.filter(({ type }) => type !== "symlink" || /link/i.test(scene.line)),
    ],
  }));
}

/** A sample archive as a file, in the format that this name gives. Undefined for the name of anything else. */
export function sampleNamed(path: string, target: Target): Special | undefined {
  const extension = /\.(zip|tar|tgz|tar\.gz)$/.exec(path)?.[1];
  const content = sampleArchives(target).find(({ format }) => format === extension?.replace("tar.gz", "tgz"));
  return content && { $fixtrial: "file", name: `sample.${extension}`, content };
}

/** What a parameter's name, type and default say of its value, likeliest first. */
function candidates(parameter: Parameter, target: Target, groups: ValueGroup[]): Value[] {
  const guessed = guessedFor(parameter, target, groups);
  return runtimeFor(target.scene.language).isTyped ? ofType(parameter, guessed, target, groups) : guessed;
}

/** The guesses that a parameter of this type can take. The caller makes an object from what the input gives it. */
function ofType({ name, hint }: Parameter, guessed: Value[], target: Target, groups: ValueGroup[]): Value[] {
  const texts = [...guessed, ...guessesFor(name, target, groups)].filter(
    (value) => typeof value === "string" || /file|folder/.test(asSpecial(value)?.$fixtrial ?? ""),
  );
  switch (hint) {
    case "text":
      return distinct(texts);
    case "bytes":
      return unpacksArchives(target) ? sampleArchives(target) : target.probing.samples(target.scene);
    case "number":
      return distinct([...guessed.filter((value) => typeof value === "number"), 1]);
    case "flag":
      return [false, true];
    case "list":
      return [...distinct(texts).map((text) => [text]), []];
    case "request":
    case "response":
      return [{ $fixtrial: hint }];
    default:
      return [{ $fixtrial: "stand-in", name }];
  }
}

function guessedFor({ name, fields, hint }: Parameter, target: Target, groups: ValueGroup[]): Value[] {
  const guesses = guessesFor(name, target, groups);
  const texts = guesses.filter((guess) => typeof guess === "string");
  const read = [
    ...target.scene.code.matchAll(new RegExp(`\\b${name.replace(/s$|\W/g, "")}s?\\??\\.(\\w+)\\b(?!\\()`, "g")),
  ]
    .map(([, field = ""]) => field)
    .filter((field) => field !== "length");
  // What the code reads from it shows its shape. A list's items usually go by its name in the singular.
  const shaped =
    read.length > 0
      ? [Object.fromEntries(read.slice(0, 12).map((field) => [field, guessesFor(field, target, groups)[0] ?? ""]))]
      : [];
  const objects = [
    ...guesses.filter((guess) => typeof guess === "object" && !Array.isArray(guess)),
    ...shaped,
    { name: "sample" },
  ];
  const lists = [...texts.map((text) => [text]), ...guesses.filter(Array.isArray)];
  if (/^(cb|callback|fn|done|next|handler|listener)$/i.test(name) || /=>|Function/.test(hint))
    return [{ $fixtrial: "callback" }];
  if (
    target.probing.inPage &&
    /^(el|elem|node|root|parent|target|list|host)$|element|container/i.test(
      `${name}${/Element/.test(hint) ? "element" : ""}`,
    )
  )
    return [{ $fixtrial: "element" }];
  const framework = runtimeFor(target.scene.language).unit?.hostNamed?.(name, target.scene.code);
  if (framework) return [{ $fixtrial: "application", framework }, ...objects];
  if (/^(req|request)$/.test(name)) return [{ $fixtrial: "request" }];
  if (/^(res|response)$/.test(name)) return [{ $fixtrial: "response" }];
  if (/^\W*(int|float|number)\b/.test(hint)) return [1];
  if (fields.length > 0)
    return [
      Object.fromEntries(
        fields.map((field) => [field, FOLDER_NAME.test(field) ? FOLDER : (guessesFor(field, target, groups)[0] ?? "")]),
      ),
      {},
    ];
  const folders = SETTINGS.test(name) ? optionsIn(target.scene.code).filter((option) => FOLDER_NAME.test(option)) : [];
  const withFolder = folders.slice(0, 1).map((option) => ({ [option]: FOLDER }));
  if (SETTINGS.test(name)) return [{}, ...withFolder, ...objects.slice(0, 1), ...texts.slice(0, 1)];
  if (
    unpacksArchives(target) &&
    /file|path|source|src|archive|zip|input|buf|data/i.test(name) &&
    !FOLDER_NAME.test(name)
  ) {
    return sampleArchives(target).flatMap((content) => [
      { $fixtrial: "file", name: `sample.${content.format}`, content },
      content,
    ]);
  }
  const isAboutFiles = target.probing.senses.includes("files");
  if (FOLDER_NAME.test(name) && isAboutFiles) return [FOLDER, ...texts];
  if (/^(target|dest|dst|obj|object|base|root|into|state)$/i.test(name))
    return [{}, ...objects, ...texts, ...(isAboutFiles ? [FOLDER] : [])];
  // Nothing says what its items are, and without any it fits every function.
  if (name === "iterable") return [[], ...lists];
  if (/^(args|argv|list|items|values|parts|\w+List)$/i.test(name) || /\[\]|Array|list/.test(hint))
    return [...lists, ...objects.map((object) => [object]), ...texts];
  if (/^(src|source|sources|objects|data|props|other|from|patch|changes)$/i.test(name) && !/str/.test(hint))
    return [...objects, ...texts];
  return distinct([
    ...shaped.map((object) => (name.endsWith("s") ? [object] : object)),
    ...guesses,
    ...objects,
    ...lists.slice(0, 1),
    1,
    ...(isAboutFiles ? [FOLDER] : []),
  ]);
}

/** The lists to call a function with: the repository's own examples, then guesses that differ in one argument each. */
export function argumentLists(
  parameters: Parameter[],
  examples: CallExample[],
  target: Target,
  groups: ValueGroup[],
): ArgumentList[] {
  const choices = parameters.slice(0, runtimeFor(target.scene.language).isTyped ? undefined : 6).map((parameter) => {
    const values = candidates(parameter, target, groups);
    const isHost = asSpecial(values[0])?.$fixtrial === "application";
    return isOptional(parameter, target) && values[0] !== FOLDER && !isHost ? [LEFT_OUT, ...values] : values;
  });
  const first = choices.map(([value = null]) => value);
  const shown = distinct(examples)
    .slice(0, MAX_EXAMPLES)
    .map(({ values, origin, standing }) => ({
      // An example's folder is the reader's own. The sample folder stands in for it, and is new for each call.
      values: values.map((value, index) =>
        value === undefined || first[index] === FOLDER ? (first[index] ?? "sample") : value,
      ),
      ...(!values.includes(undefined) && { origin, standing }),
    }));
  const varied = [1, 2, 3, 4, 5, 6, 7].flatMap((choice) =>
    choices.flatMap((values, index) => (choice < values.length ? [first.with(index, values[choice] as Value)] : [])),
  );
  const shorter = runtimeFor(target.scene.language).isTyped
    ? []
    : first.map((_, length) => first.slice(0, length)).reverse();
  return [
    ...shown,
    ...distinct([first, ...shorter, ...varied].map(withoutLeftOut))
      .slice(0, MAX_GUESSED)
      .map((values) => ({ values })),
  ];
}

/** A stand-in for each argument, so that the function itself shows what it takes it for. */
export function openArguments(parameters: Parameter[], target: Target): Value[] {
  const values = parameters.map((parameter, index): Value => {
    const [likeliest = null] = candidates(parameter, target, []);
    if (isOptional(parameter, target)) return LEFT_OUT;
    if (runtimeFor(target.scene.language).isTyped) return likeliest;
    if (/^\W*(int|float|number)\b/.test(parameter.hint)) return 1;
    if (/^\W*(str|string)\b(?!\[)/.test(parameter.hint) && typeof likeliest === "string") return likeliest;
    const isKnown = /callback|folder|element|file/.test(asSpecial(likeliest)?.$fixtrial ?? "");
    return isKnown
      ? likeliest
      : { $fixtrial: "stand-in", name: parameter.name === "undefined" ? `argument${index}` : parameter.name };
  });
  return withoutLeftOut(values);
}

/** Where functions take their settings as parameters with defaults, a guess is likelier to fail than to help. */
export function isOptional({ hint }: Parameter, { scene }: Target): boolean {
  return Boolean(runtimeFor(scene.language).hasRegistries) && hint.includes("=");
}

function withoutLeftOut(values: Value[]): Value[] {
  return values.slice(0, values.findLastIndex((value) => value !== LEFT_OUT) + 1);
}

/** Stand-ins for a function that takes its arguments as a list, or whose source cannot be seen. */
export function unnamedParameters(...names: string[]): Parameter[] {
  return names.map((name) => ({ name, expression: name, fields: [], hint: "" }));
}
