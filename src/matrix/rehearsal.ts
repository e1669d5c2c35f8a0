// Plays chosen cells once, one after another, and notes the messages that a regression test has to repeat.
import type { Cell } from "../model/matrix.ts";
import type { Reply } from "../model/trace.ts";
import { leakIn, shownFacts } from "./checks/access.ts";
import { type Fact, isDistinctive } from "./checks/contents.ts";
import { questionOf, sequenceCells } from "./checks/sequences.ts";
import { readingOf } from "./checks/writes.ts";
import { attempt, type Message, NoAnswer, type Send } from "./message.ts";
import { entryOf, isWrite, type Question, statusesFor } from "./policy/cells.ts";
import type { Policy } from "./policy/schema.ts";
import { placeholdersIn } from "./policy/templates.ts";
import { SKIPPED, Stage } from "./stage.ts";
import { type Answer, Transcript } from "./transcript.ts";

/** What the policy asks of one reply. */
export interface Expectation {
  /** Of a function, whether it grants. */
  outcome: { statuses: number[] } | { grants: boolean; deniesByThrowing: boolean };
  holds: string[];
  lacks: string[];
}

/** One message as it was really sent, secrets included. */
export interface Move {
  actor: string | null;
  message: Message;
  reply: Reply;
  /** How long the policy gives an earlier change to take hold. */
  waitMs?: number | undefined;
  expectation?: Expectation;
}

export interface Rehearsal {
  /** The set-up steps and the logins. */
  setup: Move[];
  /** By cell name. A cell that could not be played is absent. */
  cells: Map<string, Move[]>;
}

type Notes = Map<number, Pick<Move, "waitMs" | "expectation">>;

const MARK = "fixtrialregression";
/** No encoding changes such a text, so a test can look for it as it stands. */
const PLAIN = /^[\w .,-]+$/;

/** A deleted object cannot be read, so writes come after reads, and sequences last. */
export function inPlayingOrder(policy: Policy, cells: Cell[]): Cell[] {
  const rank = ({ kind, entry, expected }: Cell): number =>
    kind === "sequence" ? 3 : !isWrite(entryOf(policy, entry)) ? 0 : expected === "allowed" ? 2 : 1;
  return cells.filter(({ kind }) => kind !== "audit").sort((a, b) => rank(a) - rank(b));
}

/** Rejects with `NoAnswer` when the set-up or a login fails. */
export async function rehearse(policy: Policy, cells: Cell[], send: Send): Promise<Rehearsal> {
  const sent: { message: Message; reply?: Reply }[] = [];
  const transcript = new Transcript(async (message) => {
    const entry: (typeof sent)[number] = { message };
    sent.push(entry);
    return (entry.reply = await send(message));
  });
  const notes: Notes = new Map();
  const movesSince = (first: number): Move[] =>
    transcript.exchanges().flatMap(({ actor }, index) => {
      const { message, reply } = sent[index] ?? {};
      return index >= first && message && reply ? { actor, message, reply, ...notes.get(index) } : [];
    });

  const stage = new Stage(policy, transcript);
  await stage.setUp();
  for (const actor of Object.keys(policy.actors)) await stage.session(actor).logIn();
  const rehearsal: Rehearsal = { setup: movesSince(0), cells: new Map() };
  for (const cell of cells) {
    const first = sent.length;
    const failure = await attempt(() => (cell.kind === "sequence" ? playSequence : playAccess)(stage, cell, notes));
    if (!(failure instanceof NoAnswer)) rehearsal.cells.set(cell.name, movesSince(first));
  }
  return rehearsal;
}

async function playAccess(stage: Stage, cell: Cell, notes: Notes): Promise<void> {
  const entry = entryOf(stage.policy, cell.entry);
  const answer = await stage.ask(cell, { mark: MARK });
  notes.set(answer.exchange, { expectation: expectationOf(stage, cell, answer) });
  if (!isWrite(entry) || cell.expected === "missing") return;

  // A status can lie either way, so the object is read back.
  const reading = readingOf(stage, cell);
  const after = await stage.ask(reading);
  const unchanged = expectationOf(stage, reading, after);
  if (cell.expected === "denied") notes.set(after.exchange, { expectation: { ...unchanged, lacks: [MARK] } });
  else {
    if (placeholdersIn(entry).includes("mark"))
      notes.set(after.exchange, { expectation: { ...unchanged, holds: [MARK] } });
    if (entry.undo) await stage.perform(entry.undo, stage.variablesFor(cell));
  }
}

/** The whole sequence is played, since its last steps usually put things back. */
async function playSequence(stage: Stage, cell: Cell, notes: Notes): Promise<void> {
  const { policy } = stage;
  for (const [name, steps] of Object.entries(policy.sequences)) {
    const position = sequenceCells(policy, name, () => SKIPPED).findIndex((each) => each.name === cell.name);
    const own = steps.filter(({ read }) => read)[position];
    for (const step of own ? steps : []) {
      if (!step.read) await stage.perform(step);
      else {
        const answer = await stage.ask(questionOf(policy, step));
        // A change may have altered the object's fields.
        const expectation = { ...expectationOf(stage, cell, answer), holds: [] };
        if (step === own) notes.set(answer.exchange, { waitMs: step.within, expectation });
      }
    }
  }
}

function expectationOf(stage: Stage, question: Question, answer: Answer): Expectation {
  const entry = entryOf(stage.policy, question.entry);
  const isAllowed = question.expected === "allowed";
  if (entry.call)
    return { outcome: { grants: isAllowed, deniesByThrowing: entry.denies_by === "throwing" }, holds: [], lacks: [] };

  const textsOf = (facts: Fact[]): string[] => [...new Set(facts.map(({ text }) => text))];
  const isShown = isAllowed && !isWrite(entry) && answer.request.method !== "HEAD";
  const known = new Set(textsOf([...stage.readableBy(question.actor)].flatMap((name) => stage.contents.of(name))));
  const hidden = stage.contents
    .of(question.object)
    .filter((fact) => !isAllowed && !fact.isPublic && isDistinctive(fact) && !known.has(fact.text));
  const leak = leakIn(stage, question, answer);
  return {
    outcome: { statuses: statusesFor(stage.policy, question) },
    holds: isShown ? textsOf(shownFacts(stage, question)).filter((text) => PLAIN.test(text)) : [],
    lacks: textsOf([...hidden, ...(leak ? [leak] : [])]),
  };
}
