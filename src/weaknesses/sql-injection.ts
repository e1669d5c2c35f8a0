import type { Value } from "../model/action.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { partsOf } from "../syntax/outline.ts";
import { kindOf } from "../syntax/parse.ts";
import { followsTruth } from "./effects/differential.ts";
import { comparisonEscapes, SQL_MARK } from "./effects/sql.ts";
import { listsOf, textsLike } from "./grammar/ordinary.ts";
import { distinct, product, stringsIn, textOf } from "./grammar/text.ts";
import type { Aim, Effect, Probe, Send } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const OTHER_NUMBER = "7302";

export const sqlInjection: Weakness = {
  id: "sql-injection",
  title: "SQL injection",
  // A query object holds its statement beside its bound values.
  dangerousPart: (values) =>
    values.map((value) =>
      kindOf(value) === "object" ? (partsOf(value).find((part) => /^(text|sql)\b/.test(part.text())) ?? value) : value,
    ),
  subtle: false,
  repairRate: null,
  probing: {
    senses: ["sql"],
    samples: () => ["sample", "1", "id", "name"],
    special: /['"\\%_]/,
    hostile: /--|;|\/\*|['"]\s*(or|and|union)\b|\b(or|and)\s+\S+\s*=|\bunion\s+select\b/i,
    looksUp: true,
    ordinary: (aim, seen) => [...textsLike(seen), ...listsOf(aim, seen)],
    isSetting: ({ name }) => /^(sql|raw|query|statement)$/i.test(name),
    probes: (aim): Probe[] =>
      values(aim).map((value) => ({ value, attempt: (send, sent) => attempt(aim, send, sent) })),
    effect,
  },
};

function values(aim: Aim): string[] {
  const sample = textOf(aim.sample) || "1";
  const test = `${SQL_MARK}=${SQL_MARK}`;
  const closers = [
    "'",
    "",
    '"',
    "')",
    ")",
    "''",
    "\\'",
    '""',
    "'))",
    `"'`,
    `"')`,
    "`",
    "]",
    "]]",
    "%27",
    "\u02bc",
    "\uff07",
  ];
  const clauses = [` OR ${test} -- `, ` AND ${test} -- `, `/**/oR/**/${test}--`, `\tOR\n${test}/*`, `OR(${test})--`];
  const balanced = ["'", '"'].flatMap((q) =>
    product([q, q + q], [` OR ${q}`, `OR${q}`, `||${q}`, ` AND ${q}`], [`${SQL_MARK}${q}=${q}${SQL_MARK}`]),
  );
  // Fails only when the comparison is false, which shows in the reply even where the rows do not.
  const choice = `(CASE WHEN ${test} THEN 1 ELSE abs(-9223372036854775807-1) END)`;
  return distinct([
    ...clauses.flatMap((clause) => product([sample], closers, [clause])),
    ...product([sample, ""], balanced),
    ...product(
      [sample],
      [
        ` OR ${test}`,
        ` AND ${test}`,
        `-(${test})`,
        `,${choice}`,
        ` IS ${choice}`,
        ` LIMIT ${choice}`,
        ` OR ${SQL_MARK} LIKE ${SQL_MARK}`,
        `' OR ${SQL_MARK} LIKE '${SQL_MARK}`,
      ],
    ),
    ...product(["", "1"], ["'", "''", ""], [` OR ${test} -- `]),
    choice,
    `${choice},${sample}`,
    choice.replace("=", " LIKE "),
    `' OR ${test} OR '${sample}`,
  ]);
}

/** What reached a driver; or, when a library sends nothing, the SQL that it returns for its caller to send. */
function statements(trace: Trace, aim: Aim): { driver: string; text: string }[] {
  if (aim.via !== "call" || eventsOf(aim.ordinary, "sql").length > 0) return eventsOf(trace, "sql");
  const returned = (value: Value | undefined): string[] => stringsIn(value).slice(0, 20);
  const marked = returned(aim.marked.replies[0]?.value);
  // A returned string that is just the input is a bound value, not SQL.
  const isSql = (index: number): boolean =>
    Boolean(marked[index]?.includes(aim.mark)) && marked[index]?.replaceAll("%", "") !== textOf(aim.carry(aim.mark));
  return returned(trace.replies[0]?.value).flatMap((text, index) => (isSql(index) ? [{ driver: "", text }] : []));
}

function effect(trace: Trace, aim: Aim): Effect | undefined {
  const changed = statements(trace, aim).some(({ text, driver }) => comparisonEscapes(text, driver));
  return changed ? { word: "injected", detail: "The input became part of the statement's structure." } : undefined;
}

/** Where no sensor sees the statement, the reply has to follow the truth of the injected comparison. */
async function attempt(aim: Aim, send: Send, value: Value): Promise<Effect | undefined> {
  const trace = await send(value);
  if (statements(trace, aim).length > 0 || aim.via === "call") return effect(trace, aim);
  const untrue = JSON.parse(JSON.stringify(value).replace(SQL_MARK, OTHER_NUMBER)) as Value;
  const follows = await followsTruth(send, value, untrue, (text) => text.replaceAll(OTHER_NUMBER, SQL_MARK));
  return follows
    ? { word: "injected", detail: "The reply follows the truth of a comparison in the input." }
    : undefined;
}
