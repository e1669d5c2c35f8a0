import { citationsIn, citationsListed, type Fact } from "./fact.ts";

const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+/;
const LABELLED = /^\**(fact|subject|reason|citations?|agent|model)\**:\**\s*(.*)/i;

/** One fact a line. A line that is indented further, or labelled as a part of one, belongs to a neighbour. */
export function factsInPastedText(file: string, lines: string[]): Fact[] {
  const facts: Fact[] = [];
  let heading = "";
  let indent = Infinity;
  for (const [index, raw] of lines.entries()) {
    const line = raw.replace(BULLET, "").trim();
    const [, label = "", value = line] = LABELLED.exec(line) ?? [];
    const last = facts.at(-1);
    const isAttached = last?.source.lastLine === index;
    if (line === "") continue;
    if (/^#+ /.test(line) || /^subject/i.test(label)) {
      if (label && isAttached && last.context === "") last.context = value;
      else heading = value;
    } else if (last && label && !/^fact/i.test(label)) {
      if (/^citation/i.test(label)) last.citations.push(...citationsListed(value));
      else if (/^reason/i.test(label)) last.context += ` ${value}`;
      last.source.lastLine = index + 1;
    } else if (isAttached && !label && !BULLET.test(raw) && raw.search(/\S/) > indent) {
      last.text += ` ${line}`;
      last.citations.push(...citationsIn(line));
      last.source.lastLine = index + 1;
    } else {
      const source = { file, line: index + 1, lastLine: index + 1 };
      facts.push({ text: value, context: heading, citations: citationsIn(value), scope: [], keptIn: "store", source });
      indent = raw.search(/\S/);
      if (!heading.startsWith("#")) heading = "";
    }
  }
  return facts;
}
