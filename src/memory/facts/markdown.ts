/** A list item, a table row or a paragraph, with its lines joined. */
export interface Passage {
  text: string;
  heading: string;
  /** The line that leads into its list with a colon, or its table's header. */
  lead: string;
  line: number;
  lastLine: number;
}

const OPENS_ITEM = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ x]\]\s+)?|^\s*(?=\|)/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;

/** The prose of a Markdown file. Front matter, code blocks and comments are left out. */
export function passagesOf(lines: string[]): Passage[] {
  const passages: Passage[] = [];
  let heading = "";
  /** The passages since the heading that a later one may stand under, outermost first. */
  let above: { passage: Passage; depth: number }[] = [];
  let closes: ((line: string) => boolean) | undefined;
  for (const [index, line] of lines.entries()) {
    const fence = FENCE.exec(line)?.[1];
    const last = passages.at(-1);
    if (closes) closes = closes(line) ? undefined : closes;
    else if (index === 0 && line.trim() === "---") closes = (next) => next.trim() === "---";
    else if (fence) closes = (next) => next.trim().startsWith(fence);
    else if (/^\s*<!--/.test(line)) closes = line.includes("-->") ? undefined : (next) => next.includes("-->");
    else if (/^\s*#+\s/.test(line)) [heading, above] = [line.replace(/^\s*#+/, "").trim(), []];
    else if (!/[\p{L}\d]/u.test(line)) continue;
    else if (last?.lastLine === index && !OPENS_ITEM.test(line)) {
      last.text += ` ${line.trim()}`;
      last.lastLine = index + 1;
    } else {
      const depth = depthOf(line, lines[index - 1] ?? "");
      above = above.filter((outer) => outer.depth < depth);
      const parent = above.at(-1)?.passage.text ?? "";
      const lead = /^\||:\**$/.test(parent) ? parent : "";
      const passage = {
        text: line.replace(OPENS_ITEM, "").trim(),
        heading,
        lead,
        line: index + 1,
        lastLine: index + 1,
      };
      passages.push(passage);
      above.push({ passage, depth });
    }
  }
  // Text that is copied from a page brings no-break spaces, which Markdown shows as plain ones.
  return passages.map((passage) => ({ ...passage, text: passage.text.replaceAll("\u00A0", " ") }));
}

/** A paragraph stands above the items of a list, an item above those that are indented more, and a header above its rows. */
function depthOf(line: string, before: string): number {
  if (/^\s*\|/.test(line)) return /^\s*\|/.test(before) ? 1 : 0;
  return OPENS_ITEM.test(line) ? line.search(/\S/) + 1 : 0;
}

export function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?]\*{0,2})(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+(?=[A-Z*`])/);
}
