import type { Snapshot } from "../../../model/fix.ts";
import { textOf, textsOf } from "../../../ecosystems/files.ts";
import { isFromIndex, nameOf, pipFile } from "./requirements.ts";

/** What base's `tox.ini` and workflows install for the tests, beyond its manifests. */
export async function testRequirementsOf(
  base: Snapshot,
  directory: string,
): Promise<{ packages: string[]; extras: string[] }> {
  const tox = /^\[testenv\]([^]*?)(?=^\[|(?![^]))/m.exec(await textOf(base, directory, "tox.ini"))?.[1] ?? "";
  const listed = (key: string): string[] =>
    (new RegExp(`^${key} *=(.*(?:\\r?\\n[ \\t]+.*)*)`, "m").exec(tox)?.[1] ?? "")
      .split("\n")
      .map((line) => line.replace(/#.*|\{toxinidir\}\//g, "").trim());
  const included = listed("deps").flatMap((line) => /^-r *(\S+)$/.exec(line)?.[1] ?? []);

  const workflows = await textsOf(base, /^\.github\/workflows\/[^/]+\.ya?ml$/);
  const installs = [...workflows.matchAll(/\bpip3? install ([^\n;&|#]*)/g)].map(([, words = ""]) =>
    words.replace(/["']/g, ""),
  );
  // Only a command that is nothing but names: an option could say that they come from another index.
  const beside = installs
    .map((words) =>
      words
        .replace(/(^| )(-U|--upgrade|-q|-r +\S+|(-e +)?\.\S*)(?= |$)/g, "")
        .trim()
        .split(/\s+/),
    )
    .filter((words) => words.some((word) => word.startsWith("pytest")) && words.every(isFromIndex));
  const extras = [...listed("extras"), ...installs.flatMap((words) => /\.\[(.*?)\]/.exec(words)?.[1] ?? [])];
  return {
    packages: [
      ...listed("deps").filter(isFromIndex),
      ...(await Promise.all(included.map((file) => pipFile(base, directory, file)))).flat(),
      ...beside.flat(),
    ],
    extras: extras
      .filter((line) => !line.includes(":"))
      .flatMap((line) => line.split(/[, ]+/))
      .map(nameOf),
  };
}
