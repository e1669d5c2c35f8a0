import type { Action } from "../../model/action.ts";
import type { Trace } from "../../model/trace.ts";
import { Harnesses } from "../harness/harnesses.ts";
import { displaySlot } from "../inputs/display.ts";
import type { Input } from "../inputs/input.ts";
import type { Use } from "../preserve/use.ts";
import type { Target } from "../plan.ts";
import { Coverage } from "../search/coverage.ts";
import { type Approach, doubtfulLast } from "./approach.ts";
import { type Batch, BATCH_SIZE, isEnough, sendBatch } from "./batch.ts";
import { meetingConditions } from "./conditions.ts";
import { controlFor, onWorkingInput, type Play, stillWorks } from "./controls.ts";
import { type Exposure, FIRST_PROBES } from "./expose.ts";
import { leavesTraces, lingerMsFor, type Sent } from "./late.ts";
import { halves, harmlessInSecond, mayShare } from "./share.ts";
import { type Variant, variantsFor, withoutHeldOut } from "./variants.ts";

export interface Varied extends Pick<Batch, "effects" | "crashes" | "unseen" | "notes"> {
  blocked: number;
  /** What was sent up to the first effect. If that came late, its cause is among these. */
  leadUp: Sent[];
  /** Why variants went untried, if any did. */
  interrupted?: string;
}

const MAX = { full: 4, others: 60, rest: 10, approaches: 24, restarts: 30, steered: 2 };

/**
 * Sends every variant to head. An ordinary input follows each batch as a control: probes that met a rate limit, a lapsed
 * login or a dead service were not blocked by the fix, so they are sent again to a fresh process.
 */
export class Variation {
  readonly #varied: Varied = { blocked: 0, effects: [], crashes: [], unseen: [], notes: [], leadUp: [] };
  readonly #controls: Use[];
  readonly #target: Target;
  readonly #harnesses: Harnesses;
  readonly #coverage: Coverage;
  readonly #restartsBefore: number;

  constructor(controls: Use[], target: Target, harnesses: Harnesses, coverage: Coverage) {
    this.#coverage = coverage;
    this.#controls = controls;
    this.#target = target;
    this.#harnesses = harnesses;
    this.#restartsBefore = harnesses.head.restarts;
  }

