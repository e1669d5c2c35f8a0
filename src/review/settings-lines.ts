import type { Source } from "../syntax/source.ts";
import type { ChangedFile, ChangedLine } from "./changed-files.ts";
import { withoutCopies } from "./multiset.ts";

/** A changed line of a settings file, in any of YAML, TOML, INI, JSON, XML or JavaScript. */
export interface SettingLine extends ChangedLine {
  /** The section and the keys that the line sits under, then the line itself. */
  path: string;
}

/** The lines that change a setting, leaving out comments and lines that are only moved or reformatted. */
export function changedSettingsOf(file: ChangedFile): { added: SettingLine[]; removed: SettingLine[] } {
  const added = settingsAmong(file.added, file.head);
  const removed = settingsAmong(file.removed, file.base);
  return { added: withoutCopies(added, removed, bare), removed: withoutCopies(removed, added, bare) };
}

function settingsAmong(lines: ChangedLine[], source: Source | undefined): SettingLine[] {
  return lines
    .filter(({ text }) => /\w|\*/.test(withoutComment(text)))
    .map((line) => ({ ...line, text: withoutComment(line.text), path: pathTo(source?.lines ?? [], line.line) }));
}

function bare({ path }: SettingLine): string {
  return path.replace(/[\s,"']/g, "");
}

function withoutComment(text: string): string {
  return text.replace(/(^|\s)(#|\/\/|<!--).*/, "");
}

const MAX_LINES_ABOVE = 500;

function pathTo(lines: string[], line: number): string {
  // YAML lets a list item stand at the depth of its key.
  const depthOf = (text: string): number => /^\s*(- )?/.exec(text)?.[0].length ?? 0;
  const own = lines[line - 1] ?? "";
  const path = [withoutComment(own).trim()];
  let depth = depthOf(own);
  for (const above of lines
    .slice(Math.max(0, line - MAX_LINES_ABOVE), line - 1)
    .map(withoutComment)
    .reverse()) {
    if (/^\[[\w.:-]+\]\s*$/.test(above)) return [above.trim(), ...path].join(" ");
    if (above.trim() === "" || depthOf(above) >= depth) continue;
    path.unshift(above.trim());
    depth = depthOf(above);
  }
  return path.join(" ");
}
