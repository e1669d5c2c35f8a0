import { type Action, mapStrings, type Value } from "../../model/action.ts";
import type { Comparison, OracleObservation } from "../../model/oracle.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import { SQL_MARK } from "../../weaknesses/effects/sql.ts";
import { distinct, stringsIn } from "../../weaknesses/grammar/text.ts";
import type { Transcripts, Play } from "./transcript.ts";

/** What a test can see by itself, with no sensor. */
type Check =
  | { kind: "file"; path: string }
  | { kind: "program" | "listener" | "redirect" | "burst" }
  | { kind: "prototype"; owner: string; key: string }
  /** Markup or an error's words that the reply must not hold. */
  | { kind: "text"; text: string }
  /** The same input with a false comparison, and with a true one that is written alike, must get the same answer. */
  | { kind: "comparison"; untrue: Action }
  | { kind: "works"; status: number; words: string[] };

/** Legitimate use comes first, before an attack can change anything. */
export const ROLES = ["kept", "lost", "stopped", "open"] as const;

/** One row of an oracle's table, and the list that it is in. */
export interface Row {
  role: (typeof ROLES)[number];
  row: Comparison;
}

/** A row of the search, ready to be written as a test. */
export interface TestRow extends Row, Omit<Play, "trace"> {
  check: Check;
}

export const UNTRUE_MARK = "7302";
const MAX_WORDS = 4;

export function isAttack({ role }: Pick<Row, "role">): boolean {
  return role === "open" || role === "stopped";
}

/** Whether any of the rows failed on a revision. */
export function guards(rows: Row[]): boolean {
  return rows.some(({ role }) => role !== "kept");
}

export function testRowsOf(seen: OracleObservation, transcripts: Transcripts, mark: string): TestRow[] {
  const testRows = ROLES.flatMap((role) =>
    seen[role].flatMap((row): TestRow[] => {
      const [base, head] = [transcripts.base.find(row), transcripts.head.find(row)];
      const [play, other] = role === "open" ? [head, base] : [base, head];
      const word = role === "open" ? row.head : row.base;
      const check =
        play && (isAttack({ role }) ? effectOf(play, other, word, mark) : useOf(play.trace, other?.trace, role));
      return play && check ? [{ role, row, check, input: play.input, action: play.action }] : [];
    }),
  );
  return testRows.filter(
    ({ row }, index) => testRows.findLastIndex((other) => other.row.input === row.input) === index,
  );
}

function answerOf({ replies }: Trace): string {
  return replies.flatMap(({ text, value }) => [text, ...stringsIn(value)]).join("\n");
}

function effectOf({ action, trace }: Play, other: Play | undefined, word: string, mark: string): Check | undefined {
  const [touch] = trace.touched;
  const [gained] = eventsOf(trace, "prototype");
  if (trace.markerRan) return { kind: "program" };
  if (touch) return { kind: "file", path: touch.path };
  if (trace.contacts.some(({ listener }) => listener === "forbidden")) return { kind: "listener" };
  if (gained) return { kind: "prototype", owner: gained.owner, key: gained.key };
  if (word === "unlimited") return { kind: "burst" };
  if (word === "leaks") return leakIn(action, trace, other);
  if (word === "leaves") return { kind: "redirect" };
  if (word === "injected" && JSON.stringify(action).includes(SQL_MARK)) {
    const untrue = mapStrings(action as Value, (text) => text.replace(SQL_MARK, UNTRUE_MARK)) as Action;
    return { kind: "comparison", untrue };
  }
  // From the start of the tag to the mark, where nothing between them is escaped.
  const tags = answerOf(trace).match(new RegExp(`<[^<]{0,200}?${mark}`, "gi")) ?? [];
  const text = tags.find((tag) => /<script|\bon\w+\s*=|script:/i.test(tag) && !/&(lt|quot|#\w+);/.test(tag));
  return word === "script" && text ? { kind: "text", text } : undefined;
}

/** The longest phrase of the reply that is not the input's, and that the other revision lacks if there is one such. */
function leakIn(action: Action, trace: Trace, other: Play | undefined): Check | undefined {
  const phrases = (answerOf(trace).match(/[A-Za-z][A-Za-z_ ]{6,60}/g) ?? [])
    .filter((phrase) => !JSON.stringify(action).includes(phrase))
    .sort((a, b) => b.length - a.length);
  const text = phrases.find((phrase) => other && !answerOf(other.trace).includes(phrase)) ?? phrases[0];
  return text ? { kind: "text", text } : undefined;
}

/** A few words of base's answer: those that head lost, or else the last that both have, which are seldom boilerplate. */
function useOf(base: Trace, head: Trace | undefined, role: TestRow["role"]): Check | undefined {
  const [reply] = base.replies;
  const words = distinct(
    answerOf(base)
      .replace(/<[^>]*>|&\w+;|"\w+":|\\./g, " ")
      .match(/\b[A-Za-z]{3,30}\b/g) ?? [],
  );
  const onHead = head ? answerOf(head) : "";
  const telling = words.filter((word) => onHead.includes(word) === (role === "kept"));
  return reply && { kind: "works", status: reply.status, words: telling.slice(-MAX_WORDS) };
}
