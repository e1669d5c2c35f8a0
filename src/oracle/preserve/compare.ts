import type { Action, Circumstances, Value } from "../../model/action.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import { textsOf } from "../../weaknesses/effects/outputs.ts";
import { stringsIn } from "../../weaknesses/grammar/text.ts";
import { isSpecial } from "../../weaknesses/probing.ts";
import type { Pair } from "../harness/harnesses.ts";
import type { Manner, Performed } from "../harness/session.ts";
import { keyOf } from "../inputs/keys.ts";
import type { OraclePlan, Target } from "../plan.ts";
import { programFails } from "../search/programs.ts";
import { reaches } from "../search/progress.ts";
import { suppliesFor } from "../search/supplies.ts";
import { type Fact, fact, factsOf, missingFrom, withoutEcho, worked } from "./answers.ts";
import { Excuses, finds, isNew, WORD } from "./excuses.ts";
import { type Use, withCircumstances } from "./use.ts";
import { lostWork } from "./work.ts";

export interface Compared {
  use: Use;
  base: Performed;
  head: Performed;
  /** `reworded`: the answers differ only in words that the fix itself writes. `idle`: base does nothing with the input. */
  result: "kept" | "reworded" | "refused" | "differs" | "idle";
  /** What only base's answer has, and what only head's has. */
  lacking: Fact[];
  extra: Fact[];
  /** Whether the difference is a loss whatever the fix intends. Otherwise a person has to say. */
  certain: boolean;
  /** Whether head ran a handler of errors, and base none. */
  failsQuietly: boolean;
}

type Finding = Pick<Compared, "result"> & Partial<Pick<Compared, "lacking" | "extra" | "certain">>;
type Answers = [base: Performed, head: Performed];

/** Plays uses on two revisions. They go in step, so that each has the same state when it answers. */
export class Comparer {
  readonly #target: Target;
  readonly #plan: OraclePlan;
  readonly #harnesses: Pair;
  readonly #manner: Manner;
  readonly #excuses: Excuses;
  readonly #added: Set<string>;
  readonly #removed: Set<string>;
  /** What base made of values that are stored now, and shows again in each later list. */
  readonly #mangled = new Set<string>();
  /** The files that an entry turned out to need, which its later inputs get at once. */
  readonly #supplies = new Map<string, Circumstances["files"]>();

  /** The entries whose programs have worked on base, so that one which fails there does so for its input. */
  readonly #runsPrograms = new Set<string>();

  constructor(target: Target, plan: OraclePlan, harnesses: Pair, manner: Manner = {}) {
    this.#target = target;
    this.#plan = plan;
    this.#harnesses = harnesses;
    this.#manner = { ...manner, detailed: true };
    this.#excuses = new Excuses(target, plan, harnesses.base, (use, action) => this.#onBoth(use, action));
    const hunks = plan.fix.changes.flatMap((change) => change.hunks);
    const wordsOf = (side: "added" | "removed"): Fact[] =>
      hunks.flatMap((hunk) => hunk[side].join(" ").match(WORD) ?? []).map((word) => fact("word", word));
    const only = (ours: Fact[], theirs: Fact[]): Set<string> =>
      new Set(missingFrom(theirs, ours).map(({ text }) => text));
    this.#added = only(wordsOf("added"), wordsOf("removed"));
    this.#removed = only(wordsOf("removed"), wordsOf("added"));
  }

