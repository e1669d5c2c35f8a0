// "Never use `eval()` or `shell=True`."
import { escapeRegExp } from "../../model/patterns.ts";
import { counted } from "../../model/wording.ts";
import { isTemplate } from "../../review/file-kinds.ts";
import { all } from "../../syntax/outline.ts";
import type { Source } from "../../syntax/source.ts";
import { codeOf } from "../../syntax/tokens.ts";
import { isPath } from "../facts/references.ts";
import { blankSurvey, type Check, placeIn } from "./check.ts";

const CODE = "(?:`[^`]+`|[\\w.]+\\(\\)|\\w+=\\w+)";
const BAN = new RegExp(
  `(?:^\\W*|[:,—–-] )(?:never|(?:do|must|should) not|no|don['’]t|avoid) (?:(?:use|using|call|calling|pass|set) )?(${CODE}(?:(?:,? (?:or|and) |, | ?/ ?)${CODE})*)(.*)`,
  "i",
);
/** After the code comes nothing, or only the reason or what to use instead. Any other words are a condition. */
const OUTRIGHT = /^\W*$|^\s*([—–(:-]|, (use|prefer)\b|anywhere\b)/;

export const forbiddenCode: Check = {
  covers: /injection|xss/i,
  async survey({ text, own }) {
    const [, list = "", rest = ""] = BAN.exec(text) ?? [];
    const banned = (list.match(new RegExp(CODE, "g")) ?? []).map((code) => code.replaceAll("`", ""));
    // A command or a file is not written in the code.
    if (banned.length === 0 || banned.some((code) => isPath(code) || /^-|\*|\w -?-?\w+ |^(?!new )\w+ [\w-]/.test(code)))
      return undefined;
    const { read: sources, unread } = await own.texts();
    const survey = blankSurvey();
    for (const code of banned) {
      for (const source of sources) {
        for (const { line, isCertain } of occurrences(source, code)) {
          const place = placeIn(source, { line });
          if (isCertain && OUTRIGHT.test(rest)) survey.breaches.push({ ...place, detail: `uses ${code}` });
          else survey.unclear.push(place);
        }
        // The arguments in a ban are an example, so a call with others may be meant too.
        const callee = /^[^(]+\((?=[^)])/.exec(code)?.[0];
        if (callee) survey.unclear.push(...occurrences(source, `${callee})`).map((call) => placeIn(source, call)));
      }
    }
    const support = `${banned.join(", ")} is nowhere in the code of ${counted(sources.length, "file")}.`;
    return { ...survey, read: banned, support: sources.length > 0 && unread.length === 0 ? support : undefined };
  },
};

function occurrences(source: Source, code: string): { line: number; isCertain: boolean }[] {
  // `eval()`, `{@html}` and `<script>` stand for all that begins so.
  const start = code.replace(/(\.{3}|…)?[)}>]$/, "");
  const tokens = start.match(/[\w$]+|\S/g) ?? [];
  const [before, after] = [/^[\w$]/.test(start) ? "(?<![\\w$])" : "", /[\w$]$/.test(start) ? "(?![\\w$])" : ""];
  const pattern = new RegExp(before + tokens.map(escapeRegExp).join("\\s*") + after, "g");
  if (source.text.search(pattern) < 0) return [];
  const text = codeOf(source);
  return [...text.matchAll(pattern)].flatMap(({ index, 0: found }) => {
    const literal = all(source, "literals").findLast(
      ({ start: from, end }) => from < index && index + found.length < end,
    );
    if (literal && !literal.node.text().includes("{") && code.endsWith(")")) return [];
    // `pattern.exec(` is another function than `exec(`.
    const isMethod =
      text[index - 1] === "." && !code.includes(".") && /^[\w$]+\s*\(/.test(text.slice(index, index + 200));
    const line = text.slice(0, index).split("\n").length;
    const isMarkup = isTemplate(source.file) && !/<!--|\{#|^\s*(\/\/|\*)/.test(source.lines[line - 1] ?? "");
    return { line, isCertain: !literal && !isMethod && (source.language !== undefined || isMarkup) };
  });
}
