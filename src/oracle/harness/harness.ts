import { posix as path } from "node:path";
import { debuglog } from "node:util";
import { type Action, changesState } from "../../model/action.ts";
import type { Order, Server } from "../../model/agent.ts";
import { eventsOf, merged, type Trace } from "../../model/trace.ts";
import { Bindings } from "../inputs/bindings.ts";
import type { Exchange, Input } from "../inputs/input.ts";
import { valueAt, withValue } from "../inputs/slots.ts";
import { performAdapted } from "./adapt.ts";
import { emptyTrace } from "./agent-link.ts";
import { type HarnessConfig, runsAlone } from "./config.ts";
import { type Manner, type Performed, Session } from "./session.ts";
import { StandInLog } from "./stand-in-log.ts";
import { Turns } from "./turns.ts";

/** `NODE_DEBUG=fixtrial` prints each input and what came of it. */
const log = debuglog("fixtrial");

const RESETS_BEFORE_SPARE = 2;

/** The state of one session, which a restart throws away. */
interface SessionState {
  session: Session;
  bindings: Bindings;
  played: Set<Exchange>;
  prepared: Map<string, Order>;
  plays: number;
  isClosed?: true;
}

/** One revision under trial. It replays inputs, and starts afresh when the program dies or is told to. */
export class Harness {
  readonly config: HarnessConfig;
  /** Whether anything may have changed the program's state since it started. */
  used = false;
  restarts = 0;
  readonly standIns: StandInLog;
  /** The blocks that any of its sessions has run. */
  readonly blocksRun = new Set<number>();
  /** Markers, stand-ins and supplied files, which every new session gets again. */
  #preparations = new Map<string, Order>();
  #state: Promise<SessionState> | undefined;
  /** A session that starts while this one works, so that a reset does not wait for it. */
  #spare: Promise<SessionState> | undefined;
  /** The action whose module the spare loads. */
  #spareFor: Action | undefined;
  #hasLoadedAhead = false;

  readonly #turns: Turns | undefined;
  readonly #name: string;

  constructor(name: string, config: HarnessConfig, turns?: Turns) {
    this.#name = name;
    this.config = config;
    this.#turns = turns;
    this.standIns = new StandInLog(config.agent.mark);
  }

