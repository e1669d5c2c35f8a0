/** A list item, a table row or a paragraph, with its lines joined. */
export interface Passage {
  text: string;
  heading: string;
  line: number;
  lastLine: number;
}

const OPENS_ITEM = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ x]\]\s+)?|^\s*(?=\|)/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;

/** The prose of a Markdown file. Front matter, code blocks and comments are left out. */
export function passagesOf(lines: string[]): Passage[] {
  const passages: Passage[] = [];
  let heading = "";
  let closes: ((line: string) => boolean) | undefined;
  for (const [index, line] of lines.entries()) {
    const fence = FENCE.exec(line)?.[1];
    const last = passages.at(-1);
    if (closes) closes = closes(line) ? undefined : closes;
    else if (index === 0 && line.trim() === "---") closes = (next) => next.trim() === "---";
    else if (fence) closes = (next) => next.trim().startsWith(fence);
    else if (/^\s*<!--/.test(line)) closes = line.includes("-->") ? undefined : (next) => next.includes("-->");
    else if (/^\s*#+\s/.test(line)) heading = line.replace(/^\s*#+/, "").trim();
    else if (!/[\p{L}\d]/u.test(line)) continue;
    else if (last?.lastLine === index && !OPENS_ITEM.test(line)) {
      last.text += ` ${line.trim()}`;
      last.lastLine = index + 1;
    } else passages.push({ text: line.replace(OPENS_ITEM, "").trim(), heading, line: index + 1, lastLine: index + 1 });
  }
  // Text that is copied from a page brings no-break spaces, which Markdown shows as plain ones.
  return passages.map((passage) => ({ ...passage, text: passage.text.replaceAll("\u00A0", " ") }));
}

export function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?]\*{0,2})(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+(?=[A-Z*`])/);
}
