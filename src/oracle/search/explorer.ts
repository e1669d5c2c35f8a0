import type { Action, Value } from "../../model/action.ts";
import { eventsOf, type Trace, type SensorEvent, succeeded } from "../../model/trace.ts";
import { remembered } from "../../syntax/remembered.ts";
import { runsAlone } from "../harness/config.ts";
import { Harnesses } from "../harness/harnesses.ts";
import { isShown, type Input } from "../inputs/input.ts";
import { slotsOf } from "../inputs/slots.ts";
import type { Harness } from "../harness/harness.ts";
import type { Manner, Performed } from "../harness/session.ts";
import type { OraclePlan, Target } from "../plan.ts";
import type { ValueGroup } from "../discover/shipped-values.ts";
import { answered } from "./asks.ts";
import { Coverage } from "./coverage.ts";
import { guessesFor, plainestOf } from "./guesses.ts";
import { troubledPrograms } from "./programs.ts";
import { Progress, reaches } from "./progress.ts";
import { repaired } from "./repairs.ts";

export interface Tried {
  input: Input;
  trace: Performed;
  /** It ran a block that nothing before it had. */
  novel: boolean;
}

/** Each of these costs a deadline or a start. */
const MAX_RESTARTS = 25;
const MAX_STALLS = 4;
/** Each answer can make the code ask for something deeper. */
const MAX_ANSWERS = 8;
/** Starting a program costs about as much as this many inputs that start none. */
const PROGRAM_COST = 10;
/** An input that holds the processor this long costs as much as one that gets no reply. */
const HEAVY_MS = 1000;
/** What waiting for a reply that never comes costs. */
const SILENCE_COST = 40;

export function isHeavy({ cpuMs }: Trace): boolean {
  return cpuMs >= HEAVY_MS;
}

/** Tries ordinary inputs on base, and remembers what they reached and which values the project deals in. */
export class Explorer {
  readonly plan: OraclePlan;
  readonly harnesses: Harnesses;
  readonly harness: Harness;
  readonly groups: ValueGroup[];
  readonly tried: Tried[] = [];
  /** The routes that running frameworks have told of. */
  readonly routes: Extract<SensorEvent, { type: "route" }>[] = [];
  readonly #progress = new Map<Target, Progress>();
  /** Programs that take too long to be run for each input. */
  readonly #slow: NonNullable<Action["programs"]> = {};
  readonly #blocks = new Set<number>();
  readonly #ranks = new WeakMap<Tried, Map<Target, number>>();
  readonly #pages = new Map<string, Performed>();
  readonly #coverage = new Map<Target, Coverage>();
  #stalls = 0;
  #spent = 0;
  #allowance = Infinity;
  readonly #standIns = new Set<number>();

  constructor(plan: OraclePlan, harnesses: Harnesses, groups: ValueGroup[]) {
    this.plan = plan;
    this.harnesses = harnesses;
    this.harness = harnesses.base;
    this.groups = groups;
  }

  /** The program has died or stalled too often to go on. */
  get isBroken(): boolean {
    return this.harness.restarts > MAX_RESTARTS || this.#stalls >= MAX_STALLS;
  }

  /** What the inputs so far have cost, counted in plain ones. */
  get spent(): number {
    return this.#spent;
  }

  /** Whether the work under way has to stop. */
  get exhausted(): boolean {
    return this.isBroken || this.#spent >= this.#allowance;
  }

  /** Gives a part of the search so many inputs. They are counted, not timed, so that a busy machine finds the same. */
  async within<Result>(inputs: number, work: () => Promise<Result>): Promise<Result> {
    const outer = this.#allowance;
    this.#allowance = Math.min(outer, this.#spent + inputs);
    try {
      return await work();
    } finally {
      this.#allowance = outer;
    }
  }

  /** Whether the modules run with stand-ins for what they lack. */
  get standsAlone(): boolean {
    return runsAlone(this.harness.config);
  }

  get blocksSeen(): ReadonlySet<number> {
    return this.#blocks;
  }

  /** Plays an input without keeping it to build on. A page is not asked for again until a write or a restart. */
  async play(input: Input, action: Action = input.action, manner: Manner = {}): Promise<Performed> {
    if (action.kind !== "http" || action.method !== "GET" || input.readBack.length > 0) {
      this.#pages.clear();
      return this.#playAnew(input, action, manner);
    }
    const key = JSON.stringify([
      action,
      input.setup.map((earlier) => earlier.action),
      this.harness.restarts,
      manner.detailed,
    ]);
    const trace = this.#pages.get(key) ?? (await this.#playAnew(input, action, manner));
    this.#pages.set(key, trace);
    return trace;
  }

  async #playAnew(input: Input, action: Action, manner: Manner): Promise<Performed> {
    const trace = await this.harness.play(input, action, manner);
    this.#spent += this.costOf(trace);
    this.routes.push(...eventsOf(trace, "route"));
    if (trace.ending === "stalled") this.#stalls += 1;
    if (trace.replies[0]?.status === 429 && !this.isBroken) await this.harness.restart();
    // The servers that a test calls are its own.
    else if ("test" in action || !this.#standInFor(trace)) return trace;
    return this.harness.play(input, action, manner);
  }