  /** The same revision in a process of its own, with all that is prepared for this one. */
  twin(changes: Partial<HarnessConfig> = {}): Harness {
    const twin = new Harness(`${this.#name} again`, { ...this.config, ...changes }, this.#turns);
    twin.#preparations = this.#preparations;
    return twin;
  }

  get agentFolder(): string {
    return path.join(this.config.root, "../agent");
  }

  prepare(order: Order): void {
    const key = order.op === "plant" ? order.op : JSON.stringify(order);
    // A module may look for it as it loads.
    if (order.op !== "plant" && !this.#preparations.has(key)) {
      this.used ||= this.#hasLoadedAhead;
      void this.#dropSpare();
    }
    this.#preparations.set(key, order);
  }

  /** Loads what an action needs before its turn comes. */
  async loadAhead(action: Action): Promise<void> {
    this.#hasLoadedAhead = true;
    await (await this.#ready()).session.load(action);
  }

  /** From now on a fresh session waits with this action's module loaded. Without one, the spare is the last. */
  keepSpareFor(action: Action | undefined): void {
    this.#spareFor = action;
    this.#spare ??= action && this.#openSpare();
  }

  /** Counts what a twin ran as this harness's own. */
  adopt(trace: Trace): void {
    this.standIns.note(this.#noted(trace));
  }

  launch(server: Server): Promise<Trace> {
    return this.#inTurn(async () => this.#noted(await (await this.#ready()).session.launch(server)));
  }

  /** For an action that ran in this session before it became part of other inputs' set-up. */
  async alreadyPlayed(exchange: Exchange): Promise<void> {
    (await this.#state)?.played.add(exchange);
  }

  async restart(): Promise<void> {
    if (this.#state) this.restarts += 1;
    await this.reset();
  }

  /** Ends the session without counting it against the program. The next input gets a fresh one. */
  async reset(): Promise<void> {
    const closing = this.#state;
    this.#state = undefined;
    this.used = this.#hasLoadedAhead = false;
    const state = await closing;
    if (state) state.isClosed = true;
    await state?.session.close();
  }

  async close(): Promise<void> {
    await Promise.all([this.reset(), this.#dropSpare()]);
  }

  async #dropSpare(): Promise<void> {
    const spare = this.#spare;
    this.#spare = undefined;
    await (await spare)?.session.close();
  }

  /** Runs an input's set-up if this session has not, then the action, then what reads it back. */
  play(input: Input, action: Action = input.action, manner: Manner = {}): Promise<Performed> {
    return this.#inTurn(() => this.#play(input, action, manner));
  }

  #noted(trace: Performed): Performed {
    for (const { id } of eventsOf(trace, "block")) this.blocksRun.add(id);
    return trace;
  }

  #inTurn(work: () => Promise<Performed>): Promise<Performed> {
    return this.#turns?.take(this, work) ?? work();
  }

  async #play(input: Input, action: Action, manner: Manner): Promise<Performed> {
    const state = await this.#ready(input.setup);
    const trace = await this.#perform(state, madeUnique(input, action, state.plays++), manner);
    state.bindings.learn(input.reply, trace.replies[0], input.action);
    let whole = trace;
    for (const reader of trace.ending === "answered" ? input.readBack : []) {
      whole = merged(whole, await this.#perform(state, reader, manner));
    }
    this.standIns.note(whole);
    this.config.witness?.played({ input, action, trace: whole });
    // Of the plays that one death ends, only the first restarts.
    if (/died|stalled/.test(whole.ending) && !state.isClosed) await this.restart();
    return whole;
  }

  #perform(state: SessionState, action: Action, manner: Manner): Promise<Performed> {
    const { adaptations = [], environment } = this.config;
    if (adaptations.length === 0) return this.#performAsIs(state, state.bindings.apply(action), manner);
    const followed = adaptations.filter(({ probing }) => probing !== manner.probeOf);
    const perform = (sent: Action): Promise<Performed> => this.#performAsIs(state, sent, manner);
    return performAdapted(state.bindings.apply(action), followed, Object.values(environment), perform);
  }

  async #performAsIs({ session }: SessionState, action: Action, manner: Manner): Promise<Performed> {
    // Each input gets a new page, and reading changes nothing.
    this.used ||= action.kind === "http" ? changesState(action) : action.kind === "run" || !action.page;
    const start = performance.now();
    const trace = this.#noted((await session.perform(action, manner)) ?? emptyTrace("dropped"));
    if (log.enabled) {
      const [reply] = trace.replies;
      const lines = trace.events.filter(({ type }) => type === "line").length;
      const said = JSON.stringify([reply?.status, reply?.text || reply?.value, trace.output]).slice(0, 400);
      const timing = `${Math.round(start)}+${Math.round(performance.now() - start)} ms`;
      log("%s %s %j\n  %s, at the line %d times: %s", timing, this.#name, action, trace.ending, lines, said);
    }
    return trace;
  }

  /** Plays that overlap each wait for what the earlier ones set up. */
  #ready(setup: Exchange[] = []): Promise<SessionState> {
    if (!this.#state) {
      this.#state = this.#spare ?? this.#open();
      this.#spare = this.#openSpare();
    }
    return (this.#state = this.#state.then((state) => this.#setUp(state, setup)));
  }

  async #open(): Promise<SessionState> {
    const session = await Session.open(this.config);
    return this.#setUp({ session, bindings: new Bindings(), played: new Set(), prepared: new Map(), plays: 0 }, []);
  }

  /** A service that has been reset twice will be again. Each copy needs a network of its own. */
  #openSpare(): Promise<SessionState> | undefined {
    const action = this.#spareFor;
    const isService = this.config.program.startCommands.length > 0 && !runsAlone(this.config);
    if (this.#turns || !(action || (isService && this.restarts >= RESETS_BEFORE_SPARE))) return undefined;
    const spare = this.#open();
    void spare.then(({ session }) => (action ? session.load(action) : session.launch("service").then(() => {})));
    return spare;
  }

  async #setUp(state: SessionState, setup: Exchange[]): Promise<SessionState> {
    for (const [key, order] of this.#preparations) {
      if (state.prepared.has(key) && (order.op !== "plant" || state.prepared.get(key) === order)) continue;
      state.prepared.set(key, order);
      await state.session.order(order);
    }
    for (const exchange of setup.filter((earlier) => !state.played.has(earlier))) {
      state.played.add(exchange);
      state.bindings.learn(exchange.reply, (await this.#perform(state, exchange.action, {})).replies[0]);
    }
    return state;
  }
}

function madeUnique({ unique, action: original }: Input, action: Action, count: number): Action {
  const value = unique && valueAt(action, unique);
  if (!unique || typeof value !== "string" || value !== valueAt(original, unique)) return action;
  return withValue(action, unique, numbered(value, count));
}

/** Letters at the start, where an address or a slug tolerates them. */
export function numbered(value: string, count: number): string {
  return `${count}`.replace(/\d/g, (digit) => "abcdefghij".charAt(Number(digit))) + value;
}
