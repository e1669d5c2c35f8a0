import type { Place } from "../../model/alert.ts";
import type { Fix } from "../../model/fix.ts";
import { importsOf } from "../../syntax/imports.ts";
import { type FunctionInfo, functionsOf } from "../../syntax/functions.ts";
import type { Project } from "./project.ts";

/** The code that can lead to a line. */
export interface Flow {
  /** The line's file, the scanner's flow, then the files that import those, nearest first. */
  files: string[];
  functions: FunctionInfo[];
  /** For each function's name, the number of calls between it and the line. */
  distances: Map<string, number>;
  /** The names of the functions in these files that the fix changes, and so takes to be on the way. */
  changed: Set<string>;
  /** The lines that name one of those functions, other than where it is defined. */
  calls: (Place & { text: string })[];
  /** The repository's files that a file imports. */
  importsOf(file: string): string[];
}

const MAX_FILES = 25;
const MAX_DISTANCE = 6;
/** Every class has such methods, and nothing calls them by name. */
const IMPLICIT = /^__(?!call__)\w+__$/;

/** Makes a function that finds flows, and shares its parsing between the alerts of a batch. */
export function flowFinder(
  { sources, files: allFiles }: Project,
  { changes }: Fix,
): (sink: Place, steps: Place[]) => Flow {
  const imports = [...sources].map(([file, text]) => ({ file, imported: importsOf(file, text, allFiles) }));
  const parsed = new Map<string, FunctionInfo[]>();
  const functionsIn = (file: string): FunctionInfo[] =>
    parsed.get(file) ?? (parsed.set(file, functionsOf(file, sources.get(file) ?? "")).get(file) as FunctionInfo[]);

  return (sink, steps) => {
    const found = new Set([sink, ...steps].map(({ file }) => file).filter((file) => sources.has(file)));
    for (const file of found) {
      for (const importer of imports.filter(({ imported }) => imported.includes(file))) found.add(importer.file);
      if (found.size >= MAX_FILES) break;
    }
    const files = [...found].slice(0, MAX_FILES);
    const functions = files.flatMap(functionsIn);
    const distances = distancesTo(sink, functions, sources.get(sink.file) ?? "");
    const calls = files.flatMap((file) =>
      (sources.get(file) ?? "").split("\n").flatMap((text, index) => {
        const names = (text.match(/[\w$]+/g) ?? []).filter((word) => distances.has(word) && word !== "default");
        const isDefinition = (name: string): boolean =>
          functions.some((info) => info.name === name && info.file === file && info.firstLine === index + 1);
        return names.some((name) => !isDefinition(name)) ? [{ file, line: index + 1, text }] : [];
      }),
    );
    const importsOfFile = (file: string): string[] => imports.find((each) => each.file === file)?.imported ?? [];
    const edits = changes.flatMap(({ basePath, hunks }) =>
      hunks.map(({ baseStart: line }) => ({ file: basePath ?? "", line })),
    );
    const changed = new Set(
      functions.filter((info) => edits.some((edit) => encloses(info, edit))).map(({ name }) => name),
    );
    return { files, changed, functions, distances, calls, importsOf: importsOfFile };
  };
}

/** Whether the project calls a function itself. One that it only hands to a router gets whatever that lets through. */
export function isCalled(name: string, { calls, functions }: Flow): boolean {
  const call = new RegExp(`\\b${name.replace(/\W/g, "")}\\((?!\\))`);
  const isInside = (place: Place): boolean => functions.some((info) => info.name === name && encloses(info, place));
  return name !== "" && calls.some((place) => call.test(place.text) && !isInside(place));
}

export function encloses({ file, firstLine, lastLine }: FunctionInfo, place: Place): boolean {
  return file === place.file && firstLine <= place.line && place.line <= lastLine;
}

function distancesTo(sink: Place, functions: FunctionInfo[], text: string): Map<string, number> {
  // A line outside any function, such as a pattern, is used through the name that it declares.
  const declared = /^\s*(?:export\s+)?(?:const|let|var)?\s*(?:[\w$]+\.)*([\w$]+)\s*(?::[^=]+)?=/.exec(
    text.split("\n")[sink.line - 1] ?? "",
  )?.[1];
  const around = functions.filter((info) => encloses(info, sink)).map(({ name }) => name);
  let frontier = around.length > 0 ? [...around, ...classAround(sink, text)] : declared ? [declared] : [];
  const distances = new Map<string, number>();
  for (let distance = 0; distance <= MAX_DISTANCE && frontier.length > 0; distance++) {
    for (const name of frontier) distances.set(name, distance);
    const called = frontier;
    frontier = functions
      .filter(({ name }) => !distances.has(name) && !IMPLICIT.test(name))
      .filter(({ words }) => called.some((callee) => words.has(callee)))
      .map(({ name }) => name);
  }
  return distances;
}

/** Many classes have a method of one name, so the line's own class is the nearest way to it. */
function classAround({ line }: Place, text: string): string[] {
  const outermost = text
    .split("\n")
    .slice(0, line)
    .findLast((written) => /^[a-z]/i.test(written));
  return /(?:\bclass |^func \(\w* ?\*?)(\w+)/.exec(outermost ?? "")?.slice(1) ?? [];
}
