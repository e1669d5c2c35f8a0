import { probesIn } from "../../languages/probes.ts";
import type { Alert, Place } from "../../model/alert.ts";
import type { Fix } from "../../model/fix.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import { all } from "../../syntax/outline.ts";
import { kindOf } from "../../syntax/parse.ts";
import { sourceOf } from "../../syntax/source.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import type { Scene } from "../../weaknesses/probing.ts";
import { variablesRead } from "./environment.ts";
import { encloses, type Flow } from "./flow.ts";
import { quotedStrings } from "../../syntax/literals.ts";
import type { Project } from "./project.ts";

const MAX_CONSTANTS = 150;
const MAX_PATTERNS = 12;
/** Not the settings that build tools and frameworks keep in XML. */
const SAMPLE_DOCUMENT = /^(?!.*(-INF\/|logback|log4j|checkstyle|spotbugs|context|config|settings)).*\.xml$/i;
const KEYWORD =
  /^(const|let|var|function|return|if|else|for|of|in|new|throw|try|catch|await|async|import|export|from|this|true|false|null|typeof|class|def|require|module|exports)$/;

/** Text of the code, most telling first: the alert's line, what the fix adds, then the rest by distance from the line. */
export function sceneOf(mark: string, alert: Alert, sink: Place, fix: Fix, project: Project, flow: Flow): Scene {
  const lines = (project.sources.get(sink.file) ?? "").split("\n");
  const line = lines[sink.line - 1] ?? "";
  const changes = fix.changes.filter(
    ({ headPath }) =>
      headPath &&
      !isTestFile(headPath) &&
      /\.(json|ya?ml|env|properties)$|^$/.test(languageOf(headPath) ? "" : headPath),
  );
  const isNear = (file: string | null): number => Number(flow.files.includes(file ?? ""));
  const added = changes
    .toSorted((a, b) => isNear(b.basePath) - isNear(a.basePath))
    .map(({ hunks }) =>
      hunks
        .flatMap((hunk) => hunk.added)
        .slice(0, 300)
        .join("\n"),
    );
  const nearby = lines
    .map((text, index) => ({ text, away: Math.abs(index + 1 - sink.line) }))
    .sort((a, b) => a.away - b.away)
    .slice(0, 400);
  const others = flow.files.slice(1, 5).map((file) => (project.sources.get(file) ?? "").slice(0, 20_000));
  const texts = [line, ...added.slice(0, 6), nearby.map(({ text }) => text).join("\n"), ...others];
  const code = texts.map((text) => text.replace(/^\s*(\/\/|\/?\*|#|import\b|from\b).*$|require\([^)]*\)/gm, ""));

  const known = variablesIn(lines);
  const withPatterns = [code[0] ?? "", ...changedFunctions(sink.file, lines, fix, flow), ...code];
  const patterns = distinct(withPatterns.flatMap((text) => patternsIn(sink.file, text)));
  return {
    mark,
    alert,
    language: languageOf(sink.file),
    own: probesIn(languageOf(sink.file)),
    line,
    code: lines.join("\n"),
    added: added.join("\n"),
    removed: changes.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.removed)).join("\n"),
    addedAtLine: replacementOf(sink, fix) ?? line,
    newVariables: variablesIn(added).filter((name) => !known.includes(name)),
    addresses: project.addresses,
    manual: [...project.docs.values()].join("\n"),
    documents: [...project.data].filter(([file]) => SAMPLE_DOCUMENT.test(file)).map(([, text]) => text),
    constants: distinct(code.flatMap((text) => quotedStrings(text).map((found) => found.text)))
      .filter((text) => text !== "" && text.length <= 100)
      .slice(0, MAX_CONSTANTS),
    patterns: withoutNeighbours(patterns, line, lines).slice(0, MAX_PATTERNS),
    words: distinct(code.slice(0, 8).flatMap((text) => text.match(/(?<![\w$.])[A-Za-z_$][\w$]*/g) ?? [])).filter(
      (word) => !KEYWORD.test(word),
    ),
  };
}

/** The functions of a file that the fix changes, after it and before. A hunk may hold only a part of a pattern. */
function changedFunctions(file: string, lines: string[], { changes }: Fix, { functions }: Flow): string[] {
  const hunks = changes.find(({ basePath }) => basePath === file)?.hunks ?? [];
  const around = hunks.flatMap(
    ({ baseStart: line }) => functions.findLast((info) => encloses(info, { file, line })) ?? [],
  );
  return [...new Set(around)].flatMap(({ firstLine, lastLine }) => {
    const before = lines.slice(firstLine - 1, lastLine);
    const after = hunks
      .filter(({ baseStart }) => firstLine <= baseStart && baseStart <= lastLine)
      .reduceRight(
        (text, { baseStart, removed, added }) => text.toSpliced(baseStart - firstLine, removed.length, ...added),
        before,
      );
    return [after.join("\n"), before.join("\n")];
  });
}

function variablesIn(code: string[]): string[] {
  return variablesRead(new Map([["", code.join("\n")]])).map(({ name }) => name);
}

function replacementOf({ file, line }: Place, { changes }: Fix): string | undefined {
  const hunks = changes.find(({ basePath }) => basePath === file)?.hunks;
  const hunk = hunks?.find(({ baseStart, removed }) => baseStart <= line && line < baseStart + removed.length);
  if (!hunk) return undefined;
  return hunk.added.length === hunk.removed.length ? hunk.added[line - hunk.baseStart] : hunk.added.join("\n");
}

/** An alert on one pattern of a table is about that pattern and what the fix makes of it, however slow the others are. */
function withoutNeighbours(patterns: Scene["patterns"], line: string, lines: string[]): Scene["patterns"] {
  const isRow = /^\s*[([]?r["'].*,\s*(#.*)?$/.test(line);
  return patterns.filter(({ source }) => !isRow || line.includes(source) || !lines.some((row) => row.includes(source)));
}

function patternsIn(file: string, code: string): Scene["patterns"] {
  const written = all(sourceOf(file, code), "literals").flatMap(({ node }) => (kindOf(node) === "regex" ? node : []));
  const quoted = quotedStrings(code).filter(
    ({ index, raw }) =>
      raw ||
      /(RegExp|\bre\.\w+|[cC]ompile|matches|pattern['"]?\s*:)\s*\(?\s*$/.test(
        code.slice(Math.max(0, index - 30), index),
      ),
  );
  return [
    ...written.map((node) => ({
      source: node.field("pattern")?.text() ?? "",
      flags: node.field("flags")?.text() ?? "",
    })),
    ...quoted.map(({ text }) => ({ source: asRegExpSource(text), flags: "" })),
  ];
}

/** Python and Java write names, anchors and flags in their own ways, and may lay a pattern out over several lines. */
function asRegExpSource(pattern: string): string {
  const compact = pattern.includes("\n") ? pattern.replace(/(\\[^]|\[(?:\\.|[^\]])*\])|\s+|#.*/g, "$1") : pattern;
  return compact
    .replace(/\(\?P<\w+>/g, "(")
    .replace(/\(\?[aiLmsux]+\)|\(\?P=\w+\)/g, "")
    .replace(/\\[^]/g, (escape) => ({ "\\A": "^", "\\Z": "$", "\\z": "$" })[escape] ?? escape);
}
