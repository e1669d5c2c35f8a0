import { type Action, asSpecial, type Call, type CallStep, type Value } from "../../model/action.ts";
import type { Callable } from "../../model/agent.ts";
import { succeeded } from "../../model/trace.ts";
import { functionAt } from "../inputs/keys.ts";
import { isShown, type Input, inputOf } from "../inputs/input.ts";
import { type Slot, valueAt, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { CallExample } from "./call-examples.ts";
import { optionsIn } from "./fields.ts";
import { type Parameter, parametersIn } from "../../syntax/functions.ts";
import { switchesOfFix } from "./switches.ts";
import {
  type ArgumentList,
  argumentLists,
  isOptional,
  openArguments,
  sampleArchives,
  SETTINGS,
  unnamedParameters,
  unpacksArchives,
} from "./arguments.ts";
import type { Explorer, Tried } from "../search/explorer.ts";
import { COMPLETE, reaches } from "../search/progress.ts";
import { standInNamed } from "../search/asks.ts";
import { steer } from "../search/steer.ts";
import { type Lead, leadsFrom, nameOf, NEAR, UNRELATED } from "./leads.ts";
import { isHandler, mounted } from "./mounting.ts";

/** How far the search from one module has come. */
interface Walk {
  internal: boolean;
  thorough: boolean;
  /** How many functions the search has been steered through. */
  steered: number;
  /** And how many that showed no sign of being on the way. */
  blind: number;
  queue: Lead[];
  /** The kinds of result whose functions are queued. */
  followed: Set<string>;
  /** How many functions have led to the line. */
  entries: number;
}

const MAX = { entries: 8, depth: 2, options: 60, steered: 5, misses: 5, blind: 3 };
/** How many inputs steer a function: one that is on the way, one beside an entry that works, and one that may be. */
const STEERING = { onWay: 120, further: 30, blind: 20 };

/** Finds calls that lead from a module's exports to a line, through classes, factories, streams and middleware. */
export class CallSearch {
  readonly #explorer: Explorer;
  readonly #target: Target;
  readonly #examples: CallExample[];
  /** For each call, where its function takes settings. */
  readonly #settings = new Map<string, number>();
  readonly #parameters = new Map<string, Parameter[]>();
  readonly #switches: string[];
  /** The settings that each file of the flow reads, nearest file first. */
  readonly #options: string[][];
  /** Arguments that got one function to the line, and may get the next one there too. */
  readonly #proven: Value[][] = [];
  readonly #made = new Set<string>();
  readonly #serve: (mount: Call) => Promise<void>;
  readonly #served = new Set<string>();
  /** One function may be exported by several modules. */
  readonly #called = new Set<string>();

  constructor(explorer: Explorer, target: Target, examples: CallExample[], serve: (mount: Call) => Promise<void>) {
    this.#serve = serve;
    this.#explorer = explorer;
    this.#target = target;
    this.#examples = examples;
    this.#options = target.flow.files.map((file) => optionsIn(explorer.plan.project.sources.get(file) ?? ""));
    this.#switches = switchesOfFix(target.place, explorer.plan.fix, explorer.plan.project);
  }

  async reach(root: Call, callables: Callable[], internal: boolean, thorough: boolean): Promise<void> {
    const walk: Walk = { internal, thorough, queue: [], followed: new Set(), entries: 0, steered: 0, blind: 0 };
    walk.queue.push(...leadsFrom(root, callables, 0, internal, this.#target));
    while (walk.entries < MAX.entries && !this.#explorer.exhausted) {
      const lead = walk.queue.sort((a, b) => a.cost - b.cost).shift();
      if (!lead || (walk.entries > 0 && lead.cost >= UNRELATED)) break;
      const { source } = lead.callable;
      const isKnown =
        lead.depth === 0 &&
        source !== "" &&
        this.#called.size ===
          this.#called.add(`${lead.callable.unexported} ${functionAt(lead.callable.steps)} ${source}`).size;
      if (!isKnown && (await this.#getsThrough(lead, walk))) walk.entries += 1;
    }
    for (const { callable } of walk.entries > 0 && thorough ? walk.queue.filter(({ cost }) => cost < UNRELATED) : [])
      this.#explorer.coverageOf(this.#target).cut("search", `${nameOf(callable)}()`);
    // A later guess may have spoilt a registry for the call that worked.
    if (walk.entries > 0 && this.#explorer.harness.config.runtime.hasRegistries) await this.#explorer.harness.reset();
  }

  /** Calls one function with each list of arguments, and says whether any succeeded at the line. */
  async #getsThrough(lead: Lead, walk: Walk): Promise<boolean> {
    const explorer = this.#explorer;
    const score = (each: Tried): number => explorer.scoreOf(each, this.#target);
    const known = explorer.reaching(this.#target).length;
    if (
      lead.callable.serves &&
      lead.cost < UNRELATED &&
      lead.callable.steps.length + lead.call.steps.length + Number(walk.internal) > 0
    ) {
      await this.#serve({ ...lead.call, steps: [...lead.call.steps, ...lead.callable.steps] });
      if (explorer.reaching(this.#target).length > known) return true;
    }
    if (lead.callable.serves === "application") return false;
    const attempts: Tried[] = [];
    let hits = 0;
    let misses = 0;
    const inputs = this.#inputs(lead, walk.internal);
    const withCallback = inputs.find(({ action }) => JSON.stringify(action).includes('"callback"}]'));
    for (const input of inputs) {
      const isSilent = hits === 0 && attempts.filter(({ trace }) => trace.ending !== "answered").length > 1;
      const isAstray = attempts.every((each) => score(each) === 0) && lead.cost >= NEAR;
      const isEnough = hits >= 3 || ((walk.entries > 0 || isAstray) && misses >= MAX.misses);
      // The repository's own examples all run, as they are what legitimate use is compared on.
      if ((isSilent && !isShown(input)) || this.#explorer.exhausted) break;
      if (isEnough && !isShown(input) && input !== withCallback) continue;
      if (this.#made.size === this.#made.add(JSON.stringify(input.action)).size) continue;
      const tried = await explorer.settle(input, this.#target, { describe: lead.depth < MAX.depth });
      misses = tried.novel ? 0 : misses + 1;
      const more = [tried, ...(await this.#use(tried))];
      attempts.push(...more);
      const last = tried.input.action.kind === "call" ? tried.input.action.steps.at(-1) : undefined;
      if (hits === 0 && last && "call" in last && reaches(tried.trace, this.#target)) this.#proven.push(last.call);
      hits += Number(more.some(({ trace }) => reaches(trace, this.#target) && succeeded(trace)));
      this.#followResult(lead, tried, walk);
    }
    const starts = attempts.sort((a, b) => score(b) - score(a)).slice(0, 3);
    const [best] = starts;
    // An input that is on its way is worth steering. So is any at all, where no sensor shows the way.
    const isOnWay =
      best !== undefined &&
      (score(best) > 0 || (walk.entries === 0 && lead.cost < UNRELATED && walk.blind++ < MAX.blind));
    if (!isOnWay || !walk.thorough || explorer.exhausted || walk.steered >= MAX.steered || score(best) >= COMPLETE)
      return hits > 0;
    walk.steered += Number(score(best) > 0);
    const budget = score(best) === 0 ? STEERING.blind : hits + walk.entries > 0 ? STEERING.further : STEERING.onWay;
    const found = await steer(explorer, this.#target, starts, { budget, absent: (action) => this.optionSlots(action) });
    return (
      hits > 0 ||
      (found !== undefined &&
        reaches(found.trace, this.#target) &&
        (succeeded(found.trace) || score(found) >= COMPLETE))
    );
  }

  /** Queues the functions of a call's result, once for each kind of result. */
  #followResult(lead: Lead, { input: { action }, trace }: Tried, { followed, queue }: Walk): void {
    const callables = trace.result?.callables ?? [];
    // An object that was made from an archive has the same methods as an empty one, and more for them to do.
    const shape = JSON.stringify([
      lead.callable.steps,
      /"format":"\w+"/.exec(JSON.stringify(action))?.[0],
      callables.map(({ steps }) => steps),
      reaches(trace, this.#target),
    ]);
    if (action.kind === "call" && followed.size < followed.add(shape).size)
      queue.push(...leadsFrom(action, callables, lead.depth + 1, false, this.#target, lead.cost));
  }

  /** Settings that the code reads and this input does not set. Any of them may carry a value to the line. */
  optionSlots(action: Action): Slot[] {
    const call = action.kind === "call" ? action : undefined;
    const names = [...new Set(this.#options.slice(0, 3).flat())].slice(0, MAX.options);
    return (call?.steps ?? []).flatMap((step, index) => {
      const key = functionAt(call?.steps.slice(0, index) ?? []);
      const position = this.#settings.get(key);
      const verb = Object.keys(step)[0] ?? "";
      if (!/call|construct/.test(verb)) return [];
      const slot = (name: string, ...at: Slot["at"]): Slot => ({
        at: ["steps", index, verb, ...at],
        place: "argument",
        name,
      });
      const slots = [
        ...(position === undefined ? [] : names.map((name) => slot(name, position, name))),
        ...(this.#parameters.get(key) ?? []).flatMap((parameter, at) =>
          isOptional(parameter, this.#target) ? slot(parameter.name, at) : [],
        ),
      ];
      return slots.filter((slot) => valueAt(action, slot) === undefined);
    });
  }

  #parametersOf(callable: Callable): Parameter[] {
    if (callable.parameters)
      return callable.parameters.map((parameter) => ({ ...parameter, expression: parameter.name, fields: [] }));
    const { source } = callable;
    const own = parametersIn(source);
    const named = this.#target.flow.functions.find(({ name }) => name === nameOf(callable));
    const parameters = named && named.parameters.length >= own.length ? named.parameters : own;
    if (/\barguments\b(?!\);)|\(\.\.\./.test(source) && parameters.length < 2)
      return [...parameters, ...unnamedParameters("target", "source").slice(parameters.length)];
    return parameters.length === 0 && source === "" ? unnamedParameters("value") : parameters;
  }

  #inputs({ call, callable, depth }: Lead, internal: boolean): Input[] {
    const name = nameOf(callable) || (depth === 0 ? (call.unexported ?? "") : "()");
    const ownName = /^(?:async )?(?:function|class)\*? ([\w$]+)/.exec(callable.source)?.[1];
    const examples = this.#examples.filter(
      (example) => example.name === name || (name === "default" && example.name === "") || example.name === ownName,
    );
    const parameters = this.#parametersOf(callable);
    const steps = [...call.steps, ...callable.steps];
    // JavaScript shows every method of an object, also those that only its own code is meant to call.
    const { docs, tests } = this.#explorer.plan.project;
    const isUndocumented =
      depth > 0 &&
      nameOf(callable) !== "" &&
      callable.source !== "" &&
      callable.parameters === undefined &&
      docs.size + tests.size > 0 &&
      ![...docs.values(), ...tests.values()].some((text) => text.includes(name));
    const position = parameters.findIndex((parameter) => SETTINGS.test(parameter.name));
    if (position >= 0) this.#settings.set(functionAt(steps), position);
    this.#parameters.set(functionAt(steps), parameters);

    if (callable.hasTemplate) {
      const action = { ...call, steps: [...steps, { render: standInNamed("props") }] };
      return call.page ? [{ ...inputOf(action, "shown in a page"), internal }] : [];
    }
    const isComponent =
      call.page !== undefined &&
      /^[A-Z]|^default$/.test(name) &&
      (callable.source === "" || callable.source.includes("__unit.element"));
    if (isComponent) {
      const fields = parameters[0]?.fields ?? [];
      const shown = [{}, Object.fromEntries(fields.map((field) => [field, standInNamed(`props.${field}`)]))];
      return shown.map((render) => ({
        ...inputOf({ ...call, steps: [...steps, { render }] }, "shown in a page"),
        internal,
      }));
    }
    const lists = argumentLists(parameters, examples, this.#target, this.#explorer.groups);
    // The project's own callers hand objects around, so there the code's use of each argument says best what it is.
    const open =
      this.#explorer.harness.config.runtime.unit && parameters.length > 0
        ? [{ values: openArguments(parameters, this.#target) }]
        : [];
    const proven = this.#proven
      .filter(({ length }) => length === parameters.length)
      .slice(0, 1)
      .map((values) => ({ values }));
    const first = lists.findIndex(({ origin }) => origin === undefined);
    return lists
      .toSpliced(Math.max(first, 0) + Number(!internal), 0, ...open, ...proven)
      .flatMap(({ values, origin, standing }: ArgumentList) => {
        const step: CallStep =
          callable.isClass && /^[A-Z]/.test(ownName ?? name) ? { construct: values } : { call: values };
        const action = (position < 0 ? [] : this.#switches).reduce<Call>(
          (draft, name) =>
            withValue(
              draft,
              { at: ["steps", steps.length, Object.keys(step)[0] ?? "", position, name], place: "argument", name },
              true,
            ),
          { ...call, steps: [...steps, step] },
        );
        const input = {
          ...inputOf(action, origin ?? (internal ? "called directly" : "called through the public API"), standing),
          internal: internal || isUndocumented,
        };
        return values.some((value) => asSpecial(value)?.$fixtrial === "request")
          ? mounted(input, position, this.#options.flat())
          : [input];
      });
  }

  /** What a result asks for: a stream is fed, and a handler is mounted. */
  async #use({ input, trace: { result } }: Tried): Promise<Tried[]> {
    if (input.action.kind !== "call" || !result) return [];
    const call = input.action;
    const contents = unpacksArchives(this.#target)
      ? sampleArchives(this.#target)
      : this.#target.probing.samples(this.#target.scene).slice(0, 2);
    const fed = result.writable
      ? contents.map((feed) => ({ ...input, action: { ...call, steps: [...call.steps, { feed }] } }))
      : [];
    const tried: Tried[] = [];
    for (const next of [
      ...fed,
      ...(isHandler(result, this.#target)
        ? mounted(input, this.#settings.get(functionAt(call.steps.slice(0, -1))) ?? -1, this.#options.flat())
        : []),
    ])
      tried.push(await this.#explorer.settle({ ...next, standing: "guessed" }, this.#target));
    const isApplication =
      result.listens || result.callables.some(({ steps, serves }) => steps.length === 0 && serves === "application");
    if (isApplication && this.#served.size < this.#served.add(functionAt(call.steps)).size) await this.#serve(call);
    return tried;
  }
}