  progressTo(target: Target): Progress {
    if (!this.#progress.has(target)) this.#progress.set(target, new Progress(target, this.plan));
    return this.#progress.get(target) as Progress;
  }

  coverageOf(target: Target): Coverage {
    if (!this.#coverage.has(target)) this.#coverage.set(target, new Coverage(target, this.plan, this.harnesses));
    return this.#coverage.get(target) as Coverage;
  }

  /** How far an input got on its way to the line. */
  scoreOf({ input, trace }: Tried, target: Target): number {
    return this.progressTo(target).of(input.action, trace);
  }

  costOf(trace: Performed): number {
    if (trace.ending !== "answered" || trace.result?.unsettled || isHeavy(trace)) return SILENCE_COST;
    const isCommand = trace.replies[0]?.headers["exit-code"] !== undefined;
    return isCommand || eventsOf(trace, "spawn").length > 0 ? PROGRAM_COST : 1;
  }

  /** Tries an input, and gives it a real value wherever the code then treats a stand-in as a text or a list. */
  async settle(input: Input, target: Target, manner: Manner = {}): Promise<Tried> {
    const guess = (name: string): Value => plainestOf(guessesFor(name, target, this.groups));
    const score = (each: Tried): number => this.scoreOf(each, target);
    let tried = await this.try(input, manner);
    for (let round = 0; round < MAX_ANSWERS; round++) {
      const valid = isShown(input) ? tried.input.action : repaired(tried.input.action, tried.trace, guess);
      const action = answered(valid, tried.trace, guess, false);
      if (action === tried.input.action) break;
      const next = await this.try({ ...input, action }, manner);
      // A stand-in passes every check, and a value that does not is still the one to build on.
      if (score(next) < score(tried) && !eventsOf(tried.trace, "stand-in").some(({ name }) => name.includes(".")))
        break;
      this.forget(tried);
      tried = next;
    }
    return tried;
  }

  async try(given: Input, manner: Manner = {}): Promise<Tried> {
    const isSlow = Object.keys(this.#slow).length > 0;
    const input = isSlow
      ? { ...given, action: { ...given.action, programs: { ...given.action.programs, ...this.#slow } } }
      : given;
    const trace = await this.play(input, input.action, { ...manner, detailed: true });
    const slow = Object.entries(troubledPrograms(trace)).filter(
      ([name, trouble]) => trouble === "slow" && !(name in this.#slow),
    );
    Object.assign(this.#slow, Object.fromEntries(slow));
    if (slow.length > 0) return this.try(given, manner);
    if (eventsOf(trace, "line").length > 0) this.harnesses.expect(input.action);
    const known = this.#blocks.size;
    for (const { id } of eventsOf(trace, "block")) this.#blocks.add(id);
    const tried = { input: { ...input, reply: trace.replies[0] }, trace, novel: this.#blocks.size > known };
    if (isShown(input) || tried.novel || succeeded(trace) || eventsOf(trace, "line").length > 0) this.tried.push(tried);
    return tried;
  }

  forget(tried: Tried): void {
    if (this.tried.includes(tried)) this.tried.splice(this.tried.indexOf(tried), 1);
  }

  /** The inputs that ran the target's line: those that succeeded first, and of them those that the repository shows. */
  reaching(target: Target): Tried[] {
    const rank = ({ input, trace }: Tried): number =>
      Number(succeeded(trace)) * 2 + Number(isShown(input)) + this.progressTo(target).of(input.action, trace) / 1e4;
    const ranked = (tried: Tried): number => remembered(this.#ranks, tried, target, () => rank(tried));
    const all = this.tried.filter(({ trace }) => reaches(trace, target)).sort((a, b) => ranked(b) - ranked(a));
    // Each use of an input that never ends would cost a deadline and a restart.
    const ending = all.filter(({ trace }) => trace.ending !== "stalled");
    const found = ending.length > 0 ? ending : all;
    // What the project keeps to itself is used only where nothing public works.
    return found.some(({ input, trace }) => !input.internal && succeeded(trace) && slotsOf(input.action).length > 0)
      ? found.filter(({ input }) => !input.internal || (input.action.kind === "call" && input.action.module !== "."))
      : found;
  }

  /** A service that the project calls on loopback is not running here, so a stand-in takes its port. */
  #standInFor(trace: Trace): boolean {
    if (trace.contacts.length > 0) return false;
    // Where no sensor sees connections, the line may hold the URL.
    const named = eventsOf(trace, "line")
      .flatMap(({ values }) => (this.harness.config.senses.includes("network") ? values : []))
      .flatMap((text) => /^https?:\/\/(?:127\.0\.0\.1|localhost):(\d+)/.exec(text)?.[1] ?? []);
    const ports = [...new Set([...eventsOf(trace, "connect").map(({ port }) => port), ...named.map(Number)])].filter(
      (port) => port > 1023 && !this.#standIns.has(port),
    );
    for (const port of ports) {
      this.#standIns.add(port);
      for (const harness of this.harnesses.both) harness.prepare({ op: "stand-in", port });
    }
    return ports.length > 0;
  }
}
