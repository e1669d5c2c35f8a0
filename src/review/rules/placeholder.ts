import { isTestFile } from "../../model/language.ts";
import { all, holds, type Span } from "../../syntax/outline.ts";
import type { Source } from "../../syntax/source.ts";
import { codeOf } from "../../syntax/tokens.ts";
import type { ChangedFile } from "../changed-files.ts";
import { isGenerated } from "../file-kinds.ts";
import type { Rule, Sighting } from "./rule.ts";

const FILL_IN =
  /\b(replace|change|update|adjust|customi[sz]e|modify|set)\b.{0,60}\b(your|as (needed|appropriate|necessary|required)|actual (domain|host|path|dir|folder|value|url))|\b(add|put|insert|list|define|specify) (your|(\w+ ){0,4}(here|as needed)\b)|\bfill (this |these |me )?in\b(?! (the|missing|default))|\b(TODO|FIXME)\b.{0,40}\b(replace|configure|real|actual|implement)\b/i;
const STAND_IN = /^(<[A-Z_ -]{6,}>|(YOUR|your)[_-][\w-]+|(CHANGE|REPLACE)[_-]?ME|changeme)$|\/path\/to\//;
const HOST = /^(?:(?:https?|wss?):\/\/)?\.?((?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|co|app|example))(?:[:/]|$)/;
/** Names of XML features and schemas, which are never contacted. */
const IDENTIFIER_HOST = /(^|\.)(apache\.org|xml\.org|w3\.org|sun\.com|oracle\.com|json-schema\.org)$/;
const PARSES_URL = /^(URL(\.canParse|\.parse)?|(\w+\.)*(urljoin|URL)|url\.(resolve|Parse)|URI(\.create)?)$/;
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
    .filter(({ node }) => FILL_IN.test(node.text()) && !file.base?.text.includes(node.text()))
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
    if (
      !value ||
      (/\b(import|require|from)\b|^\s*(\w+ )?"[^"]+"$/.test(head.lines[literal.line - 1] ?? "") &&
        !value.includes("://") &&
        (head.language === "go" || /import|require/.test(head.lines[literal.line - 1] ?? "")))
    )
      return [];
    const claim = (needle: string, what: string): Claim[] => [
      { file: file.path, line: literal.line, side: "head", needle, message: `Nothing on base mentions the ${what}.` },
    ];
    if (STAND_IN.test(value)) return claim(value, `value "${value}", which looks like a placeholder`);
    const host = HOST.exec(value)?.[1];
    if (host) {
      const isHarmless = IDENTIFIER_HOST.test(host) || /XMLConstants/.test(value) || isOnlyForParsing(head, literal);
      return isHarmless ? [] : claim(host.replace(/^www\./, ""), `host ${host}`);
    }
    const folder = /^(?:\.{0,2}\/)?(?:[\w.-]+\/)*([a-z][\w-]+)\/?$/i.exec(value)?.[1];
    const binding = all(head, "bindings").findLast((candidate) => holds(candidate, literal));
    const isRoot = binding && ROOT_NAME.test(binding.target.text()) && binding.lastLine - binding.line < 3;
    const isData = /(typeof .*|==.?|environ(\.get)?.|[gG]etenv\(|getProperty\(|mkdtemp\w*\(.*)\s*$/.test(
      codeOf(head).slice(binding?.start, literal.start),
    );
    return folder && isRoot && !isData ? claim(folder, `folder "${value}"`) : [];
  });
}

/** `new URL(path, base)` needs some base, and its origin is then only compared. */
function isOnlyForParsing(source: Source, literal: Span): boolean {
  const text = literal.node.text();
  const binding = all(source, "bindings").findLast((candidate) => holds(candidate, literal));
  const spellings = [
    text,
    ...(binding?.value.text() === text || /^(new )?URL\(/.test(binding?.value.text() ?? "")
      ? (binding?.names ?? [])
      : []),
  ];
  return all(source, "calls").some((call) => {
    const base = call.arguments[/URL/.test(call.callee) && source.language === "javascript" ? 1 : 0];
    return PARSES_URL.test(call.callee) && spellings.includes(base?.text() ?? "");
  });
}
