// "Always use parameterised queries."
import type { Place } from "../../model/alert.ts";
import { counted } from "../../model/wording.ts";
import { isUnguarded, placeOf, useAt } from "../../review/conventions/coverage.ts";
import { type SinkSite, sinksIn } from "../../review/flow/sinks.ts";
import { all, covers, partsOf, routinesAround, type Span } from "../../syntax/outline.ts";
import { kindOf, type SyntaxNode } from "../../syntax/parse.ts";
import type { Source } from "../../syntax/source.ts";
import { sqlInjection } from "../../weaknesses/sql-injection.ts";
import { blankSurvey, type Check, placeIn } from "./check.ts";

const BINDS =
  /parameteri[sz]|prepared statement|bound param|bind (param|var|value)|\bbindings\b|placeholders|concatenat|interpolat|sql injection/i;
const NOT_SQL = /mongo|nosql|graphql|ldap|query (string|param)/i;
const STATEMENT =
  /^f?\W+(select|insert|update|delete) |\b(select\b[^]*\bfrom|insert\b[^]*\binto|update\b[^]*\bset|delete\s+from)\b/i;
/** Prose has these words too, but not in capitals. */
const PLAIN_STATEMENT = /^f?\W+(SELECT\s[^]*FROM|INSERT INTO|UPDATE\s[^]*SET|DELETE FROM)\b/;
/** The call that a rule is about, as in "never give `knex.raw()` a template". */
const NAMED_CALL = /`(?:[\w$]+\.)*([\w$]+)\([^`]*\)`/g;
const MAX_DEPTH = 4;

type Spot = Span & { source: Source };

export const boundQueries: Check = {
  covers: /parameteri|injection|prevent/i,
  survey({ text, topic, own, branch }) {
    if (!BINDS.test(text) || !/\bsql\b|quer(y|ies)|statement|database/i.test(topic) || NOT_SQL.test(topic))
      return undefined;
    const survey = blankSurvey();
    const sites = own.sources.flatMap((source) => sinksIn(source, sqlInjection));
    const isCallOf = (site: SinkSite, name: string): boolean => `.${site.operation}`.endsWith(`.${name}`);
    const named = [...topic.matchAll(NAMED_CALL)].filter(([, name = ""]) => sites.some((site) => isCallOf(site, name)));
    const wanted = sites.filter((site) => named.length === 0 || named.some(([, name = ""]) => isCallOf(site, name)));
    for (const site of wanted) {
      const use = useAt(branch.codebase, site);
      const statement = site.values.flatMap((value) => writtenAs(site, value).map((part) => part.text())).join("\n");
      // Many things that are no database have a method named `query` or `execute`.
      const isStatement = STATEMENT.test(statement) || (named.length > 0 && !statement.startsWith("{"));
      const inflow = use.inflows.find(isUnguarded) ?? use.inflows.find(({ guards }) => guards.length === 0);
      const detail = "input is written into the statement";
      if (site.values.every((value) => isFixed(site, value))) {
        if (isStatement) survey.followed.push(placeOf(use));
      } else if (isStatement && inflow) {
        // A function's callers may give it nothing but constants.
        const list = isUnguarded(inflow) ? survey.breaches : survey.suspects;
        list.push({ ...placeOf(use), detail, input: inflow.origin, weakness: sqlInjection });
      } else if (isStatement || use.inflows.some(isUnguarded)) survey.unclear.push(placeOf(use));
    }
    if (named.length === 0) {
      const isDecided = ({ file, line }: Place): boolean =>
        sites.some((site) => site.source.file === file && covers(site, line));
      survey.unclear.push(...own.sources.flatMap(statementsBuiltIn).filter((place) => !isDecided(place)));
    }
    const support =
      survey.followed.length > 0
        ? `SQL is sent as text from ${counted(survey.followed.length, "place")}, and that text is fixed in each.`
        : `None of ${counted(own.sources.length, "source file")} builds the text of an SQL statement.`;
    const read = named.map(([code]) => code.slice(1, -1));
    return { ...survey, read, support: own.isAllParsed ? support : undefined };
  },
};

/** Statements with a hole or with a part added, which may be sent through a driver that is not known here. */
function statementsBuiltIn(source: Source): Place[] {
  if (!/SELECT|INSERT|UPDATE|DELETE/.test(source.text)) return [];
  return all(source, "literals").flatMap((literal) => {
    const { node } = literal;
    // A tag before a template binds its holes.
    if (!PLAIN_STATEMENT.test(node.text()) || /[\w>]`/.test(source.text.slice(literal.start - 1, literal.start + 1)))
      return [];
    const whole = node.ancestors().findLast((outer) => /^(binary_|attribute)/.test(kindOf(outer))) ?? node;
    return isFixed({ ...literal, source }, whole) ? [] : placeIn(source, literal);
  });
}

/** A value as it is written, or for a variable all that its function or its module assigns or adds to it. */
function writtenAs(site: Spot, value: SyntaxNode): SyntaxNode[] {
  if (kindOf(value) !== "identifier") return [value];
  const routines = routinesAround(site.source, site);
  const name = value.text();
  if (routines.some(({ parameters }) => parameters.some((each) => each.text().split(/\W/).includes(name))))
    return [value];
  const assigned = all(site.source, "bindings").filter((binding) => {
    const [owner] = binding.target.text() === name ? routinesAround(site.source, binding) : [null];
    return owner === undefined || routines.some((routine) => routine === owner);
  });
  return assigned.length > 0 ? assigned.map((binding) => binding.value) : [value];
}

/** Made of nothing but strings, and variables and read-only fields that hold such. */
function isFixed(site: Spot, node: SyntaxNode, depth = 0): boolean {
  const kind = kindOf(node);
  const field = /^this\.(\w+)$/.exec(node.text())?.[1];
  if (field) return new RegExp(`\\breadonly ${field} = (["'])[^"']*\\1;`).test(site.source.text);
  if (kind === "identifier")
    return depth < MAX_DEPTH && writtenAs(site, node).every((value) => isFixed(site, value, depth + 1));
  const isText = /string|escape_sequence|text_block|substitution|interpolation|^(binary|parenthesized)_/.test(kind);
  return isText && partsOf(node).every((part) => isFixed(site, part, depth));
}
