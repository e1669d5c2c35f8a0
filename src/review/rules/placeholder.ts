import { vocabularyOf } from "../../languages/vocabularies.ts";
import { isTestFile } from "../../model/language.ts";
import { all, holds, type Span } from "../../syntax/outline.ts";
import type { Source } from "../../syntax/source.ts";
import { codeOf, wordsOf } from "../../syntax/tokens.ts";
import type { ChangedFile } from "../changed-files.ts";
import { isGenerated } from "../file-kinds.ts";
import type { Rule, Sighting } from "./rule.ts";

const FILL_IN = [
  /\b(replace|change|update|adjust|customi[sz]e|modify|set)\b.{0,60}\b(your|actual (domain|host|path|dir|folder|value|url))/i,
  /\b(change|update|adjust|customi[sz]e|modify)\b.{0,60}\bas (needed|appropriate|necessary|required)/i,
  /\b(add|put|insert|list|define|specify) (your|(\w+ ){0,4}(here|as needed)\b)/i,
  /\bfill (this |these |me )?in\b(?! (the|missing|default))|\b(TODO|FIXME)\b.{0,40}\b(replace|configure|real|actual|implement)\b/i,
];
const STAND_IN = /^(<[A-Z_ -]{6,}>|(YOUR|your)[_-][\w-]+|(CHANGE|REPLACE)[_-]?ME|changeme)$|\/path\/to\//;
const HOST = /^(?:(?:https?|wss?):\/\/)?\.?((?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|co|app|example))(?:[:/]|$)/;
/** Names of XML features and schemas, which are never contacted. */
const IDENTIFIER_HOST = /(^|\.)(apache\.org|xml\.org|w3\.org|sun\.com|oracle\.com|json-schema\.org)$/;
const PARSES_URL = /^(URL(\.canParse|\.parse)?|(\w+\.)*(urljoin|URL)|url\.(resolve|Parse)|URI(\.create)?)$/;
const READS_URL_PART = /\.(origin|host(name)?|pathname|netloc|Host|getHost)\b/;
const IMPORTS = /^\s*(import|from)\b|\brequire\(|^\s*(\w+ )?"[\w.-]+\/[\w./-]+"$/;
/** What stands before a string that is compared, or that names a variable, a key or a prefix. */
const NOT_A_PATH = /(typeof .*|==.?|\w\[|\.get\(|environ(\.get)?.|[gG]etenv\(|getProperty\(|mkdtemp\w*\(.*)\s*$/;
const ROOT_NAME = /(root|dir|directory|folder|base_?path)$/i;

/** A value that is sound only if the repository knows it. */
interface Claim extends Sighting {
  needle: string;
}

export const placeholder: Rule = {
  id: "placeholder",
  rationale:
    "A fixer that does not know the real hosts or folders makes some up, and the result refuses every real input. Hosts and root folders that nothing on base mentions count, as do comments that ask for a value to be filled in. A base URL that serves only to parse another does not.",
  remedy: "Put in the values that the product really uses.",
  consequence: "needs_review",
  async check({ fix, files }) {
    const code = files.filter(({ path, head }) => head?.language && !isTestFile(path) && !isGenerated(path));
    const claims = code
      .flatMap(claimsIn)
      .filter(({ needle }) => !files.some(({ base }) => base?.text.includes(needle)));
    const unfounded: Sighting[] = [];
    if (claims.length > 0) {
      const [paths, mentioning] = await Promise.all([
        fix.head.files(),
        fix.base.grep(claims.map(({ needle }) => needle)),
      ]);
      const texts = await Promise.all(mentioning.map((file) => fix.base.read(file)));
      const isKnown = ({ needle }: Claim): boolean =>
        texts.some((text) => text?.includes(needle)) || paths.some((path) => `/${path}`.includes(`/${needle}/`));
      unfounded.push(...claims.filter((claim) => !isKnown(claim)));
    }
    return [...unfounded, ...code.flatMap(requestsToFillIn)];
  },
};

function addedAmong({ head, added }: ChangedFile, part: "literals" | "comments"): Span[] {
  const lines = new Set(added.map(({ line }) => line));
  return head ? all(head, part).filter(({ line }) => lines.has(line)) : [];
}

function requestsToFillIn(file: ChangedFile): Sighting[] {
  return addedAmong(file, "comments")
    .filter(
      ({ node }) => FILL_IN.some((pattern) => pattern.test(node.text())) && !file.base?.text.includes(node.text()),
    )
    .map(({ line }) => ({
      file: file.path,
      line,
      side: "head",
      message: "This comment asks for a value to be filled in.",
    }));
}

function claimsIn(file: ChangedFile): Claim[] {
  const { head } = file;
  if (!head) return [];
  return addedAmong(file, "literals").flatMap((literal): Claim[] => {
    const value = /^\w?["'`]([^\n]*)["'`]$/.exec(literal.node.text())?.[1];
    if (!value || IMPORTS.test(head.lines[literal.line - 1] ?? "")) return [];
    const claim = (needle: string, what: string): Claim[] => [
      { file: file.path, line: literal.line, side: "head", needle, message: `Nothing on base mentions the ${what}.` },
    ];
    if (STAND_IN.test(value)) return claim(value, `value "${value}", which looks like a placeholder`);
    const host = HOST.exec(value)?.[1];
    if (host) {
      return IDENTIFIER_HOST.test(host) || isOnlyForParsing(head, host)
        ? []
        : claim(host.replace(/^www\./, ""), `host ${host}`);
    }
    const folder = /^(?:\.{0,2}\/)?(?:[\w.-]+\/)*([a-z][\w-]+)\/?$/i.exec(value)?.[1];
    return folder && namesARoot(head, literal) ? claim(folder, `folder "${value}"`) : [];
  });
}

function namesARoot(source: Source, literal: Span): boolean {
  const binding = all(source, "bindings").findLast((candidate) => holds(candidate, literal));
  if (!binding || !ROOT_NAME.test(binding.target.text()) || binding.lastLine - binding.line > 2) return false;
  return !NOT_A_PATH.test(codeOf(source).slice(binding.start, literal.start));
}

/** `new URL(path, base)` needs some base, when all that is wanted is a part of the result. */
function isOnlyForParsing(source: Source, host: string): boolean {
  const holders = all(source, "bindings").flatMap(({ value, names }) => (value.text().includes(host) ? names : []));
  const isBase = (text: string): boolean => text.includes(host) || holders.some((name) => wordsOf(text).has(name));
  const position = vocabularyOf(source).urlBasePosition ?? 0;
  return (
    READS_URL_PART.test(source.text) &&
    all(source, "calls").some((call) => PARSES_URL.test(call.callee) && isBase(call.arguments[position]?.text() ?? ""))
  );
}
