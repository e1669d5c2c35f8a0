import { runInNewContext } from "node:vm";
import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import { distinct } from "./text.ts";

/** A text that grows by repeating its middle. */
export interface Pump {
  prefix: string;
  pump: string;
  suffix: string;
}

const CANDIDATES = "a0 -._A/,:;=<>\"'\\\t*#@+%x";
const REPEATS_OFTEN = 8;

/** For each repetition in a pattern: the shortest way to it, what it repeats, and an ending that fails the match. */
export function pumpsOf(source: string, flags: string): Pump[] {
  const pattern = parsed(source, flags);
  if (!pattern) return [];
  const pumps: Pump[] = [];
  const visit = (node: AST.Node, prefix: string): void => {
    if (node.type === "Alternative") {
      node.elements.reduce((text, element) => (visit(element, text), text + (samplesOf(element)[0] ?? "")), prefix);
    } else if (node.type === "Quantifier") {
      if (node.max >= REPEATS_OFTEN)
        pumps.push(...pumpsAt(prefix, samplesOf(node.element).filter(Boolean).slice(0, 3)));
      visit(node.element, prefix);
    } else if ("alternatives" in node) {
      for (const alternative of node.alternatives) visit(alternative, prefix);
    }
  };
  visit(pattern, "");
  const foreign = /(^|[^\\])\.[*+]|\[\^/.test(source) ? ["!", "\n!\n"] : ["!"];
  return [
    ...distinct(pumps).flatMap((pump) => foreign.map((suffix) => ({ ...pump, suffix }))),
    ...distinct(pumps).flatMap((pump) => nativeEndings(pattern, flags, pump).map((suffix) => ({ ...pump, suffix }))),
  ];
}

function parsed(source: string, flags: string): AST.Pattern | undefined {
  try {
    // Python spells named groups, its anchors and inline flags differently.
    const portable = source.replaceAll("(?P<", "(?<").replace(/\\[AZz]|^\(\?[a-z]+\)/g, "");
    return new RegExpParser().parsePattern(portable, 0, portable.length, { unicode: flags.includes("u") });
  } catch {
    return undefined;
  }
}

/** The spaces and marks of punctuation that a pattern lets a text leave out. */
export function optionalMarksOf({ source, flags }: { source: string; flags: string }): string[] {
  const pattern = parsed(source, flags);
  const optional: string[][] = [];
  if (pattern)
    visitRegExpAST(pattern, {
      onQuantifierEnter: ({ min, element }) => min === 0 && optional.push(samplesOf(element)),
    });
  return optional.filter((texts) => texts.every((text) => /^[^\p{L}\d]$/u.test(text))).flat();
}

/** A few texts that match a pattern, which is written as `/source/flags`. */
export function textsMatching(written: string): string[] {
  try {
    const { alternatives } = new RegExpParser().parseLiteral(written).pattern;
    return distinct(alternatives.flatMap(samplesOf)).filter(Boolean).slice(0, 4);
  } catch {
    return [];
  }
}

/** For each group of a pattern that takes nearly any text: what has to stand before and after that text. */
export function framesOf({ source }: { source: string }): [before: string, after: string][] {
  const textOf = (elements: AST.Node[]): string => elements.map((element) => samplesOf(element)[0] ?? "").join("");
  try {
    return new RegExpParser()
      .parsePattern(source)
      .alternatives.flatMap(({ elements }) =>
        elements.flatMap((element, at): [string, string][] =>
          /^\((\.|\[\^.*\])[*+]\??\)$/.test(element.raw)
            ? [[textOf(elements.slice(0, at)), textOf(elements.slice(at + 1))]]
            : [],
        ),
      );
  } catch {
    return [];
  }
}

/** Endings that fail the match with the pattern's own characters, and so get past a check of the characters alone. */
function nativeEndings({ raw }: AST.Pattern, flags: string, { prefix, pump }: Pump): string[] {
  const own = distinct(
    raw
      .replace(/\\[bBdDwWS]|\w-\w|\(\?[:=!<]+|[[\]()*+?^$|{}\\]/g, "")
      .replaceAll("\\s", " ")
      .match(/\W|_/g) ?? [],
  );
  const texts = [...own.flatMap((character) => [character, character + character]), "a", "0"];
  const context = { source: raw, flags: flags.replace(/[gy]/g, ""), start: prefix + pump, texts };
  try {
    // The fix's own pattern may be as slow as it likes, even on a short text.
    const failing: unknown = runInNewContext(
      "texts.filter((text) => !new RegExp(source, flags).test(start + text))",
      context,
      { timeout: 500 },
    );
    return [...(failing as string[])].slice(0, 2);
  } catch {
    return [];
  }
}

function pumpsAt(prefix: string, samples: string[]): Pump[] {
  // An unanchored pattern starts again at every copy of its own beginning.
  const restarts = prefix
    ? [prefix, prefix + (samples[0] ?? "")].map((pump) => ({ prefix: "", pump, suffix: "" }))
    : [];
  // A leading letter keeps a run of white space from being trimmed away.
  const lead = (pump: string): string => prefix || (pump.trim() ? "" : "a");
  return [...samples.map((pump) => ({ prefix: lead(pump), pump, suffix: "" })), ...restarts];
}

/** A few texts that a node matches, the shortest first. */
function samplesOf(node: AST.Node): string[] {
  switch (node.type) {
    case "Character":
      return [String.fromCodePoint(node.value)];
    case "CharacterClass":
    case "CharacterSet":
    case "ExpressionCharacterClass": {
      const matcher = new RegExp(node.raw, /\\p/i.test(node.raw) ? "u" : "");
      return Array.from(CANDIDATES + membersOf(node))
        .filter((character) => matcher.test(character))
        .slice(0, 3);
    }
    case "Quantifier": {
      const once = samplesOf(node.element).map((text) => text.repeat(Math.min(Math.max(node.min, 1), 64)));
      return node.min === 0 ? ["", ...once] : once;
    }
    case "Alternative": {
      const parts = node.elements.map(samplesOf);
      return distinct([0, 1, 2].map((choice) => parts.map((texts) => texts[choice] ?? texts.at(-1) ?? "").join("")));
    }
    case "Group":
    case "CapturingGroup": {
      const choices = node.alternatives.map(samplesOf);
      return distinct([0, 1].flatMap((choice) => choices.flatMap((texts) => texts[choice] ?? []))).slice(0, 5);
    }
    default:
      return [""];
  }
}

function membersOf(node: AST.Node): string {
  if (node.type === "CharacterClass") return node.elements.map(membersOf).join("");
  if (node.type === "CharacterClassRange") return membersOf(node.min);
  return node.type === "Character" ? String.fromCodePoint(node.value) : "";
}