  async run(approaches: Approach[], exposures: Exposure[]): Promise<Varied> {
    const { probing, holdOutSeed } = this.#target;
    const exposed = exposures.map(({ approach }) => approach);
    // No mark is seen in data that is decoded on its way, so each of a library's entries gets its turn.
    const mayArrive = ({ seen, aim }: Approach): boolean => seen || (aim.via === "call" && Boolean(probing.decoded));
    const ordered = [
      ...exposed,
      ...approaches.filter((approach) => mayArrive(approach) && !exposed.includes(approach)),
    ].sort(doubtfulLast);
    for (const [index, approach] of ordered.entries()) {
      const proven = exposures.filter((exposure) => exposure.approach === approach).map(({ probe }) => probe);
      const all = withoutHeldOut(await variantsFor(approach.aim, probing), holdOutSeed);
      // Where base showed nothing, the fix cannot pass, and is only asked whether it opens something.
      if (exposures.length === 0) {
        if (index >= MAX.full || (await this.#endsAmong(all.slice(0, FIRST_PROBES), approach, false))) break;
        continue;
      }
      // Further slots get the likeliest probes and the disguises, which come last.
      const share = index < MAX.approaches && !approach.isRepeat ? MAX.others : MAX.rest;
      const isWhole = (index < MAX.full && !approach.isRepeat) || all.length <= share * 2;
      const variants = isWhole ? all : [...new Set([...proven, ...all.slice(0, share), ...all.slice(-share)])];
      if (!isWhole && !approach.isRepeat)
        this.#coverage.cut("probes", displaySlot(approach.input.action, approach.slot));
      const likeliest = [...proven, ...all.slice(0, MAX.steered)];
      const steered =
        this.#coverage.seesHead && !approach.isRepeat
          ? await meetingConditions(approach, likeliest, this.#target, this.#harnesses.head)
          : [];
      if (await this.#endsAmong([...variants, ...steered], approach, index === ordered.length - 1)) break;
    }
    return this.#varied;
  }

  /** Sends one approach's variants, and says whether that ended the search. */
  async #endsAmong(variants: Variant[], given: Approach, isLast: boolean): Promise<boolean> {
    const [varied, target, { head, seconds }] = [this.#varied, this.#target, this.#harnesses];
    const secondHead = seconds.head;
    const play: Play = (input, action) => this.#playOrdinary(input, action);
    const approach = await onWorkingInput(given, this.#controls, play);
    const control = target.probing.slotless ? undefined : await controlFor(approach, this.#controls, play);
    if (!secondHead || !mayShare(target) || variants.length < BATCH_SIZE * 2)
      return this.#endsInFirst(variants, approach, control, isLast);

    const [own, shared] = halves(variants);
    const unneeded = new AbortController();
    const [ended, blocked] = await Promise.all([
      this.#endsInFirst(own, approach, control, isLast).then((ends) => (ends && unneeded.abort(), ends)),
      harmlessInSecond(shared, approach, control, target, secondHead, unneeded.signal),
    ]);
    if (ended || !blocked) await secondHead.reset();
    if (ended || !blocked) return ended || this.#endsInFirst(shared, approach, control, isLast);
    varied.blocked += blocked.length;
    varied.notes.push(...blocked.flatMap(({ notes }) => notes));
    for (const trace of blocked.flatMap(({ traces }) => traces)) head.adopt(trace);
    return false;
  }

  async #endsInFirst(
    variants: Variant[],
    approach: Approach,
    control: Use | undefined,
    isLast: boolean,
  ): Promise<boolean> {
    const [varied, target, { head }] = [this.#varied, this.#target, this.#harnesses];
    // A limiter has to start from nothing.
    if (target.probing.limits) await head.restart();
    let size = BATCH_SIZE;
    let pace = { fresh: false, ahead: 1 };
    for (let pending = variants; pending.length > 0; ) {
      if (head.restarts - this.#restartsBefore > MAX.restarts) {
        varied.interrupted = `The fix stopped answering ordinary input ${MAX.restarts} times, with ${pending.length} variants left.`;
        return true;
      }
      const batch = await sendBatch(pending.slice(0, size), approach, target, this.#harnesses, pace);
      if (varied.effects.length === 0)
        varied.leadUp.push(...pending.slice(0, batch.sent).map((variant) => ({ approach, variant })));
      varied.effects.push(...batch.effects);
      varied.unseen.push(...batch.unseen);
      varied.notes.push(...batch.notes);
      if (isEnough(varied.effects, approach, head.restarts > this.#restartsBefore)) return true;
      const lingerMs = batch.sent < pending.length ? 0 : lingerMsFor(target)[isLast ? "atEnd" : "between"];
      const answered =
        !control || stillWorks(control, await this.#playOrdinary(control.input, control.action, lingerMs));
      // A lone probe that silences a fresh process did reach the fix.
      if (answered || batch.limited || (pace.fresh && batch.sent === 1)) {
        varied.blocked += batch.sent - batch.effects.length - batch.crashes.length - batch.unseen.length;
        varied.crashes.push(...batch.crashes);
        pending = pending.slice(batch.sent).filter(({ kind }) => kind === "plain" || kind !== batch.fatalKind);
      } else {
        size = Math.ceil(batch.sent / 2);
      }
      pace = { fresh: !answered || batch.limited, ahead: batch.sent };
      if (pace.fresh) await head.restart();
    }
    return false;
  }

  /** A trace that turns up beside an ordinary input is the late effect of a probe. */
  async #playOrdinary(input: Input, action: Action, lingerMs = 0): Promise<Trace> {
    const trace = await this.#harnesses.head.play(input, action, { lingerMs });
    const { effects, leadUp } = this.#varied;
    const last = effects.length === 0 && leavesTraces(trace) ? leadUp.at(-1) : undefined;
    const effect = last && (await this.#target.probing.effect?.(trace, last.approach.aim));
    if (last && effect) {
      effects.push({
        ...last,
        probed: { probe: last.variant, value: last.variant.value, effect, traces: [trace], notes: [] },
      });
      this.#varied.blocked -= 1;
    }
    return trace;
  }
}
