// "Avoid raw HTML, and sanitize it where you cannot."
import { counted } from "../../model/wording.ts";
import { placeOf } from "../../review/conventions/coverage.ts";
import { isTemplate } from "../../review/file-kinds.ts";
import { sinksIn } from "../../review/flow/sinks.ts";
import { domXss } from "../../weaknesses/dom-xss.ts";
import { xss } from "../../weaknesses/xss.ts";
import { FORBIDS } from "../facts/clauses.ts";
import { blankSurvey, type Check, linesMatching, placeIn } from "./check.ts";

const SPEAKS_OF_RAW = /\b(raw|unsafe|unsanitized|unescaped|untrusted) html\b|\bhtml injection/i;
const SANITIZES = /^\W*(always )?(saniti[sz]e|escape)\b/i;
/** How components and templates switch their escaping off. */
const UNESCAPED =
  /dangerouslySetInnerHTML|v-html|\{@html|\[innerHTML\]|bypassSecurityTrust|\|\s*(safe|raw)\b|autoescape\W+(false|off)|<%-|\{\{\{|!\{|mark_safe|\bMarkup\(|template\.HTML\(|unsafe_allow_html|rehype-raw/i;

export const rawHtml: Check = {
  covers: /saniti|escap|xss|injection/i,
  async survey({ text, topic, own }) {
    const isAboutRaw = (words: string): boolean => SPEAKS_OF_RAW.test(words) || UNESCAPED.test(words);
    const isConditional = /user|untrusted|saniti/i.test(text) || SPEAKS_OF_RAW.test(text);
    if (!(FORBIDS.test(text) && isAboutRaw(text) && isConditional) && !(SANITIZES.test(text) && isAboutRaw(topic)))
      return undefined;
    const { read } = await own.texts();
    const sinks = own.sources.flatMap((source) => [
      ...sinksIn(source, domXss),
      ...sinksIn(source, xss).filter(({ isComposed }) => isComposed),
    ]);
    const inPages = linesMatching(
      read.filter(({ file }) => isTemplate(file)),
      /\.(inner|outer)HTML\b/,
    );
    const unclear = [...linesMatching(read, UNESCAPED), ...inPages].map(placeOf);
    const support = `None of ${counted(read.length, "file")} writes markup without its framework's escaping.`;
    return {
      ...blankSurvey(),
      unclear: [...unclear, ...sinks.map((site) => placeIn(site.source, site))],
      read: Array.from(text.matchAll(/`([^`]+)`/g), ([, code = ""]) => code).filter((code) => UNESCAPED.test(code)),
      support: own.isAllParsed ? support : undefined,
    };
  },
};
