import { parsePatch } from "diff";
import type { Place } from "../model/alert.ts";

/** A line of a patch. It has no number on the side where it does not exist. */
export interface PatchLine {
  base: number | null;
  head: number | null;
  text: string;
}

export interface PatchedFile {
  base: string | null;
  head: string | null;
  hunks: PatchLine[][];
}

/** A record's patch, line by line. One that masking has made unreadable shows as no files. */
export function patchedFiles(patch: string): PatchedFile[] {
  try {
    return parsePatch(patch)
      .filter(({ oldFileName, newFileName }) => oldFileName ?? newFileName)
      .map(({ oldFileName, newFileName, hunks }) => ({
        base: pathOf(oldFileName),
        head: pathOf(newFileName),
        hunks: hunks.map(({ lines, oldStart, newStart }) => numbered(lines, oldStart, newStart)),
      }));
  } catch {
    return [];
  }
}

function pathOf(name: string | undefined): string | null {
  return name === undefined || name === "/dev/null" ? null : name.replace(/^[ab]\//, "");
}

function numbered(lines: string[], base: number, head: number): PatchLine[] {
  return lines
    .filter((line) => !line.startsWith("\\"))
    .map((line) => ({
      base: line.startsWith("+") ? null : base++,
      head: line.startsWith("-") ? null : head++,
      text: line.slice(1),
    }));
}

/** Where a line of base is on head. A line that the fix removed is placed at what follows it. */
export function placeOnHead(files: PatchedFile[], { file, line }: Place): Place {
  const patched = files.find(({ base }) => base === file);
  if (!patched?.head) return { file, line };
  let shift = 0;
  for (const { base, head } of patched.hunks.flat()) {
    if (base !== null && base >= line) return { file: patched.head, line: Math.max(1, line + shift) };
    shift += Number(base === null) - Number(head === null);
  }
  return { file: patched.head, line: line + shift };
}
