import { linesOf, oneLine } from "./plain-text.ts";

/** Words that GitHub would turn into a mention, a reference or a link, which no backslash prevents. */
const ACTIVE_WORD = /@\w|#\d|\bGH-\d|:\/\/|\bwww\.|(^|\W):[\w+-]+:/i;

/** Users' text as Markdown that shows exactly that text, in a paragraph, a list item or a table cell. */
export function text(raw: string): string {
  return oneLine(raw)
    .trim()
    .split(" ")
    .map((word) => (ACTIVE_WORD.test(word) ? code(word) : word.replace(/[\\`*_[\]<>|~&$#]/g, "\\$&")))
    .join(" ")
    .replace(/^(?:(\d+)(?=[.)]( |$))|(?=[-+=]))/, "$1\\");
}

export function code(raw: string): string {
  const content = oneLine(raw);
  if (content === "") return "";
  // Whether a bar in a code span ends a table cell differs between renderers. An entity never does.
  if (content.includes("|"))
    return `<code>${content.replace(/[^\p{L}\p{N} ]/gu, (mark) => `&#${mark.codePointAt(0)};`)}</code>`;
  const fence = fenceFor(content, 1);
  const padding = /^[` ]|[` ]$/.test(content) ? " " : "";
  return fence + padding + content + padding + fence;
}

export function codeBlock(raw: string): string {
  const fence = fenceFor(raw, 3);
  return [`${fence}text`, ...linesOf(raw), fence].join("\n");
}

/** The cells are Markdown already. */
export function table(header: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function list(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

/** Joins what is not empty. */
export function blocks(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** The summary is Fixtrial's own text. */
export function folded(summary: string, body: string): string {
  return body && blocks(`<details><summary>${summary}</summary>`, body, "</details>");
}

function fenceFor(content: string, least: number): string {
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}
