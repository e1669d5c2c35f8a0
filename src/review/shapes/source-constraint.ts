// Whether a fix refuses input where it enters unless it fits a list, pattern or type.
import { all } from "../../syntax/outline.ts";
import type { CodeChange } from "../code-changes.ts";
import { type AlertFlow, routinesAt } from "../flow/alert-flow.ts";
import { isAddedBy } from "../flow/on-head.ts";
import { isWithin } from "../flow/touched.ts";

/** A `lookup` hands on a list's own entry in place of the input. A `test` hands on the input. */
export type Constraint = "lookup" | "test";

const SCHEMA =
  /\b(pattern|regex|enum|format)["']?:|\b(pattern|regex)=|\b(z|Joi|yup)\.|Literal\[|@Pattern|@(Is(In|Enum|Int|UUID|Alpha\w*)|Matches)\(|\bParse(Enum|Int|UUID)Pipe\b|\.(isIn|isInt|isAlphanumeric|isUUID)\(|\b(body|query|param|check)\(.*\)\s*\.matches\(|:\s*(int|UUID)\b|<(int|uuid):|\bassert\(/;
const REFUSES = /\b(throw|raise|abort|4\d\d)\b|Error\(/;

// Each of these is read in one alternative of a condition that leads to a refusal.
const MISSES_LIST_OR_PATTERN =
  /^(!|not\s).*\b(test|fullmatch|matches|MatchString|includes|has|hasOwn\w*|[cC]ontains|isalnum|isdigit)\((?!["'][^"']{0,3}["']\))|^[^"']*\bnot in\b|^!\(\w+ in |\.indexOf\(\w[^()]*\) (===? -1|< 0)/;
const MISSES_ENTRY = /^!(\w+\[[a-z][\w.]*\]$|[A-Z_]+\.get\(|[\w.]+\.find\(.*=>)/;
const MISSES_START = /^(!|not\s).*\bmatch\(/;
/** A type, a prefix or a predicate says little, and often only prepares for the real defence. */
const MISSES_TYPE = /^(!|not\s).*\b(starts[wW]ith|HasPrefix|is[A-Za-z_]+|valid\w*)\(|\btypeof\b.*!==?|\.some\(is[A-Z]/;

const ANCHORED_END = /(\$|\\Z)["'/]/;
const SEARCHES =
  /\.(includes|[cC]ontains\w*|indexOf)\([^()]*["']|["'] in \w|(\|\||\bor)\s+[\w.]+\.starts[wW]ith\(|[\s(]\/[^^/\n].*\/\w*\.test\(|\.search\(/;
const TRANSFORMS = /(escape|saniti[sz]e|quote|encode|basename|secure_)\w*\(/i;
/** Checks on where a path or URL ends up come after the value has been put to use. */
const CONTAINMENT =
  /\b(resolve|realpath|normalize|normpath|relative|commonpath|getCanonical\w+|origin|hostname|netloc)\b/;

export function constraintOn(flow: AlertFlow, changes: CodeChange[]): Constraint | undefined {
  const entries = flow.entries.flatMap((entry) => routinesAt(flow.base, entry));
  const further = flow.routines.filter(({ at }) => !entries.some((entry) => entry.at === at));
  const added = changes.flatMap((change) => change.added).join("\n");
  if (
    entries.length === 0 ||
    changes.some((change) => isInAny(further, change)) ||
    CONTAINMENT.test(added) ||
    /\.replace(All)?\(/.test(added)
  )
    return undefined;
  const refused = changes.flatMap((change) => refusedBy(change, isInAny(entries, change)));
  const refuses = (form: RegExp): boolean => refused.some((alternative) => form.test(alternative));
  if (refuses(MISSES_ENTRY)) return "lookup";
  const mustFit =
    SCHEMA.test(added) ||
    refuses(MISSES_LIST_OR_PATTERN) ||
    (refuses(MISSES_START) && ANCHORED_END.test(added)) ||
    (refuses(MISSES_TYPE) && !SEARCHES.test(added) && !TRANSFORMS.test(added));
  return mustFit ? "test" : undefined;
}

function isInAny(routines: AlertFlow["routines"], change: CodeChange): boolean {
  return routines.some(({ source, at }) => source.file === change.file.basePath && isWithin(change, at));
}

/** The alternatives of the conditions under which a hunk turns input away. A helper's `return` only gives a default. */
function refusedBy(change: CodeChange, isInHandler: boolean): string[] {
  const source = change.file.head;
  if (!source) return [];
  const bindings = all(source, "bindings").filter((binding) => isAddedBy(change, binding));
  const spelledOut = (alternative: string): string => {
    const [, negated, compared] =
      /^(?:!|not\s+)(\w+)$|^(\w+) (?:is None|===? (?:undefined|null))$/.exec(alternative) ?? [];
    const binding = bindings.find(({ names }) => names.includes(negated ?? compared ?? ""));
    return binding ? `!${binding.value.text()}` : alternative;
  };
  return all(source, "conditions")
    .filter((condition) => isAddedBy(change, condition) || isAddedBy(change, { line: condition.lastLine }))
    .filter(({ node }) => {
      const statement = node.parent()?.text() ?? "";
      return REFUSES.test(statement) || (isInHandler && /\breturn\b/.test(statement));
    })
    .flatMap(({ node }) =>
      node
        .text()
        .replace(/^\(([^]*)\)$/, "$1")
        .split(/\|\||&&|\sor\s|\sand\s/),
    )
    .map((alternative) => spelledOut(alternative.trim().replace(/^\(+|\s*\n\s*/g, "")));
}