  /** A head without instrumentation cannot tell that it fails quietly, so an earlier run may say so. */
  async compare(given: Use, failedQuietly = false): Promise<Compared> {
    const entry = keyOf(given.action);
    const files = this.#supplies.get(entry);
    const use = files ? withCircumstances(given, { files: { ...files, ...given.action.files } }) : given;
    const [base, head] = await this.#onBoth(use, use.action);
    if (worked(base) && eventsOf(base, "spawn").length > 0 && !programFails(base)) this.#runsPrograms.add(entry);
    // Base may keep quiet about a program that cannot work here, where head tells.
    const [supplies] = worked(base) && !worked(head) && programFails(base) ? suppliesFor(use.action, [base, head]) : [];
    if (supplies?.files && !this.#supplies.has(entry) && !given.action.files) this.#supplies.set(entry, supplies.files);
    if (supplies) return this.compare(withCircumstances(use, supplies), failedQuietly);
    const failsQuietly = failedQuietly || (this.#catches(head) && !this.#catches(base));
    const found = await this.#findingOn(use, [base, head], failsQuietly);
    const isExcused =
      /refused|differs/.test(found.result) && (await this.#excuses.provesNothing(use, [base, head], found));
    return {
      use,
      base,
      head,
      failsQuietly,
      lacking: [],
      extra: [],
      certain: false,
      ...found,
      ...(isExcused && { result: "idle" }),
    };
  }

  async #findingOn(use: Use, answers: Answers, failsQuietly: boolean): Promise<Finding> {
    const [base, head] = answers;
    if (use.mustSay) return unsaid(use, answers);
    const lost = worked(head) ? lostWork({ use, base, head, target: this.#target, failsQuietly }) : undefined;
    const work = lost && { result: "differs" as const, lacking: [fact("form", lost.what)], certain: lost.certain };
    if (!worked(base)) return base.result?.calledBack && work ? work : this.#afterFailure(use, answers);
    if (!worked(head) && (programFails(base) || (use.action.programs && programFails(head)))) return { result: "idle" };
    if (
      !worked(head) ||
      head.replies.some(({ status }, at) => status >= 400 && (base.replies[at]?.status ?? 500) < 400)
    )
      return { result: "refused", certain: true };
    const said = await this.#differenceOf(use, answers);
    if (!work) return said;
    return {
      ...said,
      ...work,
      lacking: [...work.lacking, ...(said.lacking ?? [])],
      certain: work.certain || said.certain,
    };
  }

  /** Base's failure is no behaviour to keep, unless the alert is about it or the weakness causes it. */
  async #afterFailure(use: Use, [base, head]: Answers): Promise<Finding> {
    const { probing } = this.#target;
    const status = base.replies[0]?.status;
    if (!reaches(base, this.#target) || status === undefined) return { result: "idle" };
    if (probing.breakers && worked(head) && use.action.kind === "http")
      return { result: "differs", lacking: [fact("form", `the status ${status}`)] };
    // What is written to a log has no bearing on whether the program finds fault with its input.
    if (probing.comparable && probing.senses.includes("logs") && worked(head) && this.#goesOnAfterLine(base))
      return { result: "differs", lacking: [fact("form", `the failure that it ends in on base`)] };
    // An example may need data that is not here, and then the program that base starts with it fails.
    const isHeldBack =
      !this.#runsPrograms.has(keyOf(use.action)) &&
      programFails(base) &&
      eventsOf(head, "spawn").length === 0 &&
      !worked(head);
    if (isHeldBack && use.standing !== "guessed" && !use.generated) return { result: "refused" };
    const { carried, isStored } = use;
    if (!carried || !isStored || !isSpecial(probing, carried.text, this.#target.scene)) return { result: "idle" };
    if (!worked(head)) return { result: "refused", certain: Number(head.replies[0]?.status) < 500 };
    const [, blank] = await this.#onBoth(use, carried.nonsense);
    const findsNothing = !finds(use, head, blank);
    return findsNothing
      ? { result: "differs", lacking: [fact("form", `anything for ${carried.text}`)], certain: true }
      : { result: "idle" };
  }

  async #differenceOf(use: Use, [base, head]: Answers): Promise<Finding> {
    const text = use.carried?.text ?? "";
    const { probing } = this.#target;
    const isEscaper =
      probing.isAboutFunction &&
      stringsIn(use.action as Value).some((each) => isSpecial(probing, each, this.#target.scene));
    // A log may quote or escape what it is given, and so may a library whose job that is.
    const unquoted = (each: Fact): Fact =>
      (probing.senses.includes("logs") && (each.at.startsWith("/") || use.action.kind === "run")) ||
      (use.action.kind === "call" && (probing.sequel ? use.generated : isEscaper))
        ? { ...each, text: each.text.replace(/["'\\]/g, "") }
        : each;
    const [before, after] = [factsOf(base).map(unquoted), factsOf(head).map(unquoted)];
    const isFresh = (each: Fact): boolean => !this.#mangled.has(each.text);
    const [onlyBase, onlyHead] = [
      missingFrom(after, before).filter(isFresh),
      missingFrom(before, after).filter(isFresh),
    ];
    const isWording = (written: Set<string>) => (each: Fact) =>
      /word|link/.test(each.kind) &&
      (text === "" || withoutEcho([each], text).length > 0) &&
      (each.text.match(WORD) ?? []).every((word) => written.has(word));
    // Without its secret a record is compared too, and a label that the fix drops may be glued to words that stay.
    const isBareRecord = probing.comparable && probing.senses.includes("logs") && text === "";
    const staying = isBareRecord ? onlyHead.flatMap((each) => each.text.match(WORD) ?? []) : [];
    const isDropped = isWording(new Set([...this.#removed, ...staying]));
    const lacking = onlyBase.filter((each) => !isDropped(each));
    // A library may return more beside the same result.
    const isKnown = (place: string): boolean => before.some(({ at }) => at === place);
    const isBeside = ({ at, text: key }: Fact): boolean =>
      use.action.kind === "call" &&
      !at.includes("[]") &&
      (!isKnown(at) || onlyHead.some((inner) => inner.at.startsWith(`${at}.${key}`)));
    // What is left out of base's answer as bound to change has something else in its place on head.
    const extra = onlyHead
      .filter(({ kind }) => !probing.comparable || kind === "item")
      .filter((each) => !isWording(this.#added)(each) && !(lacking.length === 0 && isBeside(each)));
    if (lacking.length + extra.length === 0) {
      if (onlyBase.length + onlyHead.length > 0) return { result: "reworded", lacking: onlyBase, extra: onlyHead };
      return (await this.#changesOrder(use, before, after)) ?? { result: "kept" };
    }
    if (use.carried && (await this.#excuses.baseMangles(use, base, head, lacking, extra))) {
      // Where base makes something new of a value that the repository shows, that may be what the value is for.
      const isInterpreted =
        use.standing !== "guessed" &&
        !use.generated &&
        onlyBase.some((each) => isNew(each, text)) &&
        extra.some((each) => !isNew(each, text));
      const isStored = !isInterpreted && use.input.readBack.length > 0;
      for (const each of isStored ? [...lacking, ...extra] : []) if (each.kind !== "item") this.#mangled.add(each.text);
      return { result: isInterpreted ? "differs" : "reworded", lacking, extra };
    }

    const data = withoutEcho(lacking, text).filter(({ kind, at }) => kind !== "form" && !at.startsWith("/"));
    const isAltered = lacking.length > 0 && withoutEcho(lacking, text).length < lacking.length && extra.length > 0;
    const certain = data.length > 0 || isAltered || extra.some(({ kind }) => kind === "item");
    return { result: "differs", lacking, extra, certain };
  }

  /** Head has base's items in another order: the one that it gives for nonsense, or any where the value chooses the order. */
  async #changesOrder(use: Use, before: Fact[], after: Fact[]): Promise<Finding | undefined> {
    const sequence = (facts: Fact[]): string =>
      facts.flatMap(({ at, text }) => (/^\.\w+$|^$/.test(at) && use.action.kind === "call" ? [] : text)).join();
    if (!use.carried || sequence(before) === sequence(after)) return undefined;
    const [baseBlank, headBlank] = await this.#onBoth(use, use.carried.nonsense);
    const isIgnored =
      sequence(factsOf(headBlank)) === sequence(after) && sequence(factsOf(baseBlank)) !== sequence(before);
    const lacking = [fact("form", "the order that was asked for")];
    if (isIgnored) return { result: "differs", lacking, certain: true };
    const ordinary = factsOf((await this.#onBoth(use, use.input.action))[0]);
    const choosesOrder =
      ordinary.length === before.length &&
      missingFrom(ordinary, before).length === 0 &&
      sequence(ordinary) !== sequence(before);
    return choosesOrder ? { result: "differs", lacking } : undefined;
  }

  #goesOnAfterLine({ events }: Trace): boolean {
    const line = events.findLastIndex((event) => event.type === "line" && event.id === this.#target.id);
    return events
      .slice(line)
      .some((event) => event.type === "block" && !this.#plan.instrumenter.blocks[event.id]?.catches);
  }

  #catches(trace: Trace): boolean {
    return eventsOf(trace, "block").some(({ id }) => this.#plan.instrumenter.blocks[id]?.catches);
  }

  /** A limiter on head refuses whatever comes too late, so both start again. */
  async #onBoth(use: Use, action: Action): Promise<Answers> {
    const harnesses = [this.#harnesses.base, this.#harnesses.head] as const;
    const play = (): Promise<Answers> =>
      Promise.all([
        harnesses[0].play(use.input, action, this.#manner),
        harnesses[1].play(use.input, action, this.#manner),
      ]);
    let answers = await play();
    if (answers.some(({ replies }) => replies.some(({ status }) => status === 429))) {
      await Promise.all(harnesses.map((harness) => harness.restart()));
      answers = await play();
    }
    const text = action === use.action ? (use.carried?.text ?? "") : this.#target.scene.mark;
    const view = (trace: Performed): Performed =>
      use.mustSay ? trace : { ...trace, ...this.#target.probing.comparable?.(trace, text) };
    return [view(answers[0]), view(asBaseAnswers(...answers))];
  }
}

/** Where base returns nothing and changes its arguments, those are the answer, whatever head returns beside them. */
function asBaseAnswers({ replies: [before] }: Performed, head: Performed): Performed {
  const [after] = head.replies;
  const returnsNothing = before?.arguments && JSON.stringify(before.value) === JSON.stringify(before.arguments);
  return returnsNothing && after?.arguments ? { ...head, replies: [{ ...after, value: after.arguments }] } : head;
}

function unsaid({ mustSay = [], action }: Use, [base, head]: Answers): Finding {
  const missing = ({ replies, output }: Trace): string[] =>
    mustSay.filter((text) => ![...replies.flatMap(textsOf), action.kind === "run" ? output : ""].join().includes(text));
  if (missing(base).length > 0) return { result: "idle" };
  const [status, now] = [base.replies[0]?.status, head.replies[0]?.status];
  const lacking = [
    ...missing(head).map((text) => fact("word", text)),
    ...(status === now ? [] : [fact("form", `the status ${status}`)]),
  ];
  return lacking.length > 0 ? { result: "differs", lacking, certain: true } : { result: "kept" };
}
