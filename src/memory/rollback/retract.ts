import { escapeRegExp } from "../../model/patterns.ts";
import { definitionsNamed } from "../../review/conventions/helpers.ts";
import type { Codebase } from "../../review/flow/codebase.ts";
import type { Fact } from "../facts/fact.ts";
import { sentencesOf } from "../facts/markdown.ts";
import { helpersIn, lastName } from "../facts/names.ts";

/** What goes from a passage that depends on bad helpers. Null when a sentence also teaches a good one, and needs a person. */
export function doomedIn(fact: Fact, bad: string[], codebase: Codebase): "all" | string[] | null {
  if (fact.adopted) return "all";
  const sentences = sentencesOf(fact.text);
  const isBad = (name: string): boolean => bad.includes(name) || bad.includes(lastName(name));
  const doomed = sentences.filter((sentence) => helpersIn(sentence).some(isBad));
  const isMixed = doomed
    .flatMap(helpersIn)
    .some((name) => !isBad(name) && definitionsNamed(codebase, lastName(name)).length > 0);
  if (isMixed || doomed.length === 0) return null;
  return doomed.length === sentences.length || fact.text.startsWith("|") ? "all" : doomed;
}

/** A file's lines without what is doomed. Every other byte stays. */
export function without(lines: string[], cuts: { fact: Fact; doomed: "all" | string[] }[]): string[] {
  const left = [...lines];
  for (const { fact, doomed } of cuts.toSorted((a, b) => b.fact.source.line - a.fact.source.line)) {
    const { line, lastLine } = fact.source;
    // The blank line that set a passage apart goes with it.
    const isApart = doomed === "all" && left[line - 2]?.trim() === "" && left[lastLine]?.trim() === "";
    const from = line - (isApart ? 2 : 1);
    const kept = doomed === "all" ? [] : doomed.reduce(cut, left.slice(from, lastLine).join("\n")).split("\n");
    left.splice(from, lastLine - from, ...kept);
  }
  return left;
}

function cut(text: string, sentence: string): string {
  const words = sentence.split(/\s+/).map(escapeRegExp);
  const pattern = words.join("\\s+");
  return text.replace(new RegExp(`${pattern}\\s+(?=\\S)|\\s*${pattern}`), "");
}
