// A reply may say nothing of the work behind it, so what each revision ran, wrote and logged is compared too.
import { parseJson } from "../../model/json.ts";
import { eventsOf, Reply, type Trace } from "../../model/trace.ts";
import { elementsOf, ownText } from "../../weaknesses/effects/html.ts";
import { textsOf } from "../../weaknesses/effects/outputs.ts";
import { stringsIn, textOf } from "../../weaknesses/grammar/text.ts";
import { shellWords } from "../discover/documented.ts";
import type { Performed } from "../harness/session.ts";
import { slotsOf, valueAt } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { programFails } from "../search/programs.ts";
import { decoded, factsOf, unescaped } from "./answers.ts";
import type { Use } from "./use.ts";

/** What head leaves undone. It is `certain` where head was seen to fail at it, and not just to do it out of sight. */
export interface LostWork {
  what: string;
  certain: boolean;
}

interface Pair {
  use: Use;
  base: Performed;
  head: Performed;
  target: Target;
  /** Whether head ran a handler of errors, and base none. */
  failsQuietly: boolean;
}

const WRITE = /\b(insert|replace|update|delete)\s+(?:or \w+ )?(?:into\s+|from\s+)?["`[]?([\w.]+)/i;

export function lostWork(pair: Pair): LostWork | undefined {
  return [
    callback,
    program,
    quotes,
    writes,
    handedOn,
    madeUp,
    escapedData,
    lineBreaks,
    indentation,
    header,
    droppedMarks,
    logged,
  ]
    .map((check) => check(pair))
    .find(Boolean);
}

function holds(data: unknown, text: string): boolean {
  return JSON.stringify(data).toLowerCase().includes(JSON.stringify(text).slice(1, -1).toLowerCase());
}

/** The input's texts that no sink would quote or escape. */
function plainTexts({ action }: Use): string[] {
  const values = slotsOf(action).flatMap((slot) =>
    /query|body|argument/.test(slot.place) ? textOf(valueAt(action, slot) ?? null) : [],
  );
  return values.filter((text) => /^[\p{L}\d][\p{L}\d ./:@-]{2,}$/u.test(text));
}

function callback({ base, head }: Pair): LostWork | undefined {
  const isSilent = base.result?.calledBack === true && head.result?.calledBack === false;
  return isSilent ? { what: "the call of its callback", certain: true } : undefined;
}

function scriptsOf(trace: Trace): string[] {
  return eventsOf(trace, "spawn").flatMap(({ argv }) => (argv[1] === "-c" || argv.length === 1 ? argv.slice(-1) : []));
}

/** A program that works on base, and that head does not get to run. */
function program({ base, head }: Pair): LostWork | undefined {
  const ends = eventsOf(head, "exit");
  const fails = eventsOf(base, "spawn").length > 0 && !programFails(base) && ends[0]?.failed;
  // After `||` a script hides the status with which a program says that it found nothing.
  const isAnswer =
    scriptsOf(base).some((script) => script.includes("||")) &&
    ends.every(({ stderr, started }) => started !== false && stderr === "");
  return fails && !isAnswer ? { what: "a program that runs to its end", certain: true } : undefined;
}

/** Quotes that base's shell took away get to a program that is started without one. */
function quotes({ base, head }: Pair): LostWork | undefined {
  const scripts = scriptsOf(base);
  const given = eventsOf(head, "spawn").flatMap(({ argv }) => (argv[1] === "-c" ? [] : argv.slice(1)));
  const quoted = given.find((word) => {
    const [unquoted = word] = shellWords(word);
    return unquoted !== word && /^["']/.test(word) && scripts.some((script) => script.includes(word));
  });
  return quoted ? { what: `the argument ${quoted} without its quotes`, certain: true } : undefined;
}

function writesOf(trace: Trace): { name: string; statement: unknown }[] {
  return eventsOf(trace, "sql").flatMap((statement) => {
    const [, verb, table] = /^\W*select/i.test(statement.text) ? [] : (WRITE.exec(statement.text) ?? []);
    return verb ? { name: `${verb.toUpperCase()} on ${table?.toLowerCase().replace(/.*\./, "")}`, statement } : [];
  });
}

function writes({ use, base, head, target, failsQuietly }: Pair): LostWork | undefined {
  const [before, after] = [writesOf(base), writesOf(head)];
  for (const { name, statement } of before) {
    const same = after.filter((other) => other.name === name);
    if (same.length === 0) return { what: `the ${name}`, certain: failsQuietly };
    const lost = plainTexts(use).find((text) => holds(statement, text) && !holds(same, text));
    if (lost && !target.probing.comparable) return { what: `the value ${lost} in the ${name}`, certain: false };
  }
  return undefined;
}

export function useOfText(text: string): string {
  return `the use of ${text}`;
}

function handedOn({ use, base, head, target, failsQuietly }: Pair): LostWork | undefined {
  const text = use.carried?.text ?? "";
  if (!plainTexts(use).includes(text) || target.probing.comparable) return undefined;
  const isDropped =
    holds([eventsOf(base, "spawn"), eventsOf(base, "stand-in")], text) &&
    !holds([head.events.filter(({ type }) => type !== "operand"), head.replies, head.output, head.contacts], text);
  // A reply that differs from input to input shows that the work is done in some other way.
  const tellsNothing = head.replies.every(({ text: said, value }) => (said + stringsIn(value).join("")).length < 20);
  return isDropped && (tellsNothing || failsQuietly) ? { what: useOfText(text), certain: failsQuietly } : undefined;
}

/** A conversion makes a text or a number of a field that the input leaves out. */
function madeUp({ base, head }: Pair): LostWork | undefined {
  const converted = (trace: Trace): string | undefined =>
    /(?<!"\$fixtrial"):"(undefined|NaN|None)"/.exec(JSON.stringify(eventsOf(trace, "stand-in")))?.[1];
  const made = converted(base) ? undefined : converted(head);
  return made ? { what: `a missing field that stays missing, and does not become ${made}`, certain: false } : undefined;
}

/** A page's entities are decoded again. Those in data, plain text or a script reach the reader as they are. */
function escapedData({ use, base, head, target }: Pair): LostWork | undefined {
  if (use.action.kind !== "http" || target.probing.isAboutFunction) return undefined;
  const undecoded = (reply: Reply): string[] =>
    /html/.test(reply.headers["content-type"] ?? "")
      ? elementsOf(reply.text).flatMap((element) => (element.tagName === "script" ? ownText(element) : []))
      : textsOf(reply).filter((text) => !/<[a-z!?]/i.test(text));
  const entities = ({ replies }: Trace): string[] =>
    replies
      .filter(({ status }) => status < 300)
      .flatMap(undecoded)
      .flatMap((text) => text.match(/&#?\w+;/g) ?? []);
  const added = entities(head).find((entity) => !entities(base).includes(entity));
  return added ? { what: `its data as it was given, since that now holds ${added}`, certain: false } : undefined;
}

/** Words are compared without the space between them, but a text that comes back as data has to keep its lines. */
function lineBreaks({ use, base, head }: Pair): LostWork | undefined {
  const said = ({ replies }: Trace): string[] => replies.flatMap(textsOf);
  const shows = (trace: Trace, text: string): boolean => said(trace).some((each) => each.includes(text));
  // A page that is read again carries no text of its own, and its data holds what was stored.
  const stored = use.carried ? [] : base.replies.flatMap(({ text }) => stringsIn(parseJson(text)));
  const isJoined = (text: string): boolean => shows(head, text.replace(/\s+/g, " "));
  const texts = [...(use.generated && use.carried ? [use.carried.text] : []), ...stored.filter(isJoined)];
  const isLost = (text: string): boolean => text.trim().includes("\n") && shows(base, text) && !shows(head, text);
  return use.action.kind === "http" && texts.some(isLost)
    ? { what: "the line break in its text", certain: false }
    : undefined;
}

/** The same holds for the space at the start of a line, in a text that the repository shows. */
function indentation({ use, base, head }: Pair): LostWork | undefined {
  const shows = ({ replies }: Trace, line: string): boolean =>
    replies.flatMap(textsOf).some((each) => each.includes(line));
  const lines =
    use.standing === "guessed" || use.generated ? [] : (use.carried?.text.match(/(?<=\n)[ \t]+\S.*/g) ?? []);
  const lost = lines.find((line) => shows(base, line) && !shows(head, line) && shows(head, line.trim()));
  return lost ? { what: `the space before “${lost.trim()}”`, certain: false } : undefined;
}

/** Most headers differ from run to run, so only one that repeats the input is compared. */
function header({ use, base, head, target }: Pair): LostWork | undefined {
  const text = use.carried?.text ?? "";
  const holding = ({ replies: [reply] }: Trace): string[] =>
    Object.entries(reply?.headers ?? {}).flatMap(([name, value]) =>
      decoded(value).replaceAll("\\", "").includes(text) && !/^(location|set-cookie)$/.test(name) ? name : [],
    );
  const [name] = text.length > 3 && /\p{L}/u.test(text) && !target.probing.comparable ? holding(base) : [];
  return name && use.standing !== "guessed" && holding(head).length === 0
    ? { what: `the value ${text} in the header ${name}`, certain: false }
    : undefined;
}

/** A function may escape a quote or a backslash in any way, but has to keep it. */
function droppedMarks({ use, base, head, target }: Pair): LostWork | undefined {
  const count = (trace: Trace, mark: string): number =>
    decoded(
      unescaped(
        factsOf(trace)
          .map(({ text }) => text)
          .join(" "),
      ),
    ).split(mark).length;
  const marks =
    use.action.kind === "call" && target.probing.isAboutFunction && use.standing !== "guessed" ? ['"', "'", "\\"] : [];
  const dropped = marks.find((mark) => use.carried?.text.includes(mark) && count(head, mark) < count(base, mark));
  return dropped && !/&#?\w+;/.test(JSON.stringify(head.replies))
    ? { what: `the ${dropped} in its text`, certain: false }
    : undefined;
}

/** Where the alert is about a log, what that tells of ordinary use is the behaviour to keep. */
function logged({ use, base, head, target }: Pair): LostWork | undefined {
  if (!target.probing.senses.includes("logs")) return undefined;
  const records = ({ output }: Trace): string[] => output.split("\n").filter((line) => line.trim());
  // The lines of one value are one record, which is just what the fix is for.
  const [gone] =
    !use.carried?.text.includes("\n") && records(head).length < records(base).length
      ? records(base).filter((line) => !head.output.includes(line))
      : [];
  if (gone) return { what: `the log record “${gone.trim().slice(0, 80)}”`, certain: false };
  const readable = decoded(unescaped(head.output));
  const garbled = (target.probing.comparable ? [] : (use.carried?.text.match(/\p{L}+/gu) ?? [])).find(
    (word) =>
      /[^\0-\x7f]/.test(word) && base.output.includes(word) && !readable.includes(word) && !head.output.includes(word),
  );
  if (garbled) return { what: `the word ${garbled} in the log`, certain: false };
  const field =
    use.generated || target.probing.comparable
      ? undefined
      : plainTexts(use).find((text) => holds(base.output, text) && !holds(head.output, text));
  return field && !field.includes(" ") ? { what: `the value ${field} in the log`, certain: false } : undefined;
}
