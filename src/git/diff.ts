import type { FileChange, Hunk } from "../model/fix.ts";
import { languageOf } from "../model/language.ts";
import { isBinary, type ObjectStore, SUBMODULE, SYMLINK } from "./snapshot.ts";

/** `--text` overrules attributes, with which a fix could hide its own lines. */
const OPTIONS = `-r -z --raw --no-abbrev --patch --unified=0 --inter-hunk-context=0 --find-renames -l5000 --text
  --diff-algorithm=histogram --indent-heuristic --no-ext-diff --no-textconv --no-color --submodule=short
  --ignore-submodules=none`.split(/\s+/);

const RAW_RECORD = /:(\d+) (\d+) (\w+) (\w+) (?:R\d*\0([^\0]*)|([ADMT])\d*)\0([^\0]*)\0/gy;
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** What changed between two commits. Lines come without their line ends. */
export async function diffCommits(store: ObjectStore, base: string, head: string): Promise<FileChange[]> {
  const output = await store.git(["diff-tree", ...OPTIONS, base, head, "--"]);
  const records = [...output.matchAll(RAW_RECORD)];
  const patchStart = records.reduce((length, [record]) => length + record.length, 0) + 1;
  const sections = `\n${output.slice(patchStart)}`.split("\ndiff --git ").slice(1).values();

  return Promise.all(
    records.map(async ([, baseMode = "", headMode = "", baseId = "", headId = "", renamedFrom, status, path = ""]) => {
      const hunks = hunksOf(sections.next().value ?? "");
      // A change of type is printed as a deletion followed by an addition.
      if (status === "T") hunks.push(...hunksOf(sections.next().value ?? ""));
      const type = await (status === "D"
        ? typeOf(store, path, baseMode, baseId)
        : typeOf(store, path, headMode, headId));
      return {
        basePath: status === "A" ? null : (renamedFrom ?? path),
        headPath: status === "D" ? null : path,
        type,
        hunks: type === "binary" ? [] : hunks,
      };
    }),
  );
}

async function typeOf(store: ObjectStore, path: string, mode: string, id: string): Promise<FileChange["type"]> {
  if (mode === SYMLINK) return "symlink";
  if (mode === SUBMODULE) return "submodule";
  // Source code still runs with a NUL in a comment, so it is always reviewed as text.
  return !languageOf(path) && isBinary(await store.blob(id)) ? "binary" : "text";
}

function hunksOf(section: string): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of section.split("\n")) {
    const header = HUNK_HEADER.exec(line);
    if (header) {
      hunks.push({
        baseStart: startOf(header[1], header[2]),
        headStart: startOf(header[3], header[4]),
        removed: [],
        added: [],
      });
    } else if (line.startsWith("-") || line.startsWith("+")) {
      hunks.at(-1)?.[line.startsWith("-") ? "removed" : "added"].push(line.slice(1).replace(/^\uFEFF|\r$/g, ""));
    }
  }
  return hunks;
}

/** Git numbers an empty run by the line before it. */
function startOf(start: string | undefined, count: string | undefined): number {
  return Number(start) + (count === "0" ? 1 : 0);
}
